import { v7 as uuid } from "uuid";
import { detectFormat } from "../engine/index.js";
import type { ResolvedOptions } from "../engine/options.js";
import { Admission, type AdmissionLimits } from "./admission.js";
import type { Backend } from "./backend.js";
import { readBlob, sha256 } from "./blob-store.js";
import { cachedOutcome } from "./cache.js";
import { engineBuild, resultKey } from "./engine-build.js";
import { ServiceError } from "./errors.js";
import {
  isFinished,
  type Job,
  jobPath,
  type JobRef,
  type JobState,
  type OutputName,
  type Outputs,
  type Task,
} from "./job.js";

export type Submission = Pick<Job, "project" | "priority" | "cache">;

export interface ListQuery {
  state?: JobState;
  limit: number;
  cursor?: string;
}

export interface JobPage {
  jobs: Job[];
  next?: string;
}

/** How often a waiter reads its job anyway, since the news that it ended can be lost. */
const pollMs = 1000;
/** How many records one request for a filtered list reads, at most. */
const maxScanned = 10_000;
const scanBatch = 500;

/** What a job produced, or else the reason why it has produced nothing. */
function outputsOf(job: Job): Outputs {
  if (job.result) return job.result.outputs;
  if (job.error) throw new ServiceError(job.error);
  throw new ServiceError(
    job.state === "cancelled"
      ? { code: "job-cancelled", detail: "The job was cancelled. Submit the module again." }
      : { code: "job-unfinished", detail: `The job is still ${job.state}. Wait for it with ?wait=SECONDS on its URL.` },
  );
}

/** What callers do with jobs, the same over either backend. */
export class JobService {
  readonly #backend: Backend;
  readonly #admission: Admission;
  readonly #build = engineBuild();

  constructor(backend: Backend, limits: AdmissionLimits) {
    this.#backend = backend;
    this.#admission = new Admission(backend, limits);
  }

  async optimize(module: Uint8Array, options: ResolvedOptions, submission: Submission): Promise<Job> {
    detectFormat(module);
    return this.#submit({ kind: "optimize", inputs: [sha256(module)], options }, submission, module);
  }

  async get(ref: JobRef): Promise<Job> {
    const job = await this.#backend.queue.get(ref);
    if (job) return job;
    throw new ServiceError({ code: "not-found", detail: "There is no such job. It may have expired or been deleted." });
  }

  /** The job once it has finished, or as it stands after `seconds` or when `signal` aborts. */
  async wait(ref: JobRef, seconds: number, signal: AbortSignal): Promise<Job> {
    const { endings } = this.#backend.queue;
    const deadline = performance.now() + seconds * 1000;
    for (;;) {
      const remaining = deadline - performance.now();
      // Listening starts before the read, so that an ending between the two is not missed.
      let wake!: () => void;
      const woken = new Promise<void>((resolve) => (wake = resolve));
      const timer = setTimeout(wake, Math.max(Math.min(remaining, pollMs), 0));
      endings.once(jobPath(ref), wake);
      signal.addEventListener("abort", wake);
      try {
        const job = await this.get(ref);
        if (isFinished(job) || remaining <= 0 || signal.aborted) return job;
        await woken;
      } finally {
        clearTimeout(timer);
        endings.off(jobPath(ref), wake);
        signal.removeEventListener("abort", wake);
      }
    }
  }

  async output(job: Job, name: OutputName): Promise<Buffer> {
    return readBlob(this.#backend.blobs, outputsOf(job)[name]);
  }

  /** The diff of a job's input and output. It is a job of its own, unlisted, so it is queued, shared and cached alike. */
  async diff(job: Job, seconds: number, signal: AbortSignal): Promise<Buffer> {
    const task: Task = { kind: "diff", inputs: [...job.task.inputs, outputsOf(job).module as string] };
    const submitted = await this.#submit(task, { project: job.project, priority: "interactive", cache: true });
    const diff = await this.wait(submitted, seconds, signal);
    if (isFinished(diff)) {
      await this.#backend.queue.remove(diff);
      return this.output(diff, "diff");
    }
    if (signal.aborted) await this.cancel(diff);
    const detail = `The diff was not ready within ${seconds} s (SHADEROPT_WAIT_SECONDS). Ask for it again.`;
    throw new ServiceError({ code: "wait-exceeded", detail });
  }

  /** Newest first. A page may be short, even empty: the list ends only where `next` is absent. */
  async list(project: string, { state, limit, cursor }: ListQuery): Promise<JobPage> {
    const jobs: Job[] = [];
    const batchSize = state ? scanBatch : limit + 1;
    for (let scanned = 0; scanned < maxScanned; scanned += batchSize) {
      const batch = await this.#backend.queue.list(project, batchSize, cursor);
      for (const job of batch) {
        if (job.task.kind !== "diff" && (!state || job.state === state)) {
          if (jobs.length === limit) return { jobs, next: cursor };
          jobs.push(job);
        }
        cursor = job.id;
      }
      if (batch.length < batchSize) return { jobs };
    }
    return { jobs, next: cursor };
  }

  /** Tells whether the job was unfinished, and so is now cancelled. */
  cancel(ref: JobRef): Promise<boolean> {
    return this.#backend.queue.cancel(ref);
  }

  remove(ref: JobRef): Promise<void> {
    return this.#backend.queue.remove(ref);
  }

  /** Throws unless the backend answers. */
  async check(): Promise<void> {
    await this.#backend.queue.counts();
  }

  async #submit(task: Task, submission: Submission, upload?: Uint8Array): Promise<Job> {
    const key = resultKey(task, this.#build);
    const cached = submission.cache && (await cachedOutcome(this.#backend, key, task));
    const createdAt = Date.now();
    const queued: Job = { version: 1, id: uuid(), ...submission, task, key, state: "queued", createdAt };
    const job = cached ? { ...queued, ...cached, finishedAt: createdAt } : queued;
    await this.#admission.admit(!cached, upload?.length ?? 0, async () => {
      if (upload && !cached) await this.#backend.blobs.put(upload);
      await this.#backend.queue.add(job);
    });
    return job;
  }
}
