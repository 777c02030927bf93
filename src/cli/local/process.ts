import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import { engineV8Flags } from "../../jobs/pool/v8-flags.js";
import { commandFolder } from "../bundle.js";
import type { Outcome } from "../work.js";
import type { Errand } from "./task.js";

const childPath = join(commandFolder, "local/child.js");

/** An engine in a process of its own, which is replaced when it dies. A thread could take the command with it. */
export class EngineProcess {
  #child: ChildProcess | undefined;

  /** The outcomes, or how the process ended. */
  run(errand: Errand): Promise<Outcome[] | { death: string }> {
    const child = (this.#child ??= fork(childPath, {
      execArgv: engineV8Flags,
      serialization: "advanced",
      stdio: "ignore",
    }));
    return new Promise((resolve) => {
      const died = (death: string): void => {
        if (this.#child === child) this.close();
        resolve({ death });
      };
      child.removeAllListeners("message").removeAllListeners("exit").removeAllListeners("error");
      child.on("message", (outcomes) => resolve(outcomes as Outcome[]));
      child.on("exit", (status, signal) => died(signal ?? `status ${status}`));
      child.on("error", ({ message }) => died(message));
      // A failed send is followed by `exit`, which says more.
      child.send?.(errand, () => {});
    });
  }

  close(): void {
    this.#child?.kill();
    this.#child = undefined;
  }
}
