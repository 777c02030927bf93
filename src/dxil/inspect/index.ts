import { ShaderoptError, UnsupportedModule } from "../../ir/errors.js";
import type { Inspection } from "../../ir/inspection.js";
import { emptyReflection, type Reflection } from "../../ir/reflection.js";
import { parseBitstream } from "../bitstream/parse.js";
import {
  isBitcode,
  parseContainer,
  shaderModelOf,
  unwrapBitcode,
  viewOf,
  wordOf,
  type Part,
  type Span,
} from "../container.js";
import type { Program } from "../program.js";
import { checkShaderModel, readProgram } from "../read/index.js";
import { DxilTarget } from "../target.js";
import { DxilCode } from "./code.js";
import { flagsInInfo, flagsOf, shaderModel } from "./features.js";
import { adoptLocations, sourceLine } from "./locations.js";
import { reflect, STAGES } from "./reflect.js";

function read(bitcode: Span): Program {
  const program = readProgram(parseBitstream(bitcode));
  program.module.target = new DxilTarget(program, 0);
  return program;
}

/** The module must be one that `DxilSource` has read, or has called unsupported. */
export function inspectDxil(input: Uint8Array): Inspection {
  const bytes = viewOf(input);
  const parts = new Map((isBitcode(bytes) ? [] : parseContainer(bytes).parts).map((part) => [part.name, part]));
  const main = parts.get("DXIL");
  let program: Program;
  try {
    if (main !== undefined) checkShaderModel(...shaderModelOf(main));
    program = read(main === undefined ? { bytes, offset: 0 } : unwrapBitcode(main));
  } catch (error) {
    if (!(error instanceof UnsupportedModule)) throw error;
    return inspectContainer(parts, error.message);
  }

  const gaps: string[] = [];
  /** The shader runs without these parts, so a damaged one is no reason to refuse it. */
  const copyIn = (name: string): Program | undefined => {
    try {
      return parts.has(name) ? read(unwrapBitcode(parts.get(name)!)) : undefined;
    } catch (error) {
      if (!(error instanceof UnsupportedModule || error instanceof ShaderoptError)) throw error;
      gaps.push(`The ${name} part cannot be read, so names, layouts or source lines may be missing.`);
      return undefined;
    }
  };
  const debug = copyIn("ILDB");
  if (debug !== undefined) adoptLocations(program, debug);
  const code = new DxilCode(program, sourceLine);
  let reflection: Reflection | undefined;
  const reflected = (): Reflection => (reflection ??= reflect(program, copyIn("STAT") ?? debug ?? program));
  return {
    code,
    gaps,
    reflect: reflected,
    features: () => [shaderModel(6, program.minor), ...flagsOf(program, code, reflected())],
  };
}

/** What the container says of a program that this build cannot read. */
function inspectContainer(parts: ReadonlyMap<string, Part>, reason: string): Inspection {
  const [main, info] = [parts.get("DXIL"), parts.get("SFI0")];
  const stage = main && STAGES.at(wordOf(main, 0) >>> 16)?.[0];
  return {
    code: null,
    gaps: [`Only the stage and the features are known, because ${reason}.`],
    reflect: () => ({
      ...emptyReflection(),
      entryPoints: stage === undefined || stage === "library" ? [] : [{ name: "", stage }],
    }),
    features: () => [
      ...(main === undefined ? [] : [shaderModel(...shaderModelOf(main))]),
      ...flagsInInfo(info !== undefined && info.bytes.length >= 8 ? info.bytes.readBigUInt64LE() : 0n),
    ],
  };
}
