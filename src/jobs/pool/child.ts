// What a pool process runs: bytes in, bytes out.
import { disassemble, optimize, ShaderoptError } from "../../engine/index.js";
import { engineBuild } from "../engine-build.js";
import { type Failure, failureOf } from "../errors.js";
import type { Outputs, Task } from "../job.js";

export interface Product {
  /** Read by the process that did the work, which may have started after the code on disk was replaced. */
  build: string;
  outputs: Outputs<Uint8Array>;
}

export type Answer = Product | { failure: Failure };

const build = engineBuild();

async function perform(task: Task<Uint8Array>): Promise<Outputs<Uint8Array>> {
  switch (task.kind) {
    case "optimize": {
      const { module, report } = optimize(task.inputs[0], task.options);
      return { module, report: Buffer.from(JSON.stringify(report)) };
    }
    case "diff": {
      const { unifiedDiff } = await import("./diff.js");
      return { diff: Buffer.from(unifiedDiff(disassemble(task.inputs[0]), disassemble(task.inputs[1]))) };
    }
  }
}

export default async function answer(task: Task<Uint8Array>): Promise<Answer> {
  try {
    return { build, outputs: await perform(task) };
  } catch (error) {
    if (error instanceof ShaderoptError) return { failure: failureOf(error) };
    throw error;
  }
}
