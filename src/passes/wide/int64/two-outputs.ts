// A 64-bit operation with two outputs, as plain 64-bit arithmetic that can then be split into words.
import type { Builder } from "../../../ir/builder.js";
import { Op } from "../../../ir/op.js";
import type { Value } from "../../../ir/value.js";
import { WORD } from "../two-outputs.js";

/** Builds the first output and the second. */
export function plainOutputs({ op, type: both, args: [a, b] }: Value, builder: Builder): Value[] {
  const type = both.part(0);
  const number = (bits: number): Value => builder.constants.splat(type, bits);
  const apply = (op: Op, x: Value, y: Value): Value => builder.emit(op, type, [x, y]);
  const isLess = (x: Value, y: Value): Value => {
    const test = builder.emit(Op.ULt, builder.types.vector(builder.types.bool, type.lanes), [x, y]);
    return builder.emit(Op.Select, type, [test, number(1), number(0)]);
  };

  if (op === Op.UDivRem) return [apply(Op.UDiv, a, b), apply(Op.URem, a, b)];
  if (op === Op.SubBorrow) return [apply(Op.Sub, a, b), isLess(a, b)];
  if (op === Op.AddCarry) {
    const sum = apply(Op.Add, a, b);
    return [sum, isLess(sum, a)];
  }

  // Long multiplication, row by row. No sum overflows.
  const low = (x: Value): Value => apply(Op.And, x, number(2 ** WORD - 1));
  const high = (x: Value): Value => apply(Op.LShr, x, number(WORD));
  const [a0, a1, b0, b1] = [low(a), high(a), low(b), high(b)];
  const bottom = apply(Op.Mul, a0, b0);
  const first = apply(Op.Add, apply(Op.Mul, a1, b0), high(bottom));
  const second = apply(Op.Add, apply(Op.Mul, a0, b1), low(first));
  const lower = apply(Op.Or, low(bottom), apply(Op.Shl, second, number(WORD)));
  const upper = apply(Op.Add, apply(Op.Add, apply(Op.Mul, a1, b1), high(first)), high(second));
  if (op === Op.UMulWide) return [lower, upper];
  // Read as unsigned, a negative factor is too large by two to the 64th.
  const ifNegative = (x: Value, y: Value): Value => apply(Op.And, apply(Op.AShr, x, number(2 * WORD - 1)), y);
  return [lower, apply(Op.Sub, apply(Op.Sub, upper, ifNegative(a, b)), ifNegative(b, a))];
}
