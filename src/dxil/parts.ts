// Brings a container's other parts into line with rewritten code. Those that describe only the interface stay.
import { hash } from "node:crypto";
import { Space } from "../ir/types.js";
import { parseBitstream } from "./bitstream/parse.js";
import { failIn, unwrapBitcode, wordOf, wrapBitcode, type Part } from "./container.js";
import { featureInfoOf, shaderFlagsOf, type Feature } from "./features.js";
import type { Program } from "./program.js";
import { readProgram } from "./read/index.js";
import { layoutOf } from "./sizes.js";
import type { Losses } from "./usage.js";
import { writeProgram, type Written } from "./write/index.js";

/** The module with debug information, the name of its PDB, and two forms of the source. */
export const DEBUG_PARTS = ["ILDB", "ILDN", "PDBI", "SRCI"];

const FUNCTION_TABLE = 4;
const FUNCTION_FEATURES = 28;
/** In `PSV0`, after the size of its first record. */
const MESH_SHARED_BYTES = 4;
const SHARED_BYTES = 56;

export function followRewrite(parts: readonly Part[], program: Program, written: Written, losses: Losses): Part[] {
  return parts.flatMap((original) => {
    if (original.name === "DXIL") return wrapBitcode(original, written.bitcode);
    if (original.name === "STAT") return withoutFlags(original, losses.module);
    if (DEBUG_PARTS.includes(original.name)) return [];
    const part = { ...original, bytes: Buffer.from(original.bytes) };
    // The first word says whether the hash covers the source too.
    if (part.name === "HASH") part.bytes = Buffer.concat([Buffer.alloc(4), hash("md5", written.bitcode, "buffer")]);
    else if (part.name === "SFI0") clearFeatures(part, 0, losses.module);
    else if (part.name === "RDAT") followFunctions(part, losses.functions);
    else if (part.name === "PSV0") followSharedMemory(part, program, written);
    return part;
  });
}

function clearFeatures(part: Part, at: number, features: Feature): void {
  const info = (BigInt(wordOf(part, at + 4)) << 32n) | BigInt(wordOf(part, at));
  part.bytes.writeBigUInt64LE(info & ~featureInfoOf(features), at);
}

/** Reflection is a module without function bodies, from whose flags a host learns what the shader requires. */
function withoutFlags(part: Part, features: Feature): Part {
  if (features === 0) return part;
  const reflection = readProgram(parseBitstream(unwrapBitcode(part)));
  reflection.clearShaderFlags(shaderFlagsOf(features));
  return wrapBitcode(part, writeProgram(reflection, { keepUnused: true }).bitcode);
}

/** Runtime data is a list of sections, one of which has a record for each function. */
function followFunctions(part: Part, losses: readonly Feature[]): void {
  if (losses.every((lost) => lost === 0)) return;
  for (let section = 0; section < wordOf(part, 4); section++) {
    const start = wordOf(part, 8 + 4 * section);
    if (wordOf(part, start) !== FUNCTION_TABLE) continue;
    const [count, stride] = [wordOf(part, start + 8), wordOf(part, start + 12)];
    if (count !== losses.length)
      failIn(part, `it lists ${count} functions, and the module has ${losses.length}`, start);
    losses.forEach((lost, i) => clearFeatures(part, start + 16 + i * stride + FUNCTION_FEATURES, lost));
  }
}

function followSharedMemory(part: Part, program: Program, written: Written): void {
  const kept = new Set(written.variables);
  const layout = layoutOf(program);
  const dropped = program.variables.filter((variable) => variable.type.space === Space.Shared && !kept.has(variable));
  const freed = dropped.reduce((sum, { type }) => sum + layout.of(type.element!).size, 0);
  if (freed === 0) return;
  const fields = [
    ...(program.stage === "ms" ? [MESH_SHARED_BYTES] : []),
    ...(wordOf(part, 0) >= SHARED_BYTES ? [SHARED_BYTES] : []),
  ];
  for (const at of fields) part.bytes.writeUInt32LE((wordOf(part, at) - freed) >>> 0, at);
}
