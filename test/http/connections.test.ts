import { once } from "node:events";
import { createServer, get, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { holdWhileSending } from "../../src/http/connections.js";
import { MemoryBudget } from "../../src/jobs/memory-budget.js";

it("frees the memory of an answer that is not read, but not of one that has nothing to send yet", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const caller = get({ host: "127.0.0.1", port }, (unread) => unread.on("error", () => undefined));
  onTestFinished(() => void caller.destroy());
  const [, raw] = (await once(server, "request")) as [IncomingMessage, ServerResponse];
  const memory = new MemoryBudget(1);

  holdWhileSending({ raw }, memory, 2 ** 20, 50);
  await once(raw, "timeout");
  expect(raw.destroyed).toBe(false);
  expect(() => memory.lease().take(1)).toThrow("SHADEROPT_UPLOAD_MB");

  raw.write(Buffer.alloc(2 ** 26));
  await once(raw, "close");
  expect(() => memory.lease().take(1)).not.toThrow();
});
