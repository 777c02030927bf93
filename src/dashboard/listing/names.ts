// Readable names for the ids of a SPIR-V listing, in the manner of spirv-dis.
import { type Line, replaceIds } from "./lines.js";

const INTEGERS: Record<string, string> = { 8: "char", 16: "short", 32: "int", 64: "long" };
const FLOATS: Record<string, string> = { 16: "half", 32: "float", 64: "double" };
/** Names nest, and past this length the number reads better. */
const MAX_LENGTH = 40;

/** What types and constants are called for what they are. Two ids may have the same name. */
export function structuralNames(lines: readonly Line[]): Map<string, string> {
  const names = new Map<string, string>();
  const of = (id: string): string => names.get(id) ?? "struct";
  const namers: Record<string, (...operands: string[]) => string> = {
    OpTypeVoid: () => "void",
    OpTypeBool: () => "bool",
    OpTypeInt: (width, signed) => (signed === "1" ? "" : "u") + (INTEGERS[width] ?? `int${width}`),
    OpTypeFloat: (width, encoding) => encoding ?? FLOATS[width] ?? `float${width}`,
    OpTypeVector: (lane, count) => `v${count}${of(lane)}`,
    OpTypeMatrix: (column, count) => `mat${count}${of(column)}`,
    OpTypeArray: (element, length) => `_arr_${of(element)}_${names.get(length) ?? "n"}`,
    OpTypeRuntimeArray: (element) => `_runtimearr_${of(element)}`,
    OpTypePointer: (storage, pointee) => `_ptr_${storage}_${of(pointee)}`,
    OpTypeImage: (_texel, dimensions) => `image${dimensions}`,
    OpTypeSampledImage: (image) => `sampled_${of(image)}`,
    OpTypeSampler: () => "sampler",
    OpConstantTrue: () => "true",
    OpConstantFalse: () => "false",
    OpConstant: (type, value = "") => `${of(type)}_${value.replaceAll("-", "n").replace(/\W/g, "_")}`,
  };
  for (const { opcode, result, text } of lines) {
    if (result === undefined || !Object.hasOwn(namers, opcode)) continue;
    const name = namers[opcode](...text.split(" ").slice(3));
    if (name.length <= MAX_LENGTH) names.set(result, name);
  }
  return names;
}

/** A different name for each id that has one: what `OpName` says, or else its structural name. */
export function friendlyNames(lines: readonly Line[]): Map<string, string> {
  const wanted = structuralNames(lines);
  for (const { opcode, text } of lines) {
    // glslang follows a function's name with its parameters, after a bracket.
    const [, id, given] = (opcode === "OpName" && /^OpName (%\d+) "(\D[^(]*).*"$/su.exec(text)) || [];
    if (id !== undefined) wanted.set(id, given.replace(/[^\p{L}\p{N}_]/gu, "_").slice(0, MAX_LENGTH));
  }
  const taken = new Set<string>();
  const names = new Map<string, string>();
  for (const [id, name] of wanted) {
    // No wanted name has a dot, so this cannot be another's.
    names.set(id, taken.has(name) ? `%${name}.${id.slice(1)}` : `%${name}`);
    taken.add(name);
  }
  return names;
}

/** The line with names for its ids. What is no instruction, such as embedded source, stays as it is. */
export function spell(line: Pick<Line, "text" | "opcode"> | undefined, names: Map<string, string>): string {
  if (line === undefined) return "";
  return line.opcode === "" ? line.text : replaceIds(line.text, (id) => names.get(id) ?? id);
}
