import { setTimeout as sleep } from "node:timers/promises";
import { type Job as BullJob, Worker } from "bullmq";
import type { Logger } from "pino";
import type { Outcome } from "../job.js";
import type { Computation, Compute, Landed } from "../queue.js";
import { type Cargo, computationsIn, queueName } from "./cargo.js";
import { prefix, retryStrategy } from "./connection.js";
import { cacheEntry, endingArguments } from "./records.js";
import type { QueueScripts } from "./scripts.js";

const retryMs = 1000;

/** How many workers may die holding one computation before it is blamed. */
const maxStalls = 3;
const stalledOut: Outcome = {
  state: "failed",
  error: { code: "internal", detail: `More than ${maxStalls} workers died while running this job.` },
};

export interface Work {
  compute: Compute;
  concurrency: number;
  landed?: Landed;
}

/** A worker's side of the queue: takes computations from BullMQ, and records their outcomes. */
export class Consumer {
  readonly bull: Worker<Cargo>;
  readonly #running = new Map<AbortController, string>();

  constructor(
    url: string,
    private readonly scripts: QueueScripts,
    private readonly work: Work,
    private readonly log: Logger,
  ) {
    this.bull = new Worker<Cargo>(queueName, (carrier) => this.#process(carrier), {
      connection: { url, maxRetriesPerRequest: null, retryStrategy },
      prefix,
      concurrency: work.concurrency,
      // A dead worker's computation is taken over in about 7 s, where the defaults take a minute.
      lockDuration: 5000,
      stalledInterval: 2000,
      // BullMQ would fail a computation without telling its jobs, so #process counts stalls instead.
      maxStalledCount: Number.MAX_SAFE_INTEGER,
      runRetryDelay: 1000,
    });
    this.bull.on("error", ({ message }) => log.debug({ reason: message }, "BullMQ worker error"));
  }

  abandon(id: string): void {
    for (const [run, computation] of this.#running) if (computation === id) run.abort();
  }

  async #process({ id: carrier, data, stalledCounter }: BullJob<Cargo>): Promise<void> {
    const { compute } = this.work;
    if (stalledCounter === 0) return this.#runTogether(carrier!, computationsIn(data), compute);
    // Once a worker has died they go in turn, so that any later death is on the first that is left.
    let blame = stalledCounter > maxStalls;
    for (const computation of computationsIn(data)) {
      await this.#runTogether(carrier!, [computation], async (...request) => {
        if (!blame) return compute(...request);
        blame = false;
        return stalledOut;
      });
    }
  }

  async #runTogether(carrier: string, computations: Computation[], compute: Compute): Promise<void> {
    const convoy = computations.length > 1 ? computations : undefined;
    const ids = computations.map(({ id }) => id);
    const started = this.scripts.start(carrier, Date.now(), ids);
    const runs = computations.map((computation) =>
      this.#run(computation, started, (signal) => compute(computation, signal, convoy)),
    );
    const failed = (await Promise.allSettled(runs)).findIndex(({ status }) => status === "rejected");
    if (failed >= 0) await runs[failed].catch((err: unknown) => this.#putBack(computations[failed], err));
  }

  async #run(
    computation: Computation,
    started: Promise<string[]>,
    compute: (signal: AbortSignal) => Promise<Outcome>,
  ): Promise<void> {
    const { id } = computation;
    // Before the reply, which a cancellation may overtake.
    const abandoned = new AbortController();
    this.#running.set(abandoned, id);
    try {
      if (!(await started).includes(id)) return;
      const outcome = await compute(abandoned.signal);
      const now = Date.now();
      const result = outcome.state === "succeeded" ? outcome.result : undefined;
      const jobs = await this.scripts.finish(id, ...endingArguments(outcome, now), ...cacheEntry(result), now);
      this.work.landed?.(computation, outcome, jobs);
    } finally {
      this.#running.delete(abandoned);
    }
  }

  /** The fault is the store's, so the pause keeps a worker from racing through the whole queue. */
  async #putBack({ id, requestId }: Computation, err: unknown): Promise<never> {
    this.log.warn({ err, reqId: requestId, job: id }, "The job will be tried again");
    await sleep(retryMs);
    throw err;
  }
}
