import { EventEmitter } from "node:events";
import PQueue from "p-queue";
import type { Logger } from "pino";
import { failureOf } from "../errors.js";
import { isFinished, type Job, jobPath, type JobRef, type Outcome, priorities, type Result } from "../job.js";
import { type Computation, computationOf, type Compute, flightOf, type JobCounts, type JobQueue } from "../queue.js";
import type { JobRecords } from "./records.js";

interface Flight {
  name: string;
  computation: Computation;
  urgency: number;
  waiting: Map<string, Job>;
  abandoned: AbortController;
  startedAt?: number;
}

/** Computations live in memory and are rebuilt from the unfinished jobs' records at start. */
export class EmbeddedQueue implements JobQueue {
  readonly endings = new EventEmitter().setMaxListeners(0);
  readonly #records: JobRecords;
  readonly #log: Logger;
  readonly #flights = new Map<string, Flight>();
  /** The flight of each unfinished job, by the job's path. */
  readonly #flightOfJob = new Map<string, Flight>();
  readonly #scheduler = new PQueue({ autoStart: false });
  /** Changes run one at a time, which makes each atomic. */
  readonly #changes = new PQueue({ concurrency: 1 });
  #compute!: Compute;

  constructor(records: JobRecords, resumed: Job[], log: Logger) {
    this.#records = records;
    this.#log = log;
    for (const job of resumed) this.#board(job);
  }

  add(job: Job): Promise<void> {
    return this.#changes.add(async () => {
      await this.#records.insert(job);
      if (!isFinished(job)) this.#board(job);
    });
  }

  async get(ref: JobRef): Promise<Job | undefined> {
    const path = jobPath(ref);
    return this.#live(path) ?? this.#records.get(path);
  }

  async list(project: string, limit: number, before?: string): Promise<Job[]> {
    return (await this.#records.list(project, limit, before)).map((job) => this.#live(jobPath(job)) ?? job);
  }

  cancel(ref: JobRef): Promise<boolean> {
    const path = jobPath(ref);
    return this.#changes.add(async () => {
      if (!this.#flightOfJob.has(path)) return false;
      await this.#end([path], { state: "cancelled" });
      return true;
    });
  }

  remove(ref: JobRef): Promise<void> {
    const path = jobPath(ref);
    return this.#changes.add(async () => {
      if (!this.#flightOfJob.has(path)) await this.#records.delete([path]);
    });
  }

  async cachedResult(key: string): Promise<Result | undefined> {
    return this.#records.cachedResult(key);
  }

  async counts(): Promise<JobCounts> {
    return { stored: this.#records.count, unfinished: this.#flightOfJob.size };
  }

  async unfinished(): Promise<Job[]> {
    return [...this.#flightOfJob.keys()].flatMap((path) => this.#live(path) ?? []);
  }

  async sweep(before: number): Promise<void> {
    const expired = await this.#records.finishedBefore(before);
    await this.#changes.add(() => this.#records.delete(expired));
    await this.#records.sweepResults(before);
  }

  work(compute: Compute, concurrency: number): void {
    this.#compute = compute;
    this.#scheduler.concurrency = concurrency;
    this.#scheduler.start();
  }

  async close(): Promise<void> {
    this.#scheduler.pause();
    await this.#scheduler.onPendingZero();
    await this.#changes.onIdle();
    await this.#records.close();
  }

  /** An unfinished job as it is now. Its record always says `queued`, which is true again after a restart. */
  #live(path: string): Job | undefined {
    const flight = this.#flightOfJob.get(path);
    const job = flight?.waiting.get(path);
    if (!job || flight?.startedAt === undefined) return job;
    return { ...job, state: "running", startedAt: Math.max(flight.startedAt, job.createdAt) };
  }

  #board(job: Job): void {
    const urgency = -priorities.indexOf(job.priority);
    const flight = this.#flights.get(flightOf(job)) ?? this.#schedule(job, urgency);
    flight.waiting.set(jobPath(job), job);
    this.#flightOfJob.set(jobPath(job), flight);
    if (urgency > flight.urgency && flight.startedAt === undefined) {
      flight.urgency = urgency;
      this.#scheduler.setPriority(flight.computation.id, urgency);
    }
  }

  #schedule(job: Job, urgency: number): Flight {
    const [name, computation, abandoned] = [flightOf(job), computationOf(job), new AbortController()];
    const flight: Flight = { name, computation, urgency, waiting: new Map(), abandoned };
    this.#flights.set(name, flight);
    this.#scheduler
      .add(() => this.#fly(flight), { id: job.id, priority: urgency, signal: abandoned.signal })
      .catch((err: unknown) => {
        if (!abandoned.signal.aborted) this.#log.error({ err, job: job.id }, "Could not record a job's outcome");
      });
    return flight;
  }

  async #fly(flight: Flight): Promise<void> {
    flight.startedAt = Date.now();
    const outcome = await this.#compute(flight.computation, flight.abandoned.signal).catch(
      (error: unknown): Outcome => ({ state: "failed", error: failureOf(error) }),
    );
    await this.#changes.add(() => this.#end([...flight.waiting.keys()], outcome));
  }

  async #end(paths: string[], ending: Outcome | { state: "cancelled" }): Promise<void> {
    const finishedAt = Date.now();
    const jobs = paths.flatMap((path) => this.#live(path) ?? []);
    await this.#records.update(jobs.map((job) => ({ ...job, ...ending, finishedAt })));
    for (const path of paths) {
      const flight = this.#flightOfJob.get(path);
      this.#flightOfJob.delete(path);
      flight?.waiting.delete(path);
      if (flight?.waiting.size === 0) {
        this.#flights.delete(flight.name);
        if (ending.state === "cancelled") flight.abandoned.abort();
      }
      this.endings.emit(path);
    }
  }
}
