import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { expect, it, vi } from "vitest";
import { type Job, jobPath, type JobRef } from "../../src/jobs/job.js";
import type { JobQueue } from "../../src/jobs/queue.js";
import { eventually, failure, manualWorker, newBatch, newJob, success } from "./fixtures.js";
import { describeForms, describeRedis, open, withRedis } from "./forms.js";

const bullmqStallCount = "stc";

async function addAll(queue: JobQueue, ...jobs: Job[]) {
  for (const job of jobs) await queue.add(job);
  return jobs;
}

async function read(queue: JobQueue, ref: JobRef) {
  return (await queue.get([ref])).at(0);
}

function reaches(queue: JobQueue, job: Job, state: string) {
  return eventually(async () => expect((await read(queue, job))?.state).toBe(state));
}

describeForms("the job queue", [], (form) => {
  const emptyQueue = async () => (await open(await form())).queue;

  it("takes a job from queued through running to succeeded, and announces the end", async () => {
    const queue = await emptyQueue();
    const [job] = await addAll(queue, newJob("a"));
    expect(await read(queue, job)).toEqual(job);
    expect(await queue.counts()).toEqual({ stored: 1, unfinished: 1 });

    const computation = await manualWorker(queue).next();
    expect(computation.task).toEqual(job.task);
    expect(await read(queue, job)).toEqual({ ...job, state: "running", startedAt: expect.any(Number) });

    const announced = once(queue.endings, jobPath(job));
    computation.finish(success("a"));
    await announced;
    const times = { startedAt: expect.any(Number), finishedAt: expect.any(Number) };
    expect(await read(queue, job)).toEqual({ ...job, ...success("a"), ...times });
    expect(await queue.counts()).toEqual({ stored: 1, unfinished: 0 });
  });

  it("runs identical jobs once, whether they come before or after the start", async () => {
    const queue = await emptyQueue();
    const early = Array.from({ length: 5 }, () => newJob("a"));
    await Promise.all(early.map((job) => queue.add(job)));
    const worker = manualWorker(queue);
    const shared = await worker.next();
    const [late, other] = await addAll(queue, newJob("a", { project: "q" }), newJob("b"));
    expect((await read(queue, late))?.state).toBe("running");

    shared.finish(success("a"));
    for (const job of [...early, late]) await reaches(queue, job, "succeeded");
    expect((await worker.next()).id).toBe(other.id);
  });

  it("gives a job that refuses the cache a computation of its own", async () => {
    const queue = await emptyQueue();
    const [first, second] = await addAll(queue, newJob("a"), newJob("a", { cache: false }));
    const worker = manualWorker(queue);
    (await worker.next()).finish(success("a"));
    await reaches(queue, first, "succeeded");
    expect(await worker.next()).toMatchObject({ id: second.id, cache: false });
  });

  it("caches a result under the key that its worker gives", async () => {
    const queue = await emptyQueue();
    const [job] = await addAll(queue, newJob("old build"));
    (await manualWorker(queue).next()).finish(success("new build"));
    await reaches(queue, job, "succeeded");
    expect(await queue.cachedResult("old build")).toBeUndefined();
    expect(await queue.cachedResult("new build")).toEqual(success("new build").result);
  });

  it("computes again after a failure, and leaves the failed job failed", async () => {
    const queue = await emptyQueue();
    const worker = manualWorker(queue);
    const [first] = await addAll(queue, newJob("a"));
    (await worker.next()).finish(failure);
    await reaches(queue, first, "failed");
    expect(await queue.cachedResult("a")).toBeUndefined();

    const [second] = await addAll(queue, newJob("a"));
    (await worker.next()).finish(success("a"));
    await reaches(queue, second, "succeeded");
    expect(await read(queue, first)).toMatchObject(failure);
  });

  it("carries on for the others when the job that began a computation is cancelled and deleted", async () => {
    const queue = await emptyQueue();
    const [first, second, third] = await addAll(queue, newJob("a"), newJob("a"), newJob("a"));
    expect(await queue.cancel([first])).toBe(1);
    await queue.remove(first);
    const computation = await manualWorker(queue).next();
    await queue.cancel([second]);

    computation.finish(success("a"));
    await reaches(queue, third, "succeeded");
    expect(computation.signal.aborted).toBe(false);
    expect(await read(queue, first)).toBeUndefined();
    expect((await read(queue, second))?.state).toBe("cancelled");
  });

  it("stops a running computation that no one waits for, and begins afresh for the next job", async () => {
    const queue = await emptyQueue();
    const worker = manualWorker(queue);
    const [first] = await addAll(queue, newJob("a"));
    const abandoned = await worker.next();
    await queue.cancel([first]);
    const [second] = await addAll(queue, newJob("a"));

    (await worker.next()).finish(success("a"));
    await reaches(queue, second, "succeeded");
    expect(abandoned.signal.aborted).toBe(true);
    expect((await read(queue, first))?.state).toBe("cancelled");
  });

  it("never starts a computation whose jobs were cancelled in the queue", async () => {
    const queue = await emptyQueue();
    const [cancelled, kept] = await addAll(queue, newJob("a"), newJob("b"));
    await queue.cancel([cancelled]);
    expect((await manualWorker(queue).next()).id).toBe(kept.id);
  });

  it("cancels only unfinished jobs, and removes only finished ones", async () => {
    const queue = await emptyQueue();
    const [queued, done] = await addAll(queue, newJob("a"), newJob("b", { ...success("b"), finishedAt: Date.now() }));
    expect([await queue.cancel([done]), await queue.cancel([newJob("absent")])]).toEqual([0, 0]);
    for (const job of [queued, done, done]) await queue.remove(job);
    expect(await queue.list("p", 10)).toEqual([queued]);
    expect(await queue.counts()).toEqual({ stored: 1, unfinished: 1 });
    expect(await queue.cachedResult("b")).toBeDefined();
  });

  it("runs interactive work first, and lets an interactive duplicate raise a priority", async () => {
    const queue = await emptyQueue();
    const interactive = { priority: "interactive" } as const;
    const [a, b, c, d] = await addAll(queue, newJob("a"), newJob("b"), newJob("c"), newJob("d", interactive));
    await addAll(queue, newJob("c", interactive), newJob("d"));
    const worker = manualWorker(queue);
    for (const job of [d, c, a, b]) {
      const computation = await worker.next();
      expect(computation.id).toBe(job.id);
      computation.finish(success(job.key));
    }
  });

  it("pages through one project's jobs, newest first", async () => {
    const queue = await emptyQueue();
    const [a, foreign, b, c] = await addAll(
      queue,
      newJob("a"),
      newJob("x", { project: "p2" }),
      newJob("b"),
      newJob("c"),
    );
    expect(await queue.list("p", 2)).toEqual([c, b]);
    expect(await queue.list("p", 2, b.id)).toEqual([a]);
    expect(await read(queue, { project: "p", id: foreign.id })).toBeUndefined();
  });

  it("sweeps what finished before a time, and no unfinished job however old", async () => {
    const queue = await emptyQueue();
    const finished = (key: string, finishedAt: number) => newJob(key, { ...success(key), createdAt: 2, finishedAt });
    const [waiting, recent] = [newJob("waiting", { createdAt: 1 }), finished("renewed", 3000)];
    await addAll(queue, waiting, finished("renewed", 1000), recent);
    await Promise.all(Array.from({ length: 600 }, () => queue.add(finished("stale", 1000))));

    await queue.sweep(2000);
    expect(await queue.list("p", 10)).toEqual([recent, waiting]);
    expect(await queue.counts()).toEqual({ stored: 2, unfinished: 1 });
    expect(await queue.cachedResult("stale")).toBeUndefined();
    expect(await queue.cachedResult("renewed")).toBeDefined();
  });

  it("keeps a batch's tally as its items start, share work and end, and announces its end", async () => {
    const queue = await emptyQueue();
    const { batch, items } = newBatch(["a", "a", "b", "c", "done"]);
    Object.assign(items[4], success("done"), { cached: true, finishedAt: Date.now() });
    await queue.addBatch(batch, items);
    const tally = async () => (await queue.getBatch(batch))?.tally;
    expect(await tally()).toMatchObject({ succeeded: 1, cached: 1, inputBytes: 100 });
    expect(await queue.depths()).toEqual(new Map([["p", 4]]));

    const worker = manualWorker(queue);
    const shared = await worker.next();
    expect(await tally()).toMatchObject({ running: 2 });
    shared.finish(success("a"));
    const last = await worker.next();
    expect(await queue.cancel([items[3], items[0]])).toBe(1);
    await queue.removeBatch(batch);
    expect((await queue.getBatch(batch))?.finishedAt).toBeUndefined();

    const announced = once(queue.endings, jobPath(batch));
    last.finish(failure);
    await announced;
    expect(await queue.listBatches("p", 5)).toMatchObject([{ ...batch, finishedAt: expect.any(Number) }]);
    expect(await tally()).toMatchObject({ running: 0, succeeded: 3, failed: 1, cancelled: 1, outputBytes: 240 });
    expect([await queue.depths(), await queue.listBatches("q", 5)]).toEqual([new Map(), []]);

    await queue.removeBatch(batch);
    expect([await queue.getBatch(batch), await queue.get(items), await queue.oldestBatch()]).toEqual([
      undefined,
      [],
      undefined,
    ]);
    expect(await queue.counts()).toEqual({ stored: 0, unfinished: 0 });
  });

  it("never counts an item twice, whenever its batch is read", async () => {
    const queue = await emptyQueue();
    const { batch, items } = newBatch(Array.from({ length: 30 }, (_, i) => String(i % 3)));
    await queue.addBatch(batch, items);
    queue.work(async () => success("a"), 3);
    for (let done = false; !done; await setImmediate()) {
      const { tally, finishedAt } = (await queue.getBatch(batch))!;
      expect((tally.running ?? 0) + (tally.succeeded ?? 0)).toBeLessThanOrEqual(30);
      done = finishedAt !== undefined;
    }
    expect((await queue.get(items)).map(({ state }) => state)).toEqual(items.map(() => "succeeded"));
  });

  it("runs every single job ahead of a batch, even one that joins an item", async () => {
    const queue = await emptyQueue();
    const { batch, items } = newBatch(["a", "b", "c"]);
    await queue.addBatch(batch, items);
    await addAll(queue, newJob("d"), newJob("c", { priority: "interactive" }));
    const worker = manualWorker(queue);
    for (const key of ["c", "d", "a", "b"]) {
      const computation = await worker.next();
      expect(computation.task.inputs).toEqual([`input of ${key}`]);
      computation.finish(success(key));
    }
  });

  it("starts a convoy together in one slot, and stops only the item that is cancelled", async () => {
    const { queue } = await open(await form());
    const { batch, items } = newBatch(["a", "b", "c", "d"], [0, 0, 0, 1]);
    await queue.addBatch(batch, items);
    await queue.cancel([items[0]]);
    const worker = manualWorker(queue);
    const [b, c] = [await worker.next(), await worker.next()];
    await queue.cancel([items[1]]);
    await eventually(() => expect([b.signal.aborted, c.signal.aborted]).toEqual([true, false]));
    expect(worker.taken.map(({ id }) => id)).toEqual([items[1].id, items[2].id]);
    c.finish(success("c"));
    await reaches(queue, items[2], "succeeded");
    expect((await worker.next()).id).toBe(items[3].id);
  });

  it("takes an item out of its convoy for a job that joins it, and runs it once", async () => {
    const { queue } = await open(await form());
    const { batch, items } = newBatch(["a", "b", "c", "c"], [0, 0, 1, 1]);
    await queue.addBatch(batch, items);
    await addAll(queue, newJob("c", { priority: "interactive" }));
    const worker = manualWorker(queue, 3);
    for (const item of [items[2], items[0], items[1]]) expect((await worker.next()).id).toBe(item.id);
    for (const { finish } of worker.taken) finish(success("any"));
    for (const item of items) await reaches(queue, item, "succeeded");
    expect(worker.taken).toHaveLength(3);
  });

  it("tries again only the item of a convoy that lost the store", async () => {
    const { queue } = await open(await form());
    const { batch, items } = newBatch(["a", "b"], [0, 0]);
    await queue.addBatch(batch, items);
    const tries: string[] = [];
    queue.work(async ({ id }) => {
      if (tries.push(id) === 2) throw new Error("The store is away");
      return success(id);
    }, 1);
    await reaches(queue, items[1], "succeeded");
    expect(tries).toEqual([items[0].id, items[1].id, items[1].id]);
  });

  it("tries a computation again when its worker loses the store", async () => {
    const queue = await emptyQueue();
    const [job] = await addAll(queue, newJob("a"));
    const compute = vi.fn().mockRejectedValueOnce(new Error("no store")).mockResolvedValue(success("a"));
    queue.work(compute, 1);
    await reaches(queue, job, "succeeded");
    expect(compute).toHaveBeenCalledTimes(2);
  });

  it("finishes running work before it closes, and resumes the rest when reopened", async () => {
    const environment = await form();
    const before = await open(environment);
    const [running, queued, twin] = await addAll(before.queue, newJob("a"), newJob("b"), newJob("b"));
    const computation = await manualWorker(before.queue).next();
    const closed = before.close();
    setTimeout(() => computation.finish(success("a")), 50);
    await closed;

    const { queue } = await open(environment);
    expect((await read(queue, running))?.state).toBe("succeeded");
    expect(await queue.unfinished()).toEqual(expect.arrayContaining([queued, twin]));
    expect(await queue.counts()).toEqual({ stored: 3, unfinished: 2 });
    (await manualWorker(queue).next()).finish(success("b"));
    for (const job of [queued, twin]) await reaches(queue, job, "succeeded");
  });
});

describeRedis("the job queue on Redis alone", [], (form) => {
  it("stops a computation when another node cancels its job", async () => {
    const environment = await form();
    const [api, worker] = [await open(environment), await open(environment)];
    const [job] = await addAll(api.queue, newJob("a"));
    const computation = await manualWorker(worker.queue).next();
    await api.queue.cancel([job]);
    await eventually(() => expect(computation.signal.aborted).toBe(true));
  });

  it("hands out again, at the next sweep, a job that never reached BullMQ", async () => {
    const environment = await form();
    const { queue } = await open(environment);
    const [job] = await addAll(queue, newJob("a"));
    await withRedis(environment.REDIS_URL, async (redis) => redis.del(await redis.keys("shaderopt:computations:*")));
    await queue.sweep(0);
    expect((await manualWorker(queue).next()).id).toBe(job.id);
  });

  it("hands out a stranded convoy again, and never a second time", async () => {
    const environment = await form();
    const { queue, dispatcher } = await open(environment);
    const { batch, items } = newBatch(["a", "b", "c"], [0, 0, 1]);
    await queue.addBatch(batch, items);
    const [first] = await dispatcher!.bull.getJobs();
    await first.remove();
    await queue.sweep(0);
    await queue.sweep(0);
    expect(await dispatcher!.bull.count()).toBe(2);
  });

  it("fails the jobs of a computation that too many workers have died on", async () => {
    const environment = await form();
    const { queue } = await open(environment);
    const [job] = await addAll(queue, newJob("a"));
    await withRedis(environment.REDIS_URL, (r) => r.hset(`shaderopt:computations:${job.id}`, bullmqStallCount, 4));
    const worker = manualWorker(queue);
    await reaches(queue, job, "failed");
    expect((await read(queue, job))?.error?.detail).toContain("workers died");
    expect(worker.taken).toEqual([]);
  });

  it("runs a convoy that has lost workers item by item, and blames only the one that they died on", async () => {
    const environment = await form();
    const { queue, dispatcher } = await open(environment);
    const { batch, items } = newBatch(["a", "b", "c", "d"], [0, 0, 0, 0]);
    await queue.addBatch(batch, items);
    await queue.cancel([items[0]]);
    const [{ id }] = await dispatcher!.bull.getJobs();
    await withRedis(environment.REDIS_URL, (r) => r.hset(`shaderopt:computations:${id}`, bullmqStallCount, 4));
    const worker = manualWorker(queue);
    await reaches(queue, items[1], "failed");
    expect((await read(queue, items[3]))?.state).toBe("queued");
    for (const item of items.slice(2)) {
      (await worker.next()).finish(success(item.key));
      await reaches(queue, item, "succeeded");
    }
  });

  it("hastens a convoy that is to be tried again, for a job that joins one of its items", async () => {
    const { queue } = await open(await form());
    const { batch, items } = newBatch(["a", "b", "c", "d"], [0, 0, 1, 2]);
    await queue.addBatch(batch, items);
    const tries: string[] = [];
    queue.work(async ({ id }) => {
      if (tries.push(id) === 1) throw new Error("The store is away");
      if (id === items[2].id) await queue.add(newJob("a", { priority: "interactive" }));
      return success(id);
    }, 1);
    await eventually(() => expect(tries).toHaveLength(5));
    expect(tries).toEqual([0, 1, 2, 0, 3].map((i) => items[i].id));
  });

  it("leaves no key behind for a job that has expired", async () => {
    const environment = await form();
    const { queue } = await open(environment);
    const [cancelled, done] = await addAll(queue, newJob("a"), newJob("b"));
    await queue.cancel([cancelled]);
    (await manualWorker(queue).next()).finish(success("b"));
    await reaches(queue, done, "succeeded");
    const { batch, items } = newBatch(["c", "d"]);
    await queue.addBatch(batch, items);
    await queue.cancel(items);
    await queue.sweep(Date.now() + 1);
    const bookkeeping = /^shaderopt:(computations:[a-z-]+$|history:)/;
    await eventually(async () => {
      const keys = await withRedis(environment.REDIS_URL, (redis) => redis.keys("*"));
      expect(keys.filter((key) => !bookkeeping.test(key))).toEqual([]);
    });
  });
});
