import type { EventEmitter } from "node:events";
import type { Job, JobRef, Outcome, Result } from "./job.js";

/** One piece of work, and what it takes from the job that began it. Any number of jobs may wait for it. */
export type Computation = Pick<Job, "id" | "task" | "cache">;

/** Does the work. `signal` aborts when the last job that waited for it is cancelled. */
export type Compute = (computation: Computation, signal: AbortSignal) => Promise<Outcome>;

export interface JobCounts {
  stored: number;
  unfinished: number;
}

/** Job records, the computations that they wait for, and the cache of results. Each change is atomic. */
export interface JobQueue {
  /** Emits a job's path when it finishes. Across processes this is a hint that may be lost. */
  readonly endings: EventEmitter;

  /**
   * Stores a job. A queued one joins the computation in flight for its key, raising that one's priority to its own,
   * or else begins one. One that has already succeeded renews its result in the cache.
   */
  add(job: Job): Promise<void>;
  get(ref: JobRef): Promise<Job | undefined>;
  /** A project's jobs, newest first, from just below the id `before`. */
  list(project: string, limit: number, before?: string): Promise<Job[]>;
  /** Detaches an unfinished job, and stops its computation if no other waits. Tells whether it did. */
  cancel(ref: JobRef): Promise<boolean>;
  /** Forgets a job, if it has finished. */
  remove(ref: JobRef): Promise<void>;

  cachedResult(key: string): Promise<Result | undefined>;
  counts(): Promise<JobCounts>;
  unfinished(): Promise<Job[]>;
  /** Forgets the jobs that finished, and the results last used, before the given time. */
  sweep(before: number): Promise<void>;

  /** Starts taking computations in this process, the most urgent first. */
  work(compute: Compute, concurrency: number): void;
  /** Takes no more computations, and waits for those that are running here. */
  close(): Promise<void>;
}

export function computationOf({ id, task, cache }: Job): Computation {
  return { id, task, cache };
}

/** Jobs with the same name here share a computation while it is in flight. */
export function flightOf(job: Job): string {
  return job.cache ? job.key : job.id;
}
