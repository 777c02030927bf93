import { once } from "node:events";
import { Agent, createServer, get, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import Fastify from "fastify";
import { expect, it, onTestFinished } from "vitest";
import { closeConnectionsOnShutdown, holdWhileSending } from "../../src/http/connections.js";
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

it.each(["bytes", "a stream"])("ends a download of %s that a shutdown interrupts, and then stops", async (sort) => {
  const body = Buffer.alloc(2 ** 26);
  const app = Fastify();
  closeConnectionsOnShutdown(app);
  app.get("/", () => (sort === "bytes" ? body : Readable.from([body.subarray(0, 2 ** 25), body.subarray(2 ** 25)])));
  const agent = new Agent({ keepAlive: true });
  onTestFinished(() => agent.destroy());
  const [answer] = await once(get(await app.listen({ host: "127.0.0.1", port: 0 }), { agent }), "response");

  const closed = app.close();
  await setTimeout(50);
  expect((await buffer(answer)).length).toBe(body.length);
  await closed;
});
