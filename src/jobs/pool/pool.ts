import { setImmediate } from "node:timers/promises";
import { join } from "node:path";
import PQueue from "p-queue";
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

interface Request {
  task: Task<Uint8Array>;
  signal: AbortSignal;
}

/** Requests that go to a process in one message. There are no answers if any of them went wrong. */
interface Load {
  requests: Request[];
  answers: Promise<Answer[] | undefined>;
}

/** A convoy has one process, so its requests take turns if they come late or must go alone. */
interface Convoy {
  turns: PQueue;
  boarding?: Load;
}

/** Long-lived engine processes. Threads would not do: one oversized array in a thread aborts the whole process. */
export class EnginePool {
  readonly #settings: PoolSettings;
  readonly #log: Logger;
  readonly #pool: Tinypool;
  readonly #convoys = new WeakMap<object, Convoy>();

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
  async run(task: Task<Uint8Array>, signal: AbortSignal, convoy?: object): Promise<Product> {
    const answer = await (convoy ? this.#together({ task, signal }, convoy) : this.#alone({ task, signal }));
    if ("failure" in answer) throw new ServiceError(answer.failure);
    return answer;
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  async #alone(request: Request): Promise<Answer> {
    // A process can die through no fault of its task, so the task is blamed only for a second death.
    const answers = (await this.#attempt([request])) ?? (await this.#attempt([request]));
    const detail = `The engine died twice on this module, most likely at its limit of ${this.#settings.jobMemoryMb} MiB (SHADEROPT_JOB_MEMORY_MB).`;
    return answers?.[0] ?? { failure: { code: "limit-exceeded", detail } };
  }

  /** For a small module, waking two processes costs as much as the work. No task is blamed for what befalls its convoy. */
  async #together(request: Request, name: object): Promise<Answer> {
    const convoy = this.#convoys.get(name) ?? { turns: new PQueue({ concurrency: 1 }) };
    this.#convoys.set(name, convoy);
    const { requests, answers } = (convoy.boarding ??= this.#gather(convoy));
    const place = requests.push(request) - 1;
    return (await answers)?.[place] ?? convoy.turns.add(() => this.#alone(request));
  }

  /** A load leaves once this turn of the event loop has ended, and the convoy's process is free. */
  #gather(convoy: Convoy): Load {
    const requests: Request[] = [];
    const answers = convoy.turns.add(async () => {
      await setImmediate();
      convoy.boarding = undefined;
      return this.#attempt(requests).catch(() => undefined);
    });
    return { requests, answers };
  }

  /** The process's answers, or undefined if it died. */
  async #attempt(requests: Request[]): Promise<Answer[] | undefined> {
    const signals = requests.map(({ signal }) => signal);
    for (const signal of signals) signal.throwIfAborted();
    const { jobSeconds } = this.#settings;
    const stop = new AbortController();
    const kill = (): void => stop.abort();
    const deadline = setTimeout(kill, jobSeconds * 1000);
    for (const signal of signals) signal.addEventListener("abort", kill);
    try {
      return (await this.#pool.run(
        requests.map(({ task }) => task),
        { signal: stop.signal },
      )) as Answer[];
    } catch (error) {
      for (const signal of signals) signal.throwIfAborted();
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
      for (const signal of signals) signal.removeEventListener("abort", kill);
    }
  }
}
