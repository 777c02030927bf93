import type { Format } from "../engine/index.js";
import type { ResolvedOptions } from "../engine/options.js";
import type { Failure } from "./errors.js";

export const jobStates = ["queued", "running", "succeeded", "failed", "cancelled"] as const;
export type JobState = (typeof jobStates)[number];

/** Most urgent first. */
export const priorities = ["interactive", "background", "batch"] as const;
export type Priority = (typeof priorities)[number];

/** What a caller can ask for. */
export const jobKinds = ["optimize", "analyze"] as const;
export type JobKind = (typeof jobKinds)[number];

/** What to compute. Outside the pool, inputs are blob hashes; inside it, they are the bytes. */
export type Task<Input = string> =
  { kind: JobKind; inputs: Input[]; options: ResolvedOptions } | { kind: "diff"; inputs: Input[]; context?: "all" };

export type OutputName = "module" | "report" | "diff";
export type Outputs<Output = string> = Partial<Record<OutputName, Output>>;

export interface Size {
  bytes: number;
  instructions: number;
}

/** What lists and totals show of a report, so that they need not read it. */
export interface Summary {
  format: Format;
  input: Size;
  /** For an analysis, what optimizing would give. */
  output: Size;
  rewrites: number;
  /** Why the module was returned as it came. */
  unchanged?: string;
}

export interface Result {
  /** The result key under the engine build that did the work, which need not be the build that took the job. */
  key: string;
  outputs: Outputs;
  summary?: Summary;
}

export type Outcome = { state: "succeeded"; result: Result; cached: boolean } | { state: "failed"; error: Failure };

export type Ending = Outcome | { state: "cancelled" };

/** Jobs are only ever addressed within a project, so that no lookup can forget to check it. */
export interface JobRef {
  project: string;
  /** A version 7 UUID: ids sort by age. */
  id: string;
}

/** What a caller says of a job or a batch, to find it by. */
export interface Tags {
  name?: string;
  labels?: Record<string, string>;
}

/** One caller's request, as it is stored. Times are milliseconds since the epoch. */
export interface Job extends JobRef, Tags {
  version: 1;
  task: Task;
  /** The result key under the engine build that took the job. */
  key: string;
  /** False when the job neither takes a cached result nor shares a computation. */
  cache: boolean;
  priority: Priority;
  /** The id of the batch that it is an item of. */
  batch?: string;
  /** Small items with the same number here, in one batch, are computed together. */
  convoy?: number;
  /** The request that made it, for the logs. */
  requestId?: string;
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

/** The name under which a job or a batch is stored and announced. */
export function jobPath({ project, id }: JobRef): string {
  return `${project}/${id}`;
}

/** Exclusive bounds on the paths of a project's jobs that are older than the job `before`. */
export function pathRange(project: string, before = "~"): { gt: string; lt: string } {
  return { gt: jobPath({ project, id: "" }), lt: jobPath({ project, id: before }) };
}
