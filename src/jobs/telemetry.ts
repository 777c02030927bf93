import { increase } from "./counters.js";
import { bucketsAt, type HistoryStore, type PassSavings, type PeriodCounters } from "./history.js";
import { isFinished, type Job, type Outcome } from "./job.js";
import { Metrics } from "./metrics.js";
import type { Computation, JobQueue } from "./queue.js";

const flushMs = 1000;

/**
 * Counts what this process does, for Prometheus and for the stored history. History is written once a second and not
 * with each job, so a process that is killed loses that second's counts.
 */
export class Telemetry {
  readonly metrics = new Metrics();
  readonly #history: HistoryStore;
  readonly #queue: JobQueue;
  readonly #pending = new Map<string, PeriodCounters>();
  readonly #timer = setInterval(() => void this.flush(), flushMs).unref();
  #flushing?: Promise<void>;

  constructor(history: HistoryStore, queue: JobQueue) {
    this.#history = history;
    this.#queue = queue;
  }

  accepted(job: Job): void {
    if (job.task.kind === "diff") return;
    this.metrics.submitted.inc({ kind: job.task.kind });
    this.#count(job.project, { submitted: 1 });
    if (isFinished(job)) this.ended(job, job, 1);
  }

  started({ createdAt }: Computation): void {
    this.metrics.queueWait.observe(Math.max(Date.now() - createdAt, 0) / 1000);
  }

  computed({ project, task }: Computation, outcome: Outcome, ms: number, passes: Record<string, PassSavings>): void {
    this.metrics.jobTime.observe({ kind: task.kind }, ms / 1000);
    if (task.kind !== "optimize" || outcome.state === "failed" || outcome.cached || !outcome.result.summary) return;
    const { input, output } = outcome.result.summary;
    const saved: PeriodCounters = {
      bytesSaved: input.bytes - output.bytes,
      instructionsSaved: input.instructions - output.instructions,
    };
    for (const [pass, { rewrites, instructionsSaved }] of Object.entries(passes)) {
      this.metrics.rewrites.inc({ pass }, rewrites);
      saved[`rewrites:${pass}`] = rewrites;
      saved[`instructionsSaved:${pass}`] = instructionsSaved;
    }
    this.#count(project, saved);
  }

  ended(
    { project, task }: Computation,
    { cached, error }: Pick<Job, "state" | "cached" | "error">,
    jobs: number,
  ): void {
    if (task.kind === "diff" || jobs === 0) return;
    if (error) this.metrics.failures.inc({ code: error.code }, jobs);
    if (cached) this.metrics.cacheHits.inc(jobs);
    this.#count(project, error ? { failed: jobs } : { succeeded: jobs, cacheHits: cached ? jobs : 0 });
  }

  /** Writes what is pending. While the store is away or full, counts wait for the next try. */
  flush(): Promise<void> {
    return (this.#flushing ??= this.#write()
      .catch(() => undefined)
      .finally(() => (this.#flushing = undefined)));
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.flush();
  }

  #count(project: string, counters: PeriodCounters): void {
    this.#pending.set(project, increase(this.#pending.get(project) ?? {}, counters));
  }

  async #write(): Promise<void> {
    const depths = await this.#queue.depths();
    for (const project of new Set([...this.#pending.keys(), ...depths.keys()])) {
      const counters = this.#pending.get(project) ?? {};
      this.#pending.delete(project);
      await this.#history
        .add(bucketsAt(project, Date.now()), counters, depths.get(project) ?? 0)
        .catch(() => this.#count(project, counters));
    }
  }
}
