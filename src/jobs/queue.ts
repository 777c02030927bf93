import type { EventEmitter } from "node:events";
import type { Batch, BatchProgress } from "./batch.js";
import type { Job, JobRef, Outcome, Result } from "./job.js";

/** One piece of work, and what it takes from the job that began it. Any number of jobs may wait for it. */
export type Computation = Pick<Job, "id" | "project" | "task" | "cache" | "createdAt" | "requestId" | "batch">;

/**
 * Does the work. `signal` aborts when the last job that waited for it is cancelled. Computations that are started
 * together with one `convoy` take up one slot between them, and so one engine process.
 */
export type Compute = (computation: Computation, signal: AbortSignal, convoy?: object) => Promise<Outcome>;

/** Is told how many jobs an outcome ended, once that is stored. */
export type Landed = (computation: Computation, outcome: Outcome, jobs: number) => void;

export interface JobCounts {
  stored: number;
  unfinished: number;
}

/** Job records, the computations that they wait for, and the cache of results. Each change is atomic. */
export interface JobQueue {
  /** Emits the path of a job or a batch when it finishes. Across processes this is a hint that may be lost. */
  readonly endings: EventEmitter;

  /**
   * Stores a job. A queued one joins the computation in flight for its key, raising that one's priority to its own,
   * or else begins one. One that has already succeeded renews its result in the cache.
   */
  add(job: Job): Promise<void>;
  /** The jobs that exist, of those asked for, in the same order. */
  get(refs: JobRef[]): Promise<Job[]>;
  /** A project's jobs, newest first, from just below the id `before`. */
  list(project: string, limit: number, before?: string): Promise<Job[]>;
  /** Detaches the jobs that are unfinished, and stops each computation that no other waits for. Returns how many. */
  cancel(refs: JobRef[]): Promise<number>;
  /** Forgets a job, if it has finished. */
  remove(ref: JobRef): Promise<void>;

  /** Stores a batch and its items, each as `add` does: all of them or none. */
  addBatch(batch: Batch, items: Job[]): Promise<void>;
  getBatch(ref: JobRef): Promise<BatchProgress | undefined>;
  listBatches(project: string, limit: number, before?: string): Promise<BatchProgress[]>;
  /** Forgets a batch and its items, if it has finished. */
  removeBatch(ref: JobRef): Promise<void>;
  /** When the oldest stored batch of any project was created. */
  oldestBatch(): Promise<number | undefined>;

  cachedResult(key: string): Promise<Result | undefined>;
  /** Throws unless jobs can be stored. */
  check(): Promise<void>;
  counts(): Promise<JobCounts>;
  /** How many unfinished jobs each project has, if it has any. */
  depths(): Promise<Map<string, number>>;
  unfinished(): Promise<Job[]>;
  /** Forgets the jobs and batches that finished, and the results last used, before the given time. */
  sweep(before: number): Promise<void>;

  /** Starts taking computations in this process, the most urgent first. */
  work(compute: Compute, concurrency: number, landed?: Landed): void;
  /** Takes no more computations, and waits for those that are running here. */
  close(): Promise<void>;
}

export function computationOf({ id, project, task, cache, createdAt, requestId, batch }: Job): Computation {
  return { id, project, task, cache, createdAt, requestId, batch };
}

/** Jobs with the same name here share a computation while it is in flight. */
export function flightOf(job: Job): string {
  return job.cache ? job.key : job.id;
}

/** The name of the convoy that a job travels in, if any. It begins with `convoyPrefix`. */
export function convoyOf({ project, batch, convoy }: Job): string | undefined {
  return convoy === undefined ? undefined : `${convoyPrefix(project)}${batch}.${convoy}`;
}

export function convoyPrefix(project: string): string {
  return `${project}.`;
}
