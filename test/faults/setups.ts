import { expect, onTestFinished } from "vitest";
import { describeWith } from "../support/index.js";
import { type Daemon, type Environment, Farm, until } from "./processes.js";
import { type Accepted, Caller } from "./workload.js";

/** These tests wait out real locks and timers, several in a row. */
export const slow = { timeout: 300_000 };

export function testFarm() {
  const farm = new Farm();
  onTestFinished(() => farm.close());
  return farm;
}

export async function startEmbedded(env: Environment = {}) {
  const api = await testFarm().serve(env);
  return { api, worker: api, caller: new Caller(api) };
}

export async function startOnRedis(settings: Environment = {}) {
  const farm = testFarm();
  const redis = await farm.redis();
  const env = { ...redis.env, ...settings };
  const [api, worker] = await Promise.all([farm.serve(env), farm.worker(env)]);
  return { farm, env, redis, api, worker, caller: new Caller(api) };
}

/** In the embedded form, the API and the worker are one process. */
export function describeBothForms(name: string, body: (start: typeof startEmbedded) => void) {
  describeWith(["glslang"], `${name}, embedded`, () => body(startEmbedded));
  describeWith(["glslang", "redis"], `${name}, on Redis`, () => body(startOnRedis));
}

/** Suspends a worker's engine processes, so that the jobs they take stay running. Returns their ids. */
export function stallEngines({ engines }: Daemon) {
  for (const pid of engines) process.kill(pid, "SIGSTOP");
  return engines;
}

export function untilRunning(caller: Caller, job: Accepted) {
  return until("the job runs", async () => {
    const record = await caller.job(job);
    return record.state === "running" && record;
  });
}

/**
 * Expects work to end within a bound that comes from the service's timers. Time is counted in this process's own
 * ticks, which fall behind the clock as far as the machine is too busy to run it.
 */
export async function within<T>(seconds: number, work: () => Promise<T>) {
  const tickMs = 10;
  let ticks = 0;
  const timer = setInterval(() => ticks++, tickMs);
  const result = await work().finally(() => clearInterval(timer));
  expect((ticks * tickMs) / 1000).toBeLessThan(seconds);
  return result;
}
