import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import getPort from "get-port";
import { makeTempFolder } from "./folders.js";
import { pathOf } from "./tools.js";

export interface RedisServer {
  url: string;
  port: number;
  /** Kills the server and forgets its data. Stopping twice is harmless. */
  stop(): Promise<void>;
}

/** Starts an empty Redis on loopback. Give the port of a stopped one to play a restart. */
export async function startRedis(options: { port?: number } = {}): Promise<RedisServer> {
  const host = "127.0.0.1";
  const port = options.port ?? (await getPort({ host }));
  const cwd = makeTempFolder();
  const server = spawn(pathOf("redis-server"), ["--bind", host, "--port", String(port), "--save", ""], { cwd });
  const kill = () => server.kill("SIGKILL");
  process.once("exit", kill);
  const ended = once(server, "close").finally(() => {
    process.off("exit", kill);
    rmSync(cwd, { recursive: true });
  });

  await new Promise<void>((resolve, reject) => {
    let log = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        log += chunk;
        if (log.includes("Ready to accept connections")) resolve();
      });
    }
    ended.then(() => reject(new Error(`redis-server did not start:\n${log}`)), reject);
  });

  return {
    url: `redis://${host}:${port}`,
    port,
    async stop() {
      kill();
      await ended;
    },
  };
}
