import { EventEmitter } from "node:events";
import { type Job as BullJob, type JobsOptions, Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import {
  isFinished,
  type Job,
  jobPath,
  type JobRef,
  type Outcome,
  pathRange,
  priorities,
  type Result,
} from "../job.js";
import { type Computation, computationOf, type Compute, flightOf, type JobCounts, type JobQueue } from "../queue.js";
import { prefix, reply, retryStrategy, sweepAll } from "./connection.js";
import { defineQueueScripts, type QueueScripts, type RecordParts } from "./scripts.js";

const queueName = "computations";
const channels = { ended: `${prefix}:ended`, abandoned: `${prefix}:abandoned` };

/** Outcomes are kept in job records, never in BullMQ. An attempt only fails when Redis does, so it is always retried. */
const defaultJobOptions: JobsOptions = {
  removeOnComplete: true,
  removeOnFail: true,
  attempts: Number.MAX_SAFE_INTEGER,
  backoff: { type: "fixed", delay: 1000 },
};

/** How many workers may die holding one computation before it is blamed. */
const maxStalls = 3;
const stalledOut: Outcome = {
  state: "failed",
  error: { code: "internal", detail: `More than ${maxStalls} workers died while running this job.` },
};

function assemble([record, start, ending]: RecordParts): Job | undefined {
  if (record === null) return undefined;
  const running = start === null ? {} : { state: "running" as const, startedAt: Number(start) };
  return { ...(JSON.parse(record) as Job), ...running, ...(JSON.parse(ending ?? "{}") as Partial<Job>) };
}

/** The arguments with which a script caches a result, if there is one. */
function cacheEntry(result: Result | undefined): [key: string, result: string] {
  return result ? [result.key, JSON.stringify(result)] : ["", ""];
}

export interface Connections {
  url: string;
  redis: Redis;
  subscriber: Redis;
}

/** Lua scripts keep the records and say who waits for what. BullMQ only hands each computation to a worker. */
export class RedisQueue implements JobQueue {
  readonly endings = new EventEmitter().setMaxListeners(0);
  readonly #connections: Connections;
  readonly #log: Logger;
  readonly #scripts: QueueScripts;
  readonly #bull: Queue<Computation>;
  #worker?: Worker<Computation>;

  constructor(connections: Connections, log: Logger) {
    this.#connections = connections;
    this.#log = log;
    this.#scripts = defineQueueScripts(connections.redis);
    this.#bull = new Queue(queueName, {
      connection: connections.redis,
      prefix,
      defaultJobOptions,
      // BullMQ's own start-up is never retried, so it must not depend on Redis being there.
      skipWaitingForReady: true,
      skipVersionCheck: true,
      skipMetasUpdate: true,
    });
    this.#bull.on("error", () => undefined); // The connection reports its own.
  }

  /** Listens for endings and abandoned computations, now if Redis is there and whenever it comes back. */
  async subscribe(): Promise<void> {
    const { subscriber } = this.#connections;
    const subscribe = (): Promise<unknown> => subscriber.subscribe(...Object.values(channels)).catch(() => undefined);
    subscriber.on("ready", () => void subscribe());
    subscriber.on("message", (channel: string, message: string) => {
      if (channel === channels.ended) this.endings.emit(message);
      else this.#worker?.cancelJob(message);
    });
    await subscribe();
  }

  async add(job: Job): Promise<void> {
    const [path, record] = [jobPath(job), JSON.stringify(job)];
    if (isFinished(job)) {
      await this.#scripts.addFinished(path, record, ...cacheEntry(job.result), job.finishedAt ?? job.createdAt);
      return;
    }
    const id = await this.#scripts.board(path, record, flightOf(job), job.id, job.createdAt);
    const priority = await this.#dispatch(job, id);
    if (id === job.id) return;
    const shared = await reply(this.#bull.getJob(id));
    // It may finish at any moment, and then there is nothing left to raise.
    if (shared && priority < shared.priority) await shared.changePriority({ priority }).catch(() => undefined);
  }

  async get(ref: JobRef): Promise<Job | undefined> {
    const [parts] = await this.#scripts.read(jobPath(ref));
    return assemble(parts);
  }

  async list(project: string, limit: number, before?: string): Promise<Job[]> {
    const { gt, lt } = pathRange(project, before);
    return (await this.#scripts.list(gt, lt, limit)).flatMap((parts) => assemble(parts) ?? []);
  }

  async cancel(ref: JobRef): Promise<boolean> {
    const now = Date.now();
    const ending = JSON.stringify({ state: "cancelled", finishedAt: now });
    const abandoned = await this.#scripts.cancel(jobPath(ref), ending, now);
    if (abandoned) await reply(this.#bull.remove(abandoned));
    return abandoned !== null;
  }

  async remove(ref: JobRef): Promise<void> {
    await this.#scripts.remove(jobPath(ref));
  }

  async cachedResult(key: string): Promise<Result | undefined> {
    const result = await reply(this.#connections.redis.get(`${prefix}:result:${key}`));
    return result === null ? undefined : (JSON.parse(result) as Result);
  }

  async counts(): Promise<JobCounts> {
    const [stored, unfinished] = await this.#scripts.counts();
    return { stored, unfinished };
  }

  async unfinished(): Promise<Job[]> {
    return (await this.#waiting()).map(({ job }) => job);
  }

  async sweep(before: number): Promise<void> {
    await sweepAll(this.#scripts.sweep, before);
    // A node that failed between the two steps of `add` left a job that no worker knows of.
    for (const { job, id } of await this.#waiting()) await this.#dispatch(job, id);
  }

  work(compute: Compute, concurrency: number): void {
    const process = (job: BullJob<Computation>, _token?: string, signal?: AbortSignal): Promise<void> =>
      this.#process(job, compute, signal as AbortSignal);
    this.#worker = new Worker(queueName, process, {
      connection: { url: this.#connections.url, maxRetriesPerRequest: null, retryStrategy },
      prefix,
      concurrency,
      // A dead worker's computation is taken over in about 7 s, where the defaults take a minute.
      lockDuration: 5000,
      stalledInterval: 2000,
      // BullMQ would fail a computation without telling its jobs, so #process counts stalls instead.
      maxStalledCount: Number.MAX_SAFE_INTEGER,
      runRetryDelay: 1000,
    });
    this.#worker.on("error", ({ message }) => this.#log.debug({ reason: message }, "BullMQ worker error"));
    this.#worker.on("failed", (job, err) => this.#log.warn({ err, job: job?.id }, "The job will be tried again"));
  }

  async close(): Promise<void> {
    // Without Redis no outcome can be recorded, and a graceful close would wait for it.
    await this.#worker?.close(this.#connections.redis.status !== "ready");
    await this.#bull.close();
  }

  /** Gives a job's computation to BullMQ, which ignores an id that it already has. Returns the job's BullMQ priority. */
  async #dispatch(job: Job, id: string): Promise<number> {
    const priority = priorities.indexOf(job.priority);
    await reply(this.#bull.add(job.task.kind, { ...computationOf(job), id }, { jobId: id, priority }));
    return priority;
  }

  /** The unfinished jobs, each with the id of its computation. */
  async #waiting(): Promise<{ job: Job; id: string }[]> {
    const entries = Object.entries(await reply(this.#connections.redis.hgetall(`${prefix}:unfinished`)));
    const records = await Promise.all(entries.map(([path]) => this.#scripts.read(path)));
    return records.flatMap(([parts], index) => {
      const job = assemble(parts);
      return job ? [{ job, id: entries[index][1] }] : [];
    });
  }

  async #process({ data, stalledCounter }: BullJob<Computation>, compute: Compute, signal: AbortSignal): Promise<void> {
    if ((await this.#scripts.start(data.id, Date.now())) === 0) return;
    const outcome = stalledCounter > maxStalls ? stalledOut : await compute(data, signal);
    const now = Date.now();
    const result = outcome.state === "succeeded" ? outcome.result : undefined;
    await this.#scripts.finish(data.id, JSON.stringify({ ...outcome, finishedAt: now }), ...cacheEntry(result), now);
  }
}
