import { analyze, optimize, type ResolvedOptions, ShaderoptError } from "../../engine/index.js";
import { failureOf } from "../../jobs/errors.js";
import { messageOf } from "../exit.js";
import type { Kind, Outcome } from "../work.js";

export interface Task {
  kind: Kind;
  options: ResolvedOptions;
  brief?: boolean;
}

/** What an engine process is sent. It answers with an outcome for each module. */
export interface Errand {
  task: Task;
  modules: Uint8Array[];
}

export function runTask({ kind, options, brief }: Task, bytes: Uint8Array): Outcome {
  try {
    if (kind === "analyze") return { report: analyze(bytes, options) };
    const { module, report } = optimize(bytes, options);
    const { input, output, unchanged } = report;
    return { module, report: brief ? { input, output, unchanged } : report };
  } catch (error) {
    return {
      error: error instanceof ShaderoptError ? failureOf(error) : { code: "internal", detail: messageOf(error) },
    };
  }
}

/** Makes this process an engine process, until the command lets go of it. */
export function answerErrands(): void {
  process.on("message", ({ task, modules }: Errand) => process.send!(modules.map((bytes) => runTask(task, bytes))));
}
