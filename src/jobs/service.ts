import { v7 as uuid } from "uuid";
import { detectFormat } from "../engine/index.js";
import type { ResolvedOptions } from "../engine/options.js";
import type { AdmissionLimits } from "./admission.js";
import type { Backend } from "./backend.js";
import { BatchService } from "./batch-service.js";
import { readBlob, sha256 } from "./blob-store.js";
import { ServiceError } from "./errors.js";
import { type History, readHistory } from "./history.js";
import { Intake, type Submission } from "./intake.js";
import {
  isFinished,
  type Job,
  type JobKind,
  jobPath,
  type JobRef,
  type JobState,
  type OutputName,
  type Task,
} from "./job.js";
import { MemoryBudget } from "./memory-budget.js";
import type { Metrics } from "./metrics.js";
import { type Page, type PageQuery, readPage } from "./paging.js";
import { type Patience, waitFor } from "./waiting.js";

export interface JobQuery extends PageQuery {
  state?: JobState;
  kind?: JobKind;
}

/** The hash of something that a job produced. Throws the reason why there is none. */
function outputOf({ result, error, state }: Job, name: OutputName): string {
  const hash = result?.outputs[name];
  if (hash) return hash;
  if (error) throw new ServiceError(error);
  if (result) throw new ServiceError({ code: "not-found", detail: "An analysis has a report, and no module or diff." });
  throw new ServiceError(
    state === "cancelled"
      ? { code: "job-cancelled", detail: "The job was cancelled. Submit the module again." }
      : { code: "job-unfinished", detail: `The job is still ${state}. Wait for it with ?wait=SECONDS on its URL.` },
  );
}

/** What callers do with jobs, the same over either backend. */
export class JobService {
  readonly batches: BatchService;
  readonly metrics: Metrics;
  readonly memory: MemoryBudget;
  readonly #backend: Backend;
  readonly #intake: Intake;

  constructor(backend: Backend, limits: AdmissionLimits & { uploadMb: number }) {
    this.#backend = backend;
    this.#intake = new Intake(backend, limits);
    this.batches = new BatchService(backend, this.#intake);
    this.memory = new MemoryBudget(limits.uploadMb);
    this.metrics = backend.telemetry.metrics;
  }

  async submit(kind: JobKind, module: Uint8Array, options: ResolvedOptions, submission: Submission): Promise<Job> {
    detectFormat(module);
    return this.#submit({ kind, inputs: [sha256(module)], options }, submission, module);
  }

  async get(ref: JobRef): Promise<Job> {
    const [job] = await this.#backend.queue.get([ref]);
    if (job) return job;
    throw new ServiceError({ code: "not-found", detail: "There is no such job. It may have expired or been deleted." });
  }

  wait(ref: JobRef, patience: Patience): Promise<Job> {
    return waitFor(this.#backend.queue.endings, jobPath(ref), () => this.get(ref), patience);
  }

  async output(job: Job, name: OutputName): Promise<Buffer> {
    return readBlob(this.#backend.blobs, outputOf(job, name));
  }

  /** The diff of a job's input and output. It is a job of its own, unlisted, so it is queued, shared and cached alike. */
  async diff(job: Job, context: "all" | undefined, patience: Patience): Promise<Buffer> {
    const task: Task = { kind: "diff", inputs: [...job.task.inputs, outputOf(job, "module")], context };
    const submitted = await this.#submit(task, { project: job.project, priority: "interactive", cache: true });
    const diff = await this.wait(submitted, patience);
    if (isFinished(diff)) {
      await this.#backend.queue.remove(diff);
      return this.output(diff, "diff");
    }
    if (patience.signal.aborted) await this.cancel(diff);
    const detail = `The diff was not ready within ${patience.seconds} s (SHADEROPT_WAIT_SECONDS). Ask for it again.`;
    throw new ServiceError({ code: "wait-exceeded", detail });
  }

  list(project: string, { state, kind, ...query }: JobQuery): Promise<Page<Job>> {
    const wanted = (job: Job): boolean =>
      job.task.kind !== "diff" && job.state === (state ?? job.state) && job.task.kind === (kind ?? job.task.kind);
    return readPage((limit, before) => this.#backend.queue.list(project, limit, before), query, wanted);
  }

  /** Tells whether the job was unfinished, and so is now cancelled. */
  async cancel(ref: JobRef): Promise<boolean> {
    return (await this.#backend.queue.cancel([ref])) > 0;
  }

  async remove(job: Job): Promise<void> {
    if (!job.batch) return this.#backend.queue.remove(job);
    const detail = `The job is an item of a batch, and is deleted with it: /v1/batches/${job.batch}.`;
    throw new ServiceError({ code: "bad-request", detail });
  }

  async stats(project: string, hours: number): Promise<History & { unfinished: number }> {
    const { history, queue, telemetry } = this.#backend;
    await telemetry.flush();
    const [past, depths] = await Promise.all([readHistory(history, project, hours), queue.depths()]);
    return { unfinished: depths.get(project) ?? 0, ...past };
  }

  scrapeMetrics(): Promise<string> {
    return this.metrics.scrape(this.#backend);
  }

  /** Throws unless the backend answers, and has the memory or the disk to store a job. */
  check(): Promise<void> {
    return this.#backend.queue.check();
  }

  async #submit(task: Task, submission: Submission, upload?: Uint8Array): Promise<Job> {
    const { queue, blobs, telemetry } = this.#backend;
    const job = await this.#intake.draft(uuid(), task, submission);
    const bytes = job.cached ? undefined : upload;
    await this.#intake.admission.admit(
      { stored: 1, unfinished: job.cached ? 0 : 1, bytes: bytes?.length ?? 0 },
      async () => {
        if (bytes) await blobs.put(bytes);
        await queue.add(job);
      },
    );
    telemetry.accepted(job);
    return job;
  }
}
