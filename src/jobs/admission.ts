import type { Backend } from "./backend.js";
import { ServiceError } from "./errors.js";

export interface AdmissionLimits {
  maxQueued: number;
  maxJobs: number;
  storeMb: number;
  retentionSeconds: number;
}

/** What a submission would add. A limit applies only to those that add to it. */
export interface Demand {
  stored: number;
  unfinished: number;
  bytes: number;
}

const storeAdvice = "Room is made as jobs expire (SHADEROPT_RETENTION_SECONDS).";

/** Refuses work that the queue or the store has no room for, before it is stored. */
export class Admission {
  readonly #backend: Backend;
  readonly #limits: AdmissionLimits;
  /** What this process has let in and the backend may not count yet. Without it a burst would pass as one. */
  readonly #entering: Demand = { stored: 0, unfinished: 0, bytes: 0 };

  constructor(backend: Backend, limits: AdmissionLimits) {
    this.#backend = backend;
    this.#limits = limits;
  }

  /** Calls `store` if there is room for `demand`. */
  async admit(demand: Demand, store: () => Promise<unknown>): Promise<void> {
    const { maxQueued, maxJobs, storeMb } = this.#limits;
    const { queue, blobs } = this.#backend;
    if (demand.unfinished > maxQueued || demand.stored > maxJobs) {
      const limits = `${maxQueued} unfinished (SHADEROPT_MAX_QUEUED) and ${maxJobs} stored (SHADEROPT_MAX_JOBS)`;
      const detail = `The batch has more jobs than this service ever holds: ${limits}. Split it.`;
      throw new ServiceError({ code: "limit-exceeded", detail });
    }
    const entering = this.#enter(demand, 1);
    try {
      const [counts, size] = await Promise.all([queue.counts(), demand.bytes && blobs.size()]);
      if (demand.unfinished && counts.unfinished + entering.unfinished > maxQueued) {
        const detail = `The queue is at its limit of ${maxQueued} unfinished jobs (SHADEROPT_MAX_QUEUED). Try again shortly.`;
        throw new ServiceError({ code: "queue-full", detail });
      }
      if (demand.stored && counts.stored + entering.stored > maxJobs) {
        const detail = `The store is at its limit of ${maxJobs} jobs (SHADEROPT_MAX_JOBS). ${storeAdvice}`;
        throw new ServiceError({ code: "store-full", detail });
      }
      if (demand.bytes && size + entering.bytes > storeMb * 2 ** 20) {
        const detail = `The store is at its limit of ${storeMb} MiB (SHADEROPT_STORE_MB). ${storeAdvice}`;
        throw new ServiceError({ code: "store-full", detail });
      }
      await store();
    } finally {
      this.#enter(demand, -1);
    }
  }

  #enter({ stored, unfinished, bytes }: Demand, sign: number): Demand {
    this.#entering.stored += sign * stored;
    this.#entering.unfinished += sign * unfinished;
    this.#entering.bytes += sign * bytes;
    return { ...this.#entering };
  }
}
