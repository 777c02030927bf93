import { ServiceError } from "./errors.js";

/** One request's share of a `MemoryBudget`. */
export interface Lease {
  take(bytes: number): void;
  /** Gives back what was taken, but for `kept` bytes. */
  release(kept?: number): void;
}

/** Bounds the bytes that requests hold in this process at once, by refusing those that would take it over. */
export class MemoryBudget {
  #used = 0;

  constructor(private readonly megabytes: number) {}

  lease(): Lease {
    let held = 0;
    return {
      take: (bytes) => {
        // A request that is alone always fits, or it could never be served.
        if (this.#used > held && this.#used + bytes > this.megabytes * 2 ** 20) {
          const detail = `Other requests fill the ${this.megabytes} MiB kept for transfers (SHADEROPT_UPLOAD_MB). Try again shortly.`;
          throw new ServiceError({ code: "busy", detail });
        }
        held += bytes;
        this.#used += bytes;
      },
      release: (kept = 0) => {
        this.#used -= held - kept;
        held = kept;
      },
    };
  }
}
