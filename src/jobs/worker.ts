import type { Logger } from "pino";
import type { Backend } from "./backend.js";
import { readBlob } from "./blob-store.js";
import { cachedOutcome } from "./cache.js";
import { engineBuild, resultKey } from "./engine-build.js";
import { failureOf } from "./errors.js";
import type { Outcome, Outputs } from "./job.js";
import type { Product } from "./pool/child.js";
import { EnginePool, type PoolSettings } from "./pool/pool.js";
import type { Computation } from "./queue.js";

interface Settled {
  outcome: Outcome;
  passes?: Product["passes"];
  /** Without the time that it spent waiting for the rest of its convoy. */
  engineMs?: number;
}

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
    backend.queue.work(
      (...request) => this.#run(...request),
      settings.workers,
      (computation, outcome, jobs) => backend.telemetry.ended(computation, outcome, jobs),
    );
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  async #run(computation: Computation, signal: AbortSignal, convoy?: object): Promise<Outcome> {
    const { telemetry } = this.#backend;
    telemetry.started(computation);
    const start = performance.now();
    const { outcome, passes = {}, engineMs } = await this.#settle(computation, signal, convoy);
    const ms = Number((engineMs ?? performance.now() - start).toFixed(1));
    if (signal.aborted) return outcome;
    telemetry.computed(computation, outcome, ms, passes);
    const { id: job, requestId: reqId, task } = computation;
    const code = outcome.state === "failed" ? outcome.error.code : undefined;
    this.#log[computation.batch && !code ? "debug" : "info"](
      { reqId, job, kind: task.kind, state: outcome.state, code, ms },
      "Computed",
    );
    return outcome;
  }

  async #settle(computation: Computation, signal: AbortSignal, convoy?: object): Promise<Settled> {
    try {
      return await this.#compute(computation, signal, convoy);
    } catch (err) {
      const error = failureOf(err);
      // Losing the store says nothing about the job, which the queue will hand out again.
      if (error.code === "unavailable" || error.code === "store-full") throw err;
      const ourFault = error.code === "internal" || error.code === "optimizer-failed";
      // The engine's own message may quote the shader, so the log names only the pass.
      const cause = error.code === "internal" ? { err } : { pass: error.pass };
      if (ourFault && !signal.aborted)
        this.#log.error({ reqId: computation.requestId, job: computation.id, ...cause }, "A job failed");
      return { outcome: { state: "failed", error } };
    }
  }

  async #compute({ project, task, cache }: Computation, signal: AbortSignal, convoy?: object): Promise<Settled> {
    const { blobs } = this.#backend;
    // An identical job may have finished between this one's cache miss and its place in the queue.
    const cached = cache && (await cachedOutcome(this.#backend, resultKey(project, task, this.#build), task));
    if (cached) return { outcome: cached };

    const inputs = await Promise.all(task.inputs.map((hash) => readBlob(blobs, hash)));
    const { build, summary, passes, ms, ...product } = await this.#pool.run({ ...task, inputs }, signal, convoy);
    const stored = Object.entries(product.outputs).map(async ([name, bytes]) => [name, await blobs.put(bytes)]);
    // The inputs are kept as long as the outputs, for the diff.
    const [outputs] = await Promise.all([Promise.all(stored), blobs.touch(task.inputs)]);
    const result = { key: resultKey(project, task, build), outputs: Object.fromEntries(outputs) as Outputs, summary };
    return { outcome: { state: "succeeded", result, cached: false }, passes, engineMs: ms };
  }
}
