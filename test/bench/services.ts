// The interfaces as users reach them, for the benchmarks that time them by the wall clock.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { type Daemon, Farm, packageRoot } from "../faults/processes.js";

export const shaderopt = [process.execPath, join(packageRoot, "dist/cli/main.js")];

export const forms = ["embedded", "Redis"] as const;
export type Form = (typeof forms)[number];

export interface Service {
  api: Daemon;
  /** Every process of the service but its engines, by role. */
  pids: Record<string, number>;
  engines(): number[];
}

/** A new and empty service with the default number of engine processes. */
export async function withService<T>(form: Form, use: (service: Service) => Promise<T>) {
  const farm = new Farm();
  try {
    const redis = form === "Redis" ? await farm.redis() : undefined;
    const env = { ...redis?.env, SHADEROPT_WORKERS: String(availableParallelism()) };
    const [api, worker] = await Promise.all([farm.serve(env), redis && farm.worker(env)]);
    const pids = { API: api.pid, ...(worker && redis && { worker: worker.pid, Redis: redis.server.pid }) };
    return await use({ api, pids, engines: () => (worker ?? api).engines });
  } finally {
    await farm.close();
  }
}

export async function wallMs(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function percentile(samples: readonly number[], share: number) {
  return samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];
}

export async function medianMs(runs: number, work: () => unknown) {
  const samples = [];
  while (samples.length < runs) samples.push(await wallMs(work));
  return percentile(samples, 0.5);
}

/** Runs a command, and throws unless it succeeds. */
export async function execute([program, ...args]: readonly string[]) {
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
  let errors = "";
  child.stderr.on("data", (chunk) => (errors += chunk));
  const [status] = await once(child, "close");
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} ended with ${status}:\n${errors}`);
}

/** The whole answer to a request, which must succeed. */
export async function ask(url: string, body?: Uint8Array | FormData) {
  const response = await fetch(url, body && { method: "POST", body: body as BodyInit });
  const bytes = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Error(`${url}: ${bytes}`);
  return bytes;
}

export function peakMb(pid: number) {
  return (Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) * 1024) / 1e6;
}

export function cpuMsOf(pid: number) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}
