import { EventEmitter, once } from "node:events";
import { type JobsOptions, Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import type { Batch, BatchProgress } from "../batch.js";
import { isFinished, type Job, jobPath, type JobRef, pathRange, priorities, type Result } from "../job.js";
import { type Compute, convoyPrefix, type JobCounts, type JobQueue, type Landed } from "../queue.js";
import { type Cargo, type Carrier, carriersOf, queueName, type Waiter } from "./cargo.js";
import { prefix, reply, sweepAll } from "./connection.js";
import { Consumer } from "./consumer.js";
import { batchArguments, batchesOf, endingArguments, jobArguments, jobsOf } from "./records.js";
import { defineQueueScripts, type QueueScripts } from "./scripts.js";

const channels = { ended: `${prefix}:ended`, abandoned: `${prefix}:abandoned` };

/** Outcomes are kept in job records, never in BullMQ. An attempt only fails when Redis does, so it is always retried. */
const defaultJobOptions: JobsOptions = {
  removeOnComplete: true,
  removeOnFail: true,
  attempts: Number.MAX_SAFE_INTEGER,
};

/** How many jobs go in one trip to Redis, which serves no one else meanwhile. */
const tripJobs = 500;

function* trips<T>(all: T[]): Generator<T[]> {
  for (let from = 0; from < all.length; from += tripJobs) yield all.slice(from, from + tripJobs);
}

export interface Connections {
  url: string;
  redis: Redis;
  subscriber: Redis;
}

/** What the queue view reads. */
export interface Dispatcher {
  readonly bull: Queue<Cargo>;
  /** Tells by its id whether one of BullMQ's jobs is a project's. */
  ownership(project: string): Promise<(id: string) => boolean>;
}

/** Lua scripts keep the records and say who waits for what. BullMQ only hands each computation to a worker. */
export class RedisQueue implements JobQueue, Dispatcher {
  readonly endings = new EventEmitter().setMaxListeners(0);
  readonly bull: Queue<Cargo>;
  readonly #connections: Connections;
  readonly #log: Logger;
  readonly #scripts: QueueScripts;
  #consumer?: Consumer;

  constructor(connections: Connections, log: Logger) {
    this.#connections = connections;
    this.#log = log;
    this.#scripts = defineQueueScripts(connections.redis);
    this.bull = new Queue(queueName, {
      connection: connections.redis,
      prefix,
      defaultJobOptions,
      // BullMQ's own start-up is never retried, so it must not depend on Redis being there.
      skipWaitingForReady: true,
      skipVersionCheck: true,
      skipMetasUpdate: true,
    });
    this.bull.on("error", () => undefined); // The connection reports its own.
  }

  /** Listens for endings and abandoned computations, now if Redis is there and whenever it comes back. */
  async subscribe(): Promise<void> {
    const { subscriber } = this.#connections;
    const subscribe = (): Promise<unknown> => subscriber.subscribe(...Object.values(channels)).catch(() => undefined);
    subscriber.on("ready", () => void subscribe());
    subscriber.on("message", (channel: string, message: string) => {
      if (channel === channels.ended) this.endings.emit(message);
      else this.#consumer?.abandon(message);
    });
    await subscribe();
  }

  add(job: Job): Promise<void> {
    return this.#insert([job]);
  }

  async get(refs: JobRef[]): Promise<Job[]> {
    return jobsOf(await this.#scripts.read(refs.map(jobPath)));
  }

  async list(project: string, limit: number, before?: string): Promise<Job[]> {
    const { gt, lt } = pathRange(project, before);
    return jobsOf(await this.#scripts.list(gt, lt, limit));
  }

  async cancel(refs: JobRef[]): Promise<number> {
    const now = Date.now();
    const ending = endingArguments({ state: "cancelled" }, now);
    const [cancelled, abandoned] = await this.#scripts.cancel(...ending, now, refs.map(jobPath));
    for (const ids of trips(abandoned)) await reply(Promise.all(ids.map((id) => this.bull.remove(id))));
    return cancelled;
  }

  async remove(ref: JobRef): Promise<void> {
    await this.#scripts.remove(`job:${jobPath(ref)}`);
  }

  addBatch(batch: Batch, items: Job[]): Promise<void> {
    return this.#insert(items, batch);
  }

  async getBatch(ref: JobRef): Promise<BatchProgress | undefined> {
    return batchesOf(await this.#scripts.readBatches([jobPath(ref)]))[0];
  }

  async listBatches(project: string, limit: number, before?: string): Promise<BatchProgress[]> {
    const { gt, lt } = pathRange(project, before);
    return batchesOf(await this.#scripts.listBatches(gt, lt, limit));
  }

  async removeBatch(ref: JobRef): Promise<void> {
    await this.#scripts.remove(`batch:${jobPath(ref)}`);
  }

  async oldestBatch(): Promise<number | undefined> {
    const [, createdAt] = await reply(this.#connections.redis.zrange(`${prefix}:batch-ages`, "0", "0", "WITHSCORES"));
    return createdAt === undefined ? undefined : Number(createdAt);
  }

  async cachedResult(key: string): Promise<Result | undefined> {
    const result = await reply(this.#connections.redis.get(`${prefix}:result:${key}`));
    return result === null ? undefined : (JSON.parse(result) as Result);
  }

  async counts(): Promise<JobCounts> {
    const [stored, unfinished] = await this.#scripts.counts();
    return { stored, unfinished };
  }

  async check(): Promise<void> {
    // It changes nothing, but a Redis that is full or read-only refuses it.
    await reply(this.#connections.redis.set(`${prefix}:probe`, "", "XX"));
  }

  async depths(): Promise<Map<string, number>> {
    const depths = await reply(this.#connections.redis.hgetall(`${prefix}:depths`));
    return new Map(Object.entries(depths).map(([project, depth]) => [project, Number(depth)]));
  }

  async unfinished(): Promise<Job[]> {
    return (await this.#waiting()).map(({ job }) => job);
  }

  async ownership(project: string): Promise<(id: string) => boolean> {
    const ids = await reply(this.#connections.redis.hgetall(`${prefix}:unfinished`));
    const start = jobPath({ project, id: "" });
    const computations = new Set(Object.entries(ids).flatMap(([path, id]) => (path.startsWith(start) ? id : [])));
    return (id) => computations.has(id) || id.startsWith(convoyPrefix(project));
  }

  async sweep(before: number): Promise<void> {
    await sweepAll(this.#scripts.sweep, before);
    // A node that failed between the two steps of `add` left a job that no worker knows of.
    const carriers = carriersOf(await this.#waiting());
    const known = await reply(this.bull.getJobCountByTypes("waiting", "prioritized", "active", "delayed"));
    if (known !== carriers.length) {
      // A full Redis refuses this until the rest of the sweep has made room.
      await this.#dispatch(carriers).catch((err: unknown) =>
        this.#log.warn({ err }, "Could not dispatch stranded jobs"),
      );
    }
  }

  work(compute: Compute, concurrency: number, landed?: Landed): void {
    this.#consumer = new Consumer(this.#connections.url, this.#scripts, { compute, concurrency, landed }, this.#log);
  }

  async close(): Promise<void> {
    const { redis } = this.#connections;
    const worker = this.#consumer?.bull;
    // Without Redis no outcome can be recorded, and BullMQ's graceful close would wait for it.
    if (worker && redis.status === "ready") {
      await Promise.race([worker.pause(), once(redis, "close")]).catch(() => undefined);
    }
    await worker?.close(true);
    await this.bull.close();
  }

  async #insert(jobs: Job[], batch?: Batch): Promise<void> {
    const ids = await this.#scripts.add(...batchArguments(batch, jobs), Date.now(), jobs.flatMap(jobArguments));
    const waiters = jobs.filter((job) => !isFinished(job)).map((job, i) => ({ job, id: ids[i] }));
    await this.#dispatch(carriersOf(waiters));
    for (const { job, id } of waiters) if (id !== job.id && job.priority !== "batch") await this.#hasten(id, job);
  }

  async #dispatch(carriers: Carrier[]): Promise<void> {
    for (const trip of trips(carriers)) await reply(this.bull.addBulk(trip));
  }

  /** Raises a computation's priority to that of a job that has joined it. */
  async #hasten(id: string, job: Job): Promise<void> {
    // A convoy that has started it keeps it, and may yet go back to the queue.
    const carrier = await reply(this.#connections.redis.hget(`${prefix}:computation:${id}`, "carrier"));
    const [shared, priority] = [await reply(this.bull.getJob(carrier ?? id)), priorities.indexOf(job.priority)];
    // It may finish at any moment, and then there is nothing left to raise.
    if (shared && priority < shared.priority) await shared.changePriority({ priority }).catch(() => undefined);
  }

  async #waiting(): Promise<Waiter[]> {
    const ids = await reply(this.#connections.redis.hgetall(`${prefix}:unfinished`));
    const waiters: Waiter[] = [];
    for (const paths of trips(Object.keys(ids).sort())) {
      for (const job of jobsOf(await this.#scripts.read(paths))) waiters.push({ job, id: ids[jobPath(job)] });
    }
    return waiters;
  }
}
