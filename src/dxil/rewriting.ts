// The steps that lifting and lowering share.
import { pathTo } from "../ir/builder.js";
import type { Constants } from "../ir/constants.js";
import { Flag } from "../ir/flags.js";
import type { Op } from "../ir/op.js";
import { operations } from "../ir/operations.js";
import type { Type } from "../ir/types.js";
import { NO_LITERALS, type Value } from "../ir/value.js";

/** Makes it another operation where it stands, so that it keeps its users, its name and its metadata. */
export function morph(value: Value, op: Op, args: Value[], code = 0): void {
  value.op = op;
  value.code = code;
  value.literals = NO_LITERALS;
  value.flags = (value.flags & ~Flag.Unknown) | operations[op].effects;
  value.setArgs(args);
}

/** DXIL's wide products give the high word first, and the neutral ones the low. */
export function swapHalves(product: Value): void {
  for (const extract of product.users) extract.literals = pathTo(1 - extract.literals[0]);
}

export function negativeZero(constants: Constants, type: Type): Value {
  return constants.splat(type, type.bits === 64 ? 1n << 63n : 1 << (type.bits - 1));
}
