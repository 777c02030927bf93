import type { ResolvedOptions } from "../engine/options.js";
import type { Failure } from "./errors.js";

export const jobStates = ["queued", "running", "succeeded", "failed", "cancelled"] as const;
export type JobState = (typeof jobStates)[number];

/** Most urgent first. */
export const priorities = ["interactive", "background"] as const;
export type Priority = (typeof priorities)[number];

/** What to compute. Outside the pool, inputs are blob hashes; inside it, they are the bytes. */
export type Task<Input = string> =
  { kind: "optimize"; inputs: Input[]; options: ResolvedOptions } | { kind: "diff"; inputs: Input[] };

export type OutputName = "module" | "report" | "diff";
export type Outputs<Output = string> = Partial<Record<OutputName, Output>>;

export interface Result {
  /** The result key under the engine build that did the work, which need not be the build that took the job. */
  key: string;
  outputs: Outputs;
}

export type Outcome = { state: "succeeded"; result: Result; cached: boolean } | { state: "failed"; error: Failure };

/** Jobs are only ever addressed within a project, so that no lookup can forget to check it. */
export interface JobRef {
  project: string;
  /** A version 7 UUID: ids sort by age. */
  id: string;
}

/** One caller's request, as it is stored. Times are milliseconds since the epoch. */
export interface Job extends JobRef {
  version: 1;
  task: Task;
  /** The result key under the engine build that took the job. */
  key: string;
  /** False when the job neither takes a cached result nor shares a computation. */
  cache: boolean;
  priority: Priority;
  state: JobState;
  createdAt: number;
  startedAt?: number;
  finishedAt?: number;
  result?: Result;
  cached?: boolean;
  error?: Failure;
}

export function isFinished(job: Job): boolean {
  return job.state !== "queued" && job.state !== "running";
}

/** The name under which a job is stored and announced. */
export function jobPath({ project, id }: JobRef): string {
  return `${project}/${id}`;
}

/** Exclusive bounds on the paths of a project's jobs that are older than the job `before`. */
export function pathRange(project: string, before = "~"): { gt: string; lt: string } {
  return { gt: jobPath({ project, id: "" }), lt: jobPath({ project, id: before }) };
}
