import type { Logger } from "pino";
import type { Backend } from "./backend.js";
import { readBlob } from "./blob-store.js";
import { cachedOutcome } from "./cache.js";
import { engineBuild, resultKey } from "./engine-build.js";
import { failureOf } from "./errors.js";
import type { Outcome, Outputs } from "./job.js";
import { EnginePool, type PoolSettings } from "./pool/pool.js";
import type { Computation } from "./queue.js";

/** Takes computations from a backend and runs them in a pool. Close the backend first, so that it drains. */
export class JobWorker {
  readonly #backend: Backend;
  readonly #log: Logger;
  readonly #pool: EnginePool;
  readonly #build = engineBuild();

  constructor(backend: Backend, settings: PoolSettings, log: Logger) {
    this.#backend = backend;
    this.#log = log;
    this.#pool = new EnginePool(settings, log);
    backend.queue.work((computation, signal) => this.#settle(computation, signal), settings.workers);
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  async #settle(computation: Computation, signal: AbortSignal): Promise<Outcome> {
    try {
      return await this.#compute(computation, signal);
    } catch (err) {
      const error = failureOf(err);
      // Losing the store says nothing about the job, which the queue will hand out again.
      if (error.code === "unavailable") throw err;
      const ourFault = error.code === "internal" || error.code === "optimizer-failed";
      if (ourFault && !signal.aborted) this.#log.error({ err, job: computation.id }, "A job failed");
      return { state: "failed", error };
    }
  }

  async #compute({ task, cache }: Computation, signal: AbortSignal): Promise<Outcome> {
    const { blobs } = this.#backend;
    // An identical job may have finished between this one's cache miss and its place in the queue.
    const cached = cache && (await cachedOutcome(this.#backend, resultKey(task, this.#build), task));
    if (cached) return cached;

    const inputs = await Promise.all(task.inputs.map((hash) => readBlob(blobs, hash)));
    const product = await this.#pool.run({ ...task, inputs }, signal);
    const stored = Object.entries(product.outputs).map(async ([name, bytes]) => [name, await blobs.put(bytes)]);
    // The inputs are kept as long as the outputs, for the diff.
    const [outputs] = await Promise.all([Promise.all(stored), blobs.touch(task.inputs)]);
    const result = { key: resultKey(task, product.build), outputs: Object.fromEntries(outputs) as Outputs };
    return { state: "succeeded", result, cached: false };
  }
}
