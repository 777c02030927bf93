import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import type { Logger } from "pino";
import type { Batch, BatchProgress } from "../batch.js";
import { type Ending, isFinished, type Job, jobPath, type JobRef, type Result } from "../job.js";
import type { Compute, JobCounts, JobQueue, Landed } from "../queue.js";
import { type Flight, Flights } from "./flights.js";
import type { JobRecords } from "./records.js";

const retryMs = 1000;

/** Computations live in memory and are rebuilt from the unfinished jobs' records at start. */
export class EmbeddedQueue implements JobQueue {
  readonly endings = new EventEmitter().setMaxListeners(0);
  readonly #records: JobRecords;
  readonly #log: Logger;
  readonly #flights = new Flights();
  /** Changes run one at a time, which makes each atomic. */
  readonly #changes = new PQueue({ concurrency: 1 });
  readonly #slots: Promise<void>[] = [];

  constructor(records: JobRecords, resumed: Job[], log: Logger) {
    this.#records = records;
    this.#log = log;
    for (const job of resumed) this.#flights.board(job);
  }

  add(job: Job): Promise<void> {
    return this.#insert([job]);
  }

  async get(refs: JobRef[]): Promise<Job[]> {
    return refs.map(jobPath).flatMap((path) => this.#flights.job(path) ?? this.#records.get(path) ?? []);
  }

  async list(project: string, limit: number, before?: string): Promise<Job[]> {
    return (await this.#records.list(project, limit, before)).map((job) => this.#flights.job(jobPath(job)) ?? job);
  }

  cancel(refs: JobRef[]): Promise<number> {
    return this.#changes.add(() => this.#end(refs.map(jobPath), { state: "cancelled" }));
  }

  remove(ref: JobRef): Promise<void> {
    const path = jobPath(ref);
    return this.#changes.add(async () => {
      if (!this.#flights.job(path)) await this.#records.delete([path]);
    });
  }

  addBatch(batch: Batch, items: Job[]): Promise<void> {
    return this.#insert(items, batch);
  }

  // Batches are read in turn: within a change, a tally is stored while its items still seem to be running.
  getBatch(ref: JobRef): Promise<BatchProgress | undefined> {
    return this.#changes.add(async () => {
      const batch = this.#records.getBatch(jobPath(ref));
      return batch && this.#withRunning(batch);
    });
  }

  listBatches(project: string, limit: number, before?: string): Promise<BatchProgress[]> {
    return this.#changes.add(async () =>
      (await this.#records.listBatches(project, limit, before)).map((batch) => this.#withRunning(batch)),
    );
  }

  removeBatch(ref: JobRef): Promise<void> {
    return this.#changes.add(async () => {
      const batch = this.#records.getBatch(jobPath(ref));
      if (batch?.finishedAt !== undefined) await this.#records.deleteBatch(batch);
    });
  }

  async oldestBatch(): Promise<number | undefined> {
    return (await this.#records.allBatches()).map(({ createdAt }) => createdAt).sort((a, b) => a - b)[0];
  }

  async cachedResult(key: string): Promise<Result | undefined> {
    return this.#records.cachedResult(key);
  }

  async check(): Promise<void> {
    this.#records.check();
  }

  async counts(): Promise<JobCounts> {
    return { stored: this.#records.count, unfinished: this.#flights.jobCount };
  }

  async depths(): Promise<Map<string, number>> {
    return new Map(this.#flights.depths);
  }

  async unfinished(): Promise<Job[]> {
    return this.#flights.jobs();
  }

  async sweep(before: number): Promise<void> {
    const expired = await this.#records.finishedBefore(before);
    await this.#changes.add(() => this.#records.delete(expired));
    for (const batch of await this.#records.allBatches()) {
      if ((batch.finishedAt ?? before) < before) await this.removeBatch(batch);
    }
    await this.#records.sweepResults(before);
  }

  work(compute: Compute, concurrency: number, landed?: Landed): void {
    const takeFlights = async (): Promise<void> => {
      for (let flight; (flight = await this.#flights.next());) await this.#fly(flight, compute, landed);
    };
    while (this.#slots.length < concurrency) this.#slots.push(takeFlights());
  }

  async close(): Promise<void> {
    this.#flights.ground();
    await Promise.all(this.#slots);
    await this.#changes.onIdle();
  }

  #insert(jobs: Job[], batch?: Batch): Promise<void> {
    return this.#changes.add(async () => {
      await this.#records.insert(jobs, batch);
      for (const job of jobs) if (!isFinished(job)) this.#flights.board(job);
    });
  }

  #withRunning(batch: BatchProgress): BatchProgress {
    batch.tally.running = this.#flights.running().filter((job) => job.batch === batch.id).length;
    return batch;
  }

  /** A failure here is the store's, such as a full disk, and not the job's. It is tried until it passes. */
  async #fly({ computation, waiting, abandoned }: Flight, compute: Compute, landed?: Landed): Promise<void> {
    for (let tries = 0; ; tries++) {
      try {
        const outcome = await compute(computation, abandoned.signal);
        const jobs = await this.#changes.add(() => this.#end([...waiting.keys()], outcome));
        return landed?.(computation, outcome, jobs);
      } catch (err) {
        if (tries === 0)
          this.#log.warn({ err, reqId: computation.requestId, job: computation.id }, "The job will be tried again");
        await sleep(retryMs);
        if (waiting.size === 0 || this.#flights.grounded) return;
      }
    }
  }

  /** Ends those of the jobs that are unfinished, and returns how many. */
  async #end(paths: string[], ending: Ending): Promise<number> {
    const finishedAt = Date.now();
    const jobs = paths.flatMap((path) => this.#flights.job(path) ?? []);
    if (jobs.length === 0) return 0;
    await this.#records.update(jobs.map((job) => ({ ...job, ...ending, finishedAt })));
    for (const job of jobs) this.#flights.leave(job, ending.state === "cancelled");
    for (const job of jobs) this.endings.emit(jobPath(job));
    for (const path of new Set(jobs.flatMap(({ project, batch }) => (batch ? jobPath({ project, id: batch }) : [])))) {
      if (this.endings.listenerCount(path) > 0 && this.#records.getBatch(path)?.finishedAt) this.endings.emit(path);
    }
    return jobs.length;
  }
}
