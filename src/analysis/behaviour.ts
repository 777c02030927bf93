// The class of an instruction, and the memory that it touches.
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import type { Behaviour, Code, InstructionClass, MemoryAccess } from "../ir/inspection.js";
import { Op } from "../ir/op.js";
import { Kind, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";

/** Each class runs from its operation up to the next row's. */
// prettier-ignore
const RANGES: readonly (readonly [Op, InstructionClass])[] = [
  [Op.Forward, "other"], [Op.Add, "integer"], [Op.Not, "bitwise"], [Op.AddCarry, "integer"], [Op.Eq, "comparison"],
  [Op.FAdd, "float"], [Op.Sqrt, "transcendental"], [Op.FOEq, "comparison"], [Op.ZExt, "conversion"],
  [Op.Construct, "composite"], [Op.Any, "comparison"], [Op.Copy, "composite"], [Op.Phi, "control"],
  [Op.Variable, "address"], [Op.Load, "memory"], [Op.Call, "call"], [Op.Jump, "control"],
];

/** Null for an instruction that does nothing at run time. */
export function behaviourOf(value: Value, code: Code): Behaviour | null {
  const { op, args } = value;
  if (value.has(Flag.Debug)) return null;
  if (op === Op.Opaque) return code.behaviourOf(value);
  if (op === Op.Select) return { class: "comparison", type: value.type };
  if (op < Op.Load || op > Op.CopyMemory) return { class: RANGES.findLast(([first]) => op >= first)![1] };
  const pointer = args[0].type;
  const bytes = code.layout.of(pointer.element!).size;
  const access: MemoryAccess = { space: code.spaceOf(pointer), access: op === Op.Load ? "load" : "store", bytes };
  return { class: "memory", type: pointer.element!, access };
}

/** The type that an instruction's width is taken from. A comparison or a conversion is as wide as its wider side. */
export function workingType({ type, args }: Value, behaviour: Behaviour): Type {
  if (behaviour.type !== undefined) return behaviour.type;
  const operand = args.at(0)?.type ?? type;
  const readsOperand = behaviour.class === "comparison" || behaviour.class === "conversion";
  return readsOperand && operand.bits > type.bits ? operand : type;
}

/** Bits in each lane. A matrix, or a struct of results, is as wide as its first part. */
export function widthOf(type: Type): number {
  return type.kind === Kind.Matrix || (type.kind === Kind.Struct && type.count > 0) ? type.part(0).bits : type.bits;
}

/** The function that the instruction calls, if the module defines it. */
export function calleeOf({ args }: Value, behaviour: Behaviour): Func | undefined {
  return behaviour.class === "call" && args.at(0)?.op === Op.Function ? args[0].func : undefined;
}
