// The service's processes, run from the compiled command, so that they can be killed and started again.
import { type ChildProcess, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import getPort from "get-port";
import { makeTempFolder } from "../support/folders.js";
import { type RedisServer, startRedis } from "../support/redis.js";

export type Environment = Record<string, string>;

export const packageRoot = join(import.meta.dirname, "../..");
const host = "127.0.0.1";

/** Waits until `check` gives something, and returns that. */
export async function until<T>(what: string, check: () => T | Promise<T>, seconds = 60): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await setTimeout(20)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`Waited ${seconds} s in vain until ${what}`);
}

function statusOf(pid: number) {
  try {
    return readFileSync(`/proc/${pid}/status`, "utf8");
  } catch {
    return "";
  }
}

export const isAlive = (pid: number) => /^State:\s+[^ZX\s]/m.test(statusOf(pid));
export const residentMb = (pid: number) => Number(/^VmRSS:\s+(\d+)/m.exec(statusOf(pid))?.[1] ?? 0) / 1024;

export interface Launch {
  /** The package to run. */
  root?: string;
  /** A command that ends by executing its arguments. */
  through?: string[];
}

/** `shaderopt serve` or `shaderopt worker`. It leads a process group, which holds its engine processes. */
export class Daemon {
  log = "";
  /** The exit status, or the signal. */
  ended!: Promise<number | string>;
  readonly url: string;
  readonly #command: string[];
  readonly #env: Environment;
  #process!: ChildProcess;
  readonly #groups: number[] = [];

  constructor(role: "serve" | "worker", env: Environment, { root = packageRoot, through = [] }: Launch) {
    this.#command = [...through, process.execPath, join(root, "dist/cli/main.js"), role];
    this.#env = env;
    this.url = `http://${host}:${env.PORT}`;
  }

  get pid() {
    return this.#process.pid!;
  }

  get engines() {
    const children = readFileSync(`/proc/${this.pid}/task/${this.pid}/children`, "utf8");
    return children.split(" ").filter(Boolean).map(Number).filter(isAlive);
  }

  get running() {
    return this.#process.exitCode === null && this.#process.signalCode === null;
  }

  async start() {
    const [program, ...args] = this.#command;
    this.log = "";
    this.#process = spawn(program, args, { env: { PATH: process.env.PATH, ...this.#env }, detached: true });
    this.#groups.push(this.pid);
    this.ended = once(this.#process, "exit").then(([status, signal]) => status ?? signal);
    let ready = false;
    for (const stream of [this.#process.stdout, this.#process.stderr]) {
      stream!.on("data", (chunk) => {
        this.log += chunk;
        ready ||= /listening at|Taking jobs/.test(this.log);
        if (this.log.length > 2e6) this.log = this.log.slice(-1e6);
      });
    }
    await until("a process is ready", () => ready || !this.running);
    if (!ready) throw new Error(`The process did not start:\n${this.log}`);
    return this;
  }

  stop(signal: NodeJS.Signals = "SIGKILL") {
    this.#process.kill(signal);
    return this.ended;
  }

  async restart() {
    await this.stop();
    await this.start();
  }

  /** Kills all that it has ever started, orphans too. */
  destroy() {
    for (const group of this.#groups.splice(0)) {
      try {
        process.kill(-group, "SIGKILL");
      } catch {
        // The group is empty.
      }
    }
  }
}

/** A Redis that keeps its port and its append-only file from one life to the next. */
export class DurableRedis {
  server!: RedisServer;

  constructor(
    readonly folder: string,
    readonly port: number,
  ) {}

  get env() {
    return { REDIS_URL: `redis://${host}:${this.port}` };
  }

  async start() {
    this.server = await startRedis({ folder: this.folder, port: this.port, flags: ["--appendfsync", "always"] });
    return this;
  }

  async restart() {
    await this.server.stop();
    await this.start();
  }
}

/** Starts processes, and clears all of them away. */
export class Farm {
  readonly #daemons: Daemon[] = [];
  readonly #stores: DurableRedis[] = [];
  readonly #folders: string[] = [];
  readonly #destroy = () => this.#daemons.forEach((daemon) => daemon.destroy());

  constructor() {
    process.once("exit", this.#destroy);
  }

  folder() {
    this.#folders.push(makeTempFolder());
    return this.#folders.at(-1)!;
  }

  async redis() {
    this.#stores.push(new DurableRedis(this.folder(), await freePort()));
    return this.#stores.at(-1)!.start();
  }

  async serve(env: Environment, launch: Launch = {}) {
    const place: Environment = env.REDIS_URL ? {} : { SHADEROPT_DATA_DIR: this.folder() };
    return this.#start("serve", { PORT: String(await freePort()), ...place, ...env }, launch);
  }

  worker(env: Environment, launch: Launch = {}) {
    return this.#start("worker", env, launch);
  }

  async close() {
    process.off("exit", this.#destroy);
    this.#destroy();
    await Promise.all([...this.#daemons.map(({ ended }) => ended), ...this.#stores.map(({ server }) => server.stop())]);
    for (const folder of this.#folders) rmSync(folder, { recursive: true, force: true });
  }

  #start(role: "serve" | "worker", env: Environment, launch: Launch) {
    this.#daemons.push(new Daemon(role, { SHADEROPT_WORKERS: "1", ...env }, launch));
    return this.#daemons.at(-1)!.start();
  }
}

/** Below the range that the kernel hands out, so that no other socket takes the port while its owner is down. */
function freePort() {
  return getPort({ host, port: Array.from({ length: 20 }, () => randomInt(10_000, 30_000)) });
}
