import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { type Environment, testFolder } from "../jobs/forms.js";
import { shaderopt } from "./command.js";

type Files = Record<string, Uint8Array | string>;

/** A folder of files, in which to run one of the commands. */
export function workspace(files: Files, command = "optimize") {
  const cwd = testFolder();
  function write(more: Files) {
    for (const [name, content] of Object.entries(more)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), content);
    }
  }
  write(files);
  return {
    cwd,
    write,
    run: (args: string, env?: Environment) => shaderopt([command, ...args.split(" ")], { cwd, env }),
    read: (name: string) => readFileSync(join(cwd, name)),
    list: (folder: string) => readdirSync(join(cwd, folder), { recursive: true }).sort(),
  };
}

/** A server on loopback, for the length of the test. */
export async function listen(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function caseFile(name: string) {
  return readFileSync(join(import.meta.dirname, "../cases", name));
}

/** Enough copies under `in/` to go as a batch. */
export function many(content: Uint8Array, extension = "dxil"): Files {
  return Object.fromEntries(Array.from({ length: 10 }, (_, i) => [`in/${i}.${extension}`, content]));
}
