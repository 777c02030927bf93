import { setTimeout } from "node:timers/promises";
import PQueue from "p-queue";
import { expect, it } from "vitest";
import { describeWith } from "../support/index.js";
import { isAlive, until } from "./processes.js";
import { slow, stallEngines, startEmbedded, startOnRedis, untilRunning, within } from "./setups.js";
import { type Accepted, Caller, moduleMaker } from "./workload.js";

const [rounds, singlesInRound, itemsInRound] = [10, 100, 100];

/** Sends 2,000 jobs in rounds, half singly and half in batches. Each fault strikes while a round is on its way in. */
async function suffer(caller: Caller, faults: (() => unknown)[]) {
  const next = moduleMaker();
  const records = new Map<string, object>();
  const collectors = new PQueue({ concurrency: 8 });
  const collect = (job: Accepted) => collectors.add(async () => void records.set(job.id, await caller.collect(job)));
  const [batches, collected] = [[], []] as [Awaited<ReturnType<Caller["submitBatch"]>>[], Promise<unknown>[]];

  for (let round = 0; round < rounds; round++) {
    const batch = await caller.submitBatch(Array.from({ length: itemsInRound }, next));
    const senders = new PQueue({ concurrency: 8 });
    const sent = Array.from({ length: singlesInRound }, () => senders.add(() => caller.submit(next())));
    const [singles] = await Promise.all([Promise.all(sent), sent[singlesInRound / 4].then(() => faults[round]?.())]);
    batches.push(batch);
    collected.push(Promise.allSettled([...singles, ...batch.items].map(collect)));
  }

  expect((await Promise.all(collected)).flat().filter(({ reason }) => reason)).toEqual([]);
  expect(records.size).toBe(2000);
  for (const batch of batches) await caller.checkCounts(batch);
  // Work whose acceptance was never heard of must end too.
  for (const state of ["queued", "running"]) {
    await until(`no job is ${state}`, async () => (await caller.ask(`/v1/jobs?state=${state}`)).json.jobs.length === 0);
  }
  // A job that ended again would have a new record.
  await collectors.addAll(
    [...records].map(
      ([id, first]) =>
        async () =>
          expect(await caller.job({ id })).toEqual(first),
    ),
  );
}

describeWith(["glslang", "redis"], "kill -9, on Redis", () => {
  it("of an engine process, a worker, an API node and Redis loses none of 2,000 jobs", slow, async () => {
    const { farm, env, redis, api, worker } = await startOnRedis({ SHADEROPT_WORKERS: "2" });
    const otherApi = await farm.serve(env);
    await suffer(new Caller(api, otherApi), [
      () => process.kill(worker.engines[0], "SIGKILL"),
      () => worker.restart(),
      () => api.restart(),
      () => redis.restart(),
      () => Promise.all([worker.restart(), otherApi.restart()]),
      async () => {
        await redis.server.stop();
        await setTimeout(1000);
        await redis.start();
      },
      () => Promise.all([api.restart(), otherApi.restart(), worker.restart(), redis.restart()]),
    ]);
  });

  it("of a worker has its job running elsewhere within 10 s, and leaves no engine process", slow, async () => {
    const { farm, env, worker, caller } = await startOnRedis();
    const [engine] = stallEngines(worker);
    const job = await caller.submit(moduleMaker()());
    const { startedAt } = await untilRunning(caller, job);
    await farm.worker(env);
    expect(await caller.job(job)).toMatchObject({ state: "running", startedAt });

    await worker.stop();
    process.kill(engine, "SIGCONT");
    await within(10, () => until("it runs again", async () => (await caller.job(job)).startedAt !== startedAt));
    await caller.collect(job);
    await until("the orphan ends", () => !isAlive(engine));
  });

  it("is not needed for a takeover, and a worker that comes back changes nothing", slow, async () => {
    const { farm, env, worker, caller } = await startOnRedis();
    const next = moduleMaker();
    const [engine] = stallEngines(worker);
    const batch = await caller.submitBatch([next()]);
    await untilRunning(caller, batch.items[0]);
    process.kill(worker.pid, "SIGSTOP");
    const other = await farm.worker(env);
    const record = await caller.collect(batch.items[0]);
    await other.stop("SIGTERM");

    for (const pid of [engine, worker.pid]) process.kill(pid, "SIGCONT");
    await caller.collect(await caller.submit(next()));
    expect(await caller.job(record)).toEqual(record);
    await caller.checkCounts(batch);
  });
});

describeWith(["glslang"], "kill -9, embedded", () => {
  it("of an engine process and of the server loses none of 2,000 jobs", slow, async () => {
    const { api, caller } = await startEmbedded({ SHADEROPT_WORKERS: "2" });
    const restart = () => api.restart();
    await suffer(caller, [() => process.kill(api.engines[0], "SIGKILL"), restart, restart, () => {}, restart]);
  });
});
