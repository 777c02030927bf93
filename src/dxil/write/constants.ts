import { signed } from "../../ir/bits.js";
import { isZeroConstant } from "../../ir/constants.js";
import { Op } from "../../ir/op.js";
import { Kind, type Type } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import { BlockId, ConstantCode, Inst } from "../codes.js";
import { isInBounds } from "../instructions.js";
import type { Output } from "./output.js";

/** An array or vector whose record holds its elements' bits. LLVM 3.7 has none of booleans or halves. */
export function isPlainData({ op, type, args }: Value): boolean {
  if (op !== Op.Aggregate || type.kind === Kind.Struct) return false;
  const { isInt, bits } = type.element!;
  return (isInt || bits > 16) && args.every((part) => part.op === Op.Const);
}

/** Puts constants without parts first, type by type, and numbers them all. Wholes still follow their parts. */
export function numberConstants(output: Output, constants: Value[]): void {
  const { types } = output.program;
  const rank = ({ args, type }: Value): number => (args.length > 0 ? types.entries.length : types.numberOf(type));
  for (const constant of constants.sort((a, b) => rank(a) - rank(b))) output.number(constant);
}

export function writeConstants(output: Output, constants: readonly Value[]): void {
  if (constants.length === 0) return;
  const { bits } = output;
  let type: Type | null = null;
  bits.enter(BlockId.Constants, 4);
  for (const constant of constants) {
    if (constant.type !== type)
      bits.push(output.typeOf(constant)).record(ConstantCode.SetType, output.constants.setType);
    type = constant.type;
    writeConstant(output, constant);
  }
  bits.exit();
}

function writeConstant(output: Output, constant: Value): void {
  const { bits, program } = output;
  const { op, type, args } = constant;
  if (isZeroConstant(constant)) {
    bits.record(ConstantCode.Null, output.constants.zero);
  } else if (op === Op.Undef) {
    bits.record(ConstantCode.Undef);
  } else if (op === Op.Const) {
    if (type.isFloat) bits.pushWide(constant.bits).record(ConstantCode.Float);
    else bits.pushSigned(signed(constant.bits, type.bits)).record(ConstantCode.Integer, output.constants.integer);
  } else if (op === Op.Aggregate) {
    const isData = isPlainData(constant);
    for (const part of args) bits.pushWide(isData ? part.bits : part.slot);
    bits.record(isData ? ConstantCode.Data : ConstantCode.Aggregate);
  } else if (op === Op.Opaque && constant.code === Inst.Cast) {
    bits.push(constant.literals[0]).push(output.typeOf(args[0])).push(args[0].slot);
    bits.record(ConstantCode.Cast, output.constants.cast);
  } else {
    bits.push(program.types.numberOf(args[0].type.element!));
    for (const arg of op === Op.Access ? args.toSpliced(1, 0, program.module.constants.index(0)) : args)
      bits.push(output.typeOf(arg)).push(arg.slot);
    bits.record(isInBounds(constant) ? ConstantCode.InBoundsGep : ConstantCode.Gep);
  }
}
