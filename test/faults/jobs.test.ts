import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { engineVersion } from "shaderopt";
import { expect, it } from "vitest";
import { describeWith } from "../support/index.js";
import { isAlive, packageRoot, until } from "./processes.js";
import { describeBothForms, slow, stallEngines, testFarm, untilRunning } from "./setups.js";
import { Caller, moduleMaker } from "./workload.js";

const pastLimit = (setting: string) => ({
  state: "failed",
  error: { code: "limit-exceeded", detail: expect.stringContaining(setting) },
});

describeBothForms("a running job", (start) => {
  const next = moduleMaker();

  it("is killed at its time limit, and its neighbour finishes", slow, async () => {
    const { worker, caller } = await start({ SHADEROPT_JOB_SECONDS: "6", SHADEROPT_WORKERS: "2" });
    const engines = stallEngines(worker);
    const jobs = [await caller.submit(next()), await caller.submit(next())];
    for (const job of jobs) await untilRunning(caller, job);
    process.kill(engines[0], "SIGCONT");

    const records = await Promise.all(jobs.map((job) => caller.ended(job)));
    const stuck = records.findIndex(({ error }) => error);
    expect(records[stuck]).toMatchObject(pastLimit("6 s (SHADEROPT_JOB_SECONDS)"));
    await caller.collect(jobs[1 - stuck]);
    await until("its process is killed", () => !isAlive(engines[1]));
    expect(isAlive(engines[0])).toBe(true);
  });

  it("is killed at its memory limit, and the rest of its batch finishes", slow, async () => {
    const { caller } = await start({ SHADEROPT_JOB_MEMORY_MB: "64", SHADEROPT_WORKERS: "2" });
    const { items } = await caller.submitBatch([next(), moduleMaker(40_000)(), next(), next()]);
    const [large] = items.splice(1, 1);
    expect(await caller.ended(large)).toMatchObject(pastLimit("64 MiB (SHADEROPT_JOB_MEMORY_MB)"));
    for (const item of items) await caller.collect(item);
  });

  it("is stopped by cancelling it, which frees its place", slow, async () => {
    const { worker, caller } = await start();
    const [engine] = stallEngines(worker);
    const [cancelled, behind] = [await caller.submit(next()), await caller.submit(next())];
    await untilRunning(caller, cancelled);
    await caller.ask(`/v1/jobs/${cancelled.id}`, undefined, "DELETE");
    await until("its process is killed", () => !isAlive(engine));
    await caller.collect(behind);
    expect((await caller.job(cancelled)).state).toBe("cancelled");
  });

  // A terminal and systemd signal the whole group, engine processes included.
  it.each(["process", "group"])("finishes on SIGTERM to the %s, and the queue waits", slow, async (target) => {
    const { worker, caller } = await start();
    const [engine] = stallEngines(worker);
    const [running, queued] = [await caller.submit(next()), await caller.submit(next())];
    await untilRunning(caller, running);
    process.kill(target === "group" ? -worker.pid : worker.pid, "SIGTERM");
    await until("it starts to drain", () => worker.log.includes("Stopping"));
    await setTimeout(500);
    process.kill(engine, "SIGCONT");
    expect(await worker.ended).toBe(0);

    const stoppedAt = Date.now();
    await worker.start();
    expect(Date.parse((await caller.collect(running)).finishedAt)).toBeLessThanOrEqual(stoppedAt);
    expect(Date.parse((await caller.collect(queued)).finishedAt)).toBeGreaterThan(stoppedAt);
  });
});

describeWith(["glslang", "redis"], "two engine builds on one queue", () => {
  it("never store a result under the other's key", slow, async () => {
    const farm = testFarm();
    const root = farm.folder();
    for (const part of ["dist", "package.json"]) cpSync(join(packageRoot, part), join(root, part), { recursive: true });
    symlinkSync(join(packageRoot, "node_modules"), join(root, "node_modules"));
    const versionFile = join(root, "dist/engine/version.js");
    writeFileSync(versionFile, readFileSync(versionFile, "utf8").replace(engineVersion, "99.0.0"));

    const { env } = await farm.redis();
    const [oldApi, newApi, newWorker] = await Promise.all([
      farm.serve(env),
      farm.serve(env, { root }),
      farm.worker(env, { root }),
    ]);
    const module = moduleMaker()();
    const resultAt = async (api: { url: string }) => {
      const caller = new Caller(api);
      const { id, cached } = await caller.collect(await caller.submit(module));
      return [(await caller.ask(`/v1/jobs/${id}/report`)).json.engine, cached];
    };
    expect(await resultAt(oldApi)).toEqual(["99.0.0", false]);
    await newWorker.stop("SIGTERM");
    expect(await resultAt(newApi)).toEqual(["99.0.0", true]);

    await farm.worker(env);
    expect(await resultAt(oldApi)).toEqual([engineVersion, false]);
    expect(await resultAt(oldApi)).toEqual([engineVersion, true]);
    expect(await resultAt(newApi)).toEqual(["99.0.0", true]);
  });
});
