// What a pool process runs: bytes in, bytes out.
import { analyze, disassemble, optimize, type Report, ShaderoptError } from "../../engine/index.js";
import { engineBuild } from "../engine-build.js";
import { type Failure, failureOf } from "../errors.js";
import type { PassSavings } from "../history.js";
import type { Outputs, Size, Summary, Task } from "../job.js";

export interface Product {
  /** Read by the process that did the work, which may have started after the code on disk was replaced. */
  build: string;
  ms: number;
  outputs: Outputs<Uint8Array>;
  summary?: Summary;
  passes?: Record<string, PassSavings>;
}

export type Answer = Product | { failure: Failure };

const build = engineBuild();

function summarize({ format, input }: Pick<Report, "format" | "input">, output: Size, rewrites: number): Summary {
  const size = ({ bytes, instructions }: Size): Size => ({ bytes, instructions });
  return { format, input: size(input), output: size(output), rewrites };
}

async function perform(task: Task<Uint8Array>): Promise<Omit<Product, "build" | "ms">> {
  const [input] = task.inputs;
  switch (task.kind) {
    case "optimize": {
      const { module, report } = optimize(input, task.options);
      const passes: Product["passes"] = {};
      for (const { name, rewrites, instructionsSaved } of report.passes) {
        if (rewrites > 0) passes[name] = { rewrites, instructionsSaved };
      }
      const summary = summarize(report, report.output, report.rewrites.length + report.rewritesOmitted);
      if (report.unchanged) summary.unchanged = report.unchanged;
      return { outputs: { module, report: Buffer.from(JSON.stringify(report)) }, summary, passes };
    }
    case "analyze": {
      const report = analyze(input, task.options);
      const summary = summarize(report, report.optimized, report.optimized.rewrites);
      return { outputs: { report: Buffer.from(JSON.stringify(report)) }, summary };
    }
    case "diff": {
      const { unifiedDiff } = await import("./diff.js");
      const diff = unifiedDiff(disassemble(input), disassemble(task.inputs[1]), task.context);
      return { outputs: { diff: Buffer.from(diff) } };
    }
  }
}

async function answer(task: Task<Uint8Array>): Promise<Answer> {
  try {
    const start = performance.now();
    return { ...(await perform(task)), build, ms: performance.now() - start };
  } catch (error) {
    if (error instanceof ShaderoptError) return { failure: failureOf(error) };
    throw error;
  }
}

export default async function answerAll(tasks: Task<Uint8Array>[]): Promise<Answer[]> {
  const answers = [];
  for (const task of tasks) answers.push(await answer(task));
  return answers;
}
