import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import getPort from "get-port";
import { makeTempFolder } from "./folders.js";
import { pathOf } from "./tools.js";

export interface RedisServer {
  url: string;
  port: number;
  pid: number;
  /** Kills the server, and forgets its data unless that is in the caller's folder. Stopping twice is harmless. */
  stop(): Promise<void>;
}

export interface RedisOptions {
  port?: number;
  /** Where to keep an append-only file. */
  folder?: string;
  /** The files with which to serve TLS, and nothing else. */
  tls?: { key: string; certificate: string };
  /** More arguments for the server. */
  flags?: string[];
}

/** Starts a Redis on loopback. Give the port of a stopped one to play a restart. */
export async function startRedis({ folder, tls, flags = [], ...options }: RedisOptions = {}): Promise<RedisServer> {
  const host = "127.0.0.1";
  const port = options.port ?? (await getPort({ host }));
  const cwd = folder ?? makeTempFolder();
  const args = ["--bind", host, "--port", String(port), "--save", "", "--appendonly", folder ? "yes" : "no", ...flags];
  if (tls) {
    const files = ["--tls-key-file", tls.key, "--tls-cert-file", tls.certificate];
    args.push("--port", "0", "--tls-port", String(port), "--tls-auth-clients", "no", ...files);
  }
  const server = spawn(pathOf("redis-server"), args, { cwd });
  const kill = () => server.kill("SIGKILL");
  process.once("exit", kill);
  const ended = once(server, "close").finally(() => {
    process.off("exit", kill);
    if (!folder) rmSync(cwd, { recursive: true });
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
    url: `${tls ? "rediss" : "redis"}://${host}:${port}`,
    port,
    pid: server.pid!,
    async stop() {
      kill();
      await ended;
    },
  };
}
