import { join } from "node:path";
import type { Logger } from "pino";
import { Tinypool } from "tinypool";
import { compiledRoot } from "../engine-build.js";
import { ServiceError } from "../errors.js";
import type { Task } from "../job.js";
import type { Answer, Product } from "./child.js";
import { engineV8Flags } from "./v8-flags.js";

export interface PoolSettings {
  workers: number;
  jobSeconds: number;
  jobMemoryMb: number;
}

/** Long-lived engine processes. Threads would not do: one oversized array in a thread aborts the whole process. */
export class EnginePool {
  readonly #settings: PoolSettings;
  readonly #log: Logger;
  readonly #pool: Tinypool;

  constructor(settings: PoolSettings, log: Logger, filename = join(compiledRoot, "jobs/pool/child.js")) {
    this.#settings = settings;
    this.#log = log;
    this.#pool = new Tinypool({
      filename,
      runtime: "child_process",
      serialization: "advanced",
      minThreads: settings.workers,
      maxThreads: settings.workers,
      execArgv: [`--max-old-space-size=${settings.jobMemoryMb}`, ...engineV8Flags],
    });
    this.#pool.on("error", (err: unknown) => log.warn({ err }, "An idle engine process died"));
  }

  /** Runs a task, killing its process at the deadline or when `signal` aborts. */
  async run(task: Task<Uint8Array>, signal: AbortSignal): Promise<Product> {
    const { jobMemoryMb } = this.#settings;
    // A process can die through no fault of its task, so the task is blamed only for a second death.
    const answer = (await this.#attempt(task, signal)) ?? (await this.#attempt(task, signal));
    if (!answer) {
      const detail = `The engine died twice on this module, most likely at its limit of ${jobMemoryMb} MiB (SHADEROPT_JOB_MEMORY_MB).`;
      throw new ServiceError({ code: "limit-exceeded", detail });
    }
    if ("failure" in answer) throw new ServiceError(answer.failure);
    return answer;
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  /** The process's answer, or undefined if it died. */
  async #attempt(task: Task<Uint8Array>, signal: AbortSignal): Promise<Answer | undefined> {
    signal.throwIfAborted();
    const { jobSeconds } = this.#settings;
    const stop = new AbortController();
    const kill = (): void => stop.abort();
    const deadline = setTimeout(kill, jobSeconds * 1000);
    signal.addEventListener("abort", kill);
    try {
      return (await this.#pool.run(task, { signal: stop.signal })) as Answer;
    } catch (error) {
      signal.throwIfAborted();
      if (stop.signal.aborted) {
        const detail = `The job was stopped at its time limit of ${jobSeconds} s (SHADEROPT_JOB_SECONDS).`;
        throw new ServiceError({ code: "limit-exceeded", detail });
      }
      // tinypool passes on what a task throws as a plain object; an Error is its own, about the process.
      if (!(error instanceof Error)) throw error;
      this.#log.warn({ err: error }, "An engine process died during a job");
      return undefined;
    } finally {
      clearTimeout(deadline);
      signal.removeEventListener("abort", kill);
    }
  }
}
