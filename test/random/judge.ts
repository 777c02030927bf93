import { optimize } from "../../src/engine/index.js";
import { firstDifference, runOnLavapipe } from "../support/lavapipe.js";
import { compileGlsl } from "../support/shaders.js";
import { ProgramFailed, run } from "../support/tools.js";
import { strictestValidation, validationError } from "../support/validation.js";
import { runFlags, type SpecConstant } from "./generator/program.js";
import type { Build, Request } from "./setup.js";

// Compiling is nearly all of the cost of a run, and no module comes twice. Four lanes at a time still diverge.
Object.assign(process.env, { GALLIVM_PERF: "nopt", LP_NATIVE_VECTOR_WIDTH: "128", MESA_SHADER_CACHE_DISABLE: "true" });

export type Optimizer = typeof optimize;

export interface Fault {
  kind: "throws" | "invalid" | "differs";
  message: string;
}

/** An outside tool failed on the program as it was generated, which says nothing of the optimizer. */
export class UnusableInput extends Error {}

function spirvOpt(module: Uint8Array, flags: readonly string[]) {
  return run("spirv-opt", [...flags, "-", "-o", "-"], { input: module });
}

function blamingInput<T>(step: string, work: () => T) {
  try {
    return work();
  } catch (error) {
    throw error instanceof ProgramFailed ? new UnusableInput(`${step}: ${error.message}`) : error;
  }
}

/** A compiled program, against which any number of outputs can be held. */
export class Judge {
  readonly input: Uint8Array;
  private readonly validFlags: string[];
  private expected?: Buffer;

  constructor(
    source: string,
    { env, glslangFlags, spirvOptFlags }: Build,
    private readonly specConstants: readonly SpecConstant[],
    private readonly optimizer: Optimizer = optimize,
  ) {
    const compiled = blamingInput("glslang", () => compileGlsl(source, { env, flags: glslangFlags }));
    this.input =
      spirvOptFlags.length > 0 ? blamingInput("spirv-opt", () => spirvOpt(compiled, spirvOptFlags)) : compiled;
    const flags = strictestValidation(this.input);
    if (!flags?.[1].startsWith("vulkan")) {
      throw new UnusableInput(`spirv-val: ${validationError(this.input, ["--target-env", env])}`);
    }
    this.validFlags = flags;
  }

  /** `lastCheck` spares the later, slower checks when only an earlier one matters. */
  faultOf(request: Request, lastCheck: Fault["kind"] = "differs"): Fault | undefined {
    let output = this.withDecoys(request);
    try {
      for (const options of request) {
        const { module, report } = this.optimizer(output, options);
        if (report.unchanged) throw new Error(report.unchanged);
        output = module;
      }
    } catch (error) {
      return { kind: "throws", message: (error as Error).message };
    }
    if (lastCheck === "throws") return undefined;

    const complaint = validationError(output, this.validFlags);
    if (complaint) return { kind: "invalid", message: complaint };
    if (lastCheck === "invalid") return undefined;

    const difference = this.differenceOf(output);
    return difference === undefined ? undefined : { kind: "differs", message: `The output leaves ${difference}` };
  }

  /** If spirv-opt's output differs too, the driver or the program is the likelier culprit. */
  peerDiffers() {
    return (
      this.differenceOf(blamingInput("spirv-opt", () => spirvOpt(this.input, ["-O", "--preserve-bindings"]))) !==
      undefined
    );
  }

  private differenceOf(module: Uint8Array) {
    this.expected ??= blamingInput("lavapipe", () => runOnLavapipe(this.input, runFlags));
    try {
      return firstDifference(this.expected, runOnLavapipe(module, runFlags));
    } catch (error) {
      if (error instanceof ProgramFailed) return `the driver failing: ${error.message}`;
      throw error;
    }
  }

  /** The constants that the request fixes get other defaults, so that only the request can make them right. */
  private withDecoys([{ spec = {} }]: Request): Uint8Array {
    const decoys = this.specConstants.filter(({ id }) => Object.hasOwn(Object(spec), id));
    if (decoys.length === 0) return this.input;
    const defaults = decoys.map(({ id, decoy }) => `${id}:${decoy}`).join(" ");
    return blamingInput("spirv-opt", () => spirvOpt(this.input, [`--set-spec-const-default-value=${defaults}`]));
  }
}
