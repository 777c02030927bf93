// One-line renderings of instructions for reports. Constants are shown by value, and other operands by id.
import { signed, type Bits } from "../ir/bits.js";
import { toNumber } from "../ir/float.js";
import { Op } from "../ir/op.js";
import { Kind, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { featureName } from "./features.js";
import { Spv } from "./grammar/generated/enums.js";
import { enumerantName, extendedGrammar, opcodeName } from "./grammar/index.js";
import { glslOf, opcodeOf } from "./opcodes.js";
import type { ExtendedSet } from "./operands.js";
import { isHole } from "./payload.js";

const INT_NAMES: Record<number, string> = { 8: "char", 16: "short", 32: "int", 64: "long" };
const FLOAT_NAMES: Record<number, string> = { 16: "half", 32: "float", 64: "double" };
const MAX_OPERANDS = 16;

/** As spirv-dis names it, where that is short. */
function typeName(type: Type): string {
  switch (type.kind) {
    case Kind.Void:
      return "void";
    case Kind.Bool:
      return "bool";
    case Kind.Int:
      return (type.signed ? "" : "u") + INT_NAMES[type.bits];
    case Kind.Float:
      return FLOAT_NAMES[type.bits];
    case Kind.Vector:
      return `v${type.lanes}${typeName(type.scalar)}`;
    case Kind.Pointer:
      return `_ptr_${enumerantName("StorageClass", type.storage)}_${type.element!.bits > 0 ? typeName(type.element!) : type.element!.declaration?.id}`;
    default:
      return String(type.declaration?.id ?? "struct");
  }
}

/** A scalar as text that reads back to the same bits. */
export function literalText(bits: Bits, width: number, kind: "unsigned" | "signed" | "float"): string {
  if (kind !== "float") return String(kind === "signed" ? signed(bits, width) : bits);
  const number = toNumber(bits, width);
  if (!Number.isFinite(number)) return nonFiniteText(bits, width);
  if (Object.is(number, -0)) return "-0";
  if (Number.isInteger(number * 64) && Math.abs(number) < 1e4) return String(number);
  const short = Number(number.toPrecision(7));
  return String(
    width === 64 ? number : width === 32 && Math.fround(short) === number ? short : Number(number.toPrecision(9)),
  );
}

/** The assembler's spelling of infinities and NaNs: a hexadecimal float with one more than the largest exponent. */
function nonFiniteText(bits: Bits, width: number): string {
  const [fractionBits, digits, exponent] = width === 16 ? [10, 3, 16] : width === 32 ? [23, 6, 128] : [52, 13, 1024];
  const fraction = BigInt.asUintN(fractionBits, BigInt(bits)) << BigInt(digits * 4 - fractionBits);
  const hex = fraction.toString(16).padStart(digits, "0").replace(/0+$/, "");
  return `${signed(bits, width) < 0 ? "-" : ""}0x1${hex && "."}${hex}p+${exponent}`;
}

function operandText(value: Value): string {
  const { op, type } = value;
  if (op === Op.Const) {
    if (type.isBool) return value.bits ? "true" : "false";
    return literalText(value.bits, type.bits, type.isFloat ? "float" : type.signed ? "signed" : "unsigned");
  }
  if (op === Op.Aggregate && type.kind === Kind.Vector) return `(${value.args.map(operandText).join(", ")})`;
  return op === Op.Undef && value.block === null ? "undef" : op === Op.Zero ? "null" : `%${value.id}`;
}

export function describe(value: Value, sets: ReadonlyMap<number, ExtendedSet>): string {
  const { op, type, args, literals } = value;
  if (op === Op.TypeDeclaration) return `%${value.id} = ${opcodeName(value.code)}`;
  const opcode = opcodeOf(value);
  let text = opcodeName(opcode);
  if (opcode === Spv.OpCapability || opcode === Spv.OpExtension) return `${text} ${featureName(value)}`;
  if (type.kind !== Kind.Void || op === Op.Call)
    text = `%${value.id} = ${text} %${typeName(op === Op.Function ? type.element! : type)}`;
  if (op === Op.Const) return type.isBool ? text : `${text} ${operandText(value)}`;

  let first = 0;
  if (opcode === Spv.OpExtInst) {
    const isOpaque = literals.length > 0 && isHole(literals[0]);
    const grammar = isOpaque ? sets.get(args[first++].id)?.grammar : extendedGrammar("GLSL.std.450");
    text += ` ${grammar?.instruction(isOpaque ? literals[1] : glslOf[op])?.name ?? literals[1]}`;
  }
  for (let i = first; i < args.length && i < MAX_OPERANDS; i++) text += ` ${operandText(args[i])}`;
  if (args.length > MAX_OPERANDS) text += " ...";
  if (op >= Op.Extract && op <= Op.Shuffle) for (const literal of literals) text += ` ${literal}`;
  if (value.isTerminator) for (const { id } of value.block?.successors.slice(0, MAX_OPERANDS) ?? []) text += ` %${id}`;
  return text;
}
