import type { Backend } from "./backend.js";
import { ServiceError } from "./errors.js";

export interface AdmissionLimits {
  maxQueued: number;
  maxJobs: number;
  storeMb: number;
}

const storeAdvice = "Room is made as jobs expire (SHADEROPT_RETENTION_SECONDS).";

/** Refuses work that the queue or the store has no room for, before any of it is stored. */
export class Admission {
  readonly #backend: Backend;
  readonly #limits: AdmissionLimits;
  /** What this process has let in and the backend may not count yet. Without it a burst would pass as one. */
  readonly #entering = { stored: 0, unfinished: 0, bytes: 0 };

  constructor(backend: Backend, limits: AdmissionLimits) {
    this.#backend = backend;
    this.#limits = limits;
  }

  /** Calls `store` if there is room for one more job that brings `bytes`, and for one more in the queue if it `queues`. */
  async admit(queues: boolean, bytes: number, store: () => Promise<void>): Promise<void> {
    const { maxQueued, maxJobs, storeMb } = this.#limits;
    const entering = this.#enter(1, queues, bytes);
    try {
      const [counts, size] = await Promise.all([this.#backend.queue.counts(), queues ? this.#backend.blobs.size() : 0]);
      if (queues && counts.unfinished + entering.unfinished > maxQueued) {
        const detail = `The queue is at its limit of ${maxQueued} unfinished jobs (SHADEROPT_MAX_QUEUED). Try again shortly.`;
        throw new ServiceError({ code: "queue-full", detail });
      }
      if (counts.stored + entering.stored > maxJobs) {
        const detail = `The store is at its limit of ${maxJobs} jobs (SHADEROPT_MAX_JOBS). ${storeAdvice}`;
        throw new ServiceError({ code: "store-full", detail });
      }
      if (queues && size + entering.bytes > storeMb * 2 ** 20) {
        const detail = `The store is at its limit of ${storeMb} MiB (SHADEROPT_STORE_MB). ${storeAdvice}`;
        throw new ServiceError({ code: "store-full", detail });
      }
      await store();
    } finally {
      this.#enter(-1, queues, bytes);
    }
  }

  #enter(jobs: number, queues: boolean, bytes: number): { stored: number; unfinished: number; bytes: number } {
    this.#entering.stored += jobs;
    if (queues) {
      this.#entering.unfinished += jobs;
      this.#entering.bytes += jobs * bytes;
    }
    return { ...this.#entering };
  }
}
