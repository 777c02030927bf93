import type { Bits } from "../../ir/bits.js";
import { fromNumber, round, Rounding, toOrdinary, toReal } from "../../ir/float.js";
import { Op } from "../../ir/op.js";

const FUNCTIONS: Partial<Record<Op, (a: number, b: number, c: number) => number>> = {
  [Op.FDiv]: (a, b) => a / b,
  [Op.Fma]: (a, b, c) => a * b + c,
  [Op.Mix]: (a, b, t) => a * (1 - t) + b * t,
  [Op.Sqrt]: Math.sqrt,
  [Op.InverseSqrt]: (a) => 1 / Math.sqrt(a),
  [Op.Pow]: (a, b) => (a > 0 ? a ** b : NaN),
  [Op.Exp]: Math.exp,
  [Op.Exp2]: (a) => 2 ** a,
  [Op.Log]: Math.log,
  [Op.Log2]: Math.log2,
  [Op.Sin]: Math.sin,
  [Op.Cos]: Math.cos,
};

/** For `math=relaxed`: a result well within the error that the API allows a device, though perhaps not the device's. */
export function approximate(op: Op, width: number, operands: readonly Bits[]): Bits | undefined {
  const [a, b, c] = operands.map((bits) => toOrdinary(bits, width) ?? NaN);
  const double = fromNumber(FUNCTIONS[op]?.(a, b, c) ?? NaN, 64);
  return double === undefined ? undefined : round(toReal(double, 64)!, width, Rounding.NearestEven);
}
