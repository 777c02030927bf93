import { EventEmitter } from "node:events";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import type { Logger } from "pino";
import type { Batch, BatchProgress } from "../batch.js";
import { type Ending, isFinished, type Job, jobPath, type JobRef, type Outcome, type Result } from "../job.js";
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
  /** Outcomes that wait for their turn, to be written together. */
  #landing?: { endings: (() => Job[])[]; written: Promise<Job[][]> };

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
    return this.#changes.add(async () => {
      const jobs = this.#ended(refs.map(jobPath), { state: "cancelled" });
      await this.#end(jobs);
      return jobs.length;
    });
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
      for (let flights; (flights = await this.#flights.next());) {
        const convoy = flights.length > 1 ? flights : undefined;
        const inConvoy: Compute = (computation, signal) => compute(computation, signal, convoy);
        await Promise.all(flights.map((flight) => this.#fly(flight, inConvoy, landed)));
      }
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
        const jobs = await this.#land(waiting, outcome);
        return landed?.(computation, outcome, jobs);
      } catch (err) {
        if (tries === 0)
          this.#log.warn({ err, reqId: computation.requestId, job: computation.id }, "The job will be tried again");
        await sleep(retryMs);
        if (waiting.size === 0 || this.#flights.grounded) return;
      }
    }
  }

  /** Ends the jobs that still wait when the outcome's turn comes, and returns how many. */
  async #land(waiting: Flight["waiting"], outcome: Outcome): Promise<number> {
    if (!this.#landing) {
      const endings: (() => Job[])[] = [];
      const write = async (): Promise<Job[][]> => {
        this.#landing = undefined;
        const jobs = endings.map((ending) => ending());
        await this.#end(jobs.flat());
        return jobs;
      };
      this.#landing = { endings, written: setImmediate().then(() => this.#changes.add(write)) };
    }
    const { endings, written } = this.#landing;
    const place = endings.push(() => this.#ended([...waiting.keys()], outcome)) - 1;
    return (await written)[place].length;
  }

  /** Those of the jobs that are unfinished, as they will be once ended. */
  #ended(paths: string[], ending: Ending): Job[] {
    const finishedAt = Date.now();
    return paths.flatMap((path) => this.#flights.job(path) ?? []).map((job) => ({ ...job, ...ending, finishedAt }));
  }

  async #end(jobs: Job[]): Promise<void> {
    if (jobs.length === 0) return;
    await this.#records.update(jobs);
    for (const job of jobs) this.#flights.leave(job);
    for (const job of jobs) this.endings.emit(jobPath(job));
    for (const path of new Set(jobs.flatMap(({ project, batch }) => (batch ? jobPath({ project, id: batch }) : [])))) {
      if (this.endings.listenerCount(path) > 0 && this.#records.getBatch(path)?.finishedAt) this.endings.emit(path);
    }
  }
}
