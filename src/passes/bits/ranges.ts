// Divisions and comparisons that the known range of an operand decides, or makes simpler.
import { activeBits, isNonNegative } from "../../analysis/known-bits.js";
import { bitLength, exactLog2 } from "../../ir/bits.js";
import { splatBits } from "../../ir/constants.js";
import { Op } from "../../ir/op.js";
import { operations } from "../../ir/operations.js";
import type { Value } from "../../ir/value.js";
import type { Context } from "../context.js";

export function useRanges(value: Value, context: Context): void {
  const { op, type, args } = value;
  const isDivision = op >= Op.UDiv && op <= Op.SMod;
  if ((!isDivision && (op < Op.Eq || op > Op.SGe)) || !args[0].type.isInt) return;
  const limit = splatBits(args[1]);
  if (limit === undefined || !isNonNegative(args[0]) || !isNonNegative(args[1])) return;
  const { builder, module } = context;

  if (activeBits(args[0]) < bitLength(limit)) {
    // Zero is on the same side of the limit as every value that the operand can take.
    const zero = splatBits(module.constants.zero(args[0].type))!;
    const answer = operations[op].evaluate!({ from: args[0].type.bits, to: type.bits, rounding: 0 }, [zero, limit])!;
    const isRemainder = isDivision && op !== Op.UDiv && op !== Op.SDiv;
    context.replace("known-range", value, isRemainder ? args[0] : module.constants.splat(type, answer));
  } else if ((op === Op.SDiv || op === Op.SRem) && exactLog2(limit) >= 0) {
    context.replace("non-negative", value, builder.emit(op === Op.SDiv ? Op.UDiv : Op.URem, type, [...args]));
  }
}
