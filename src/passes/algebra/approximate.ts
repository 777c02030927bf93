import type { Bits } from "../../ir/bits.js";
import { fromNumber, round, Rounding, toOrdinary, toReal } from "../../ir/float.js";
import { FLOAT_FUNCTIONS } from "../../ir/float-functions.js";
import { Op } from "../../ir/op.js";

const FUNCTIONS: typeof FLOAT_FUNCTIONS = {
  ...FLOAT_FUNCTIONS,
  [Op.Fma]: (a, b, c) => a * b + c,
  [Op.Pow]: (a, b) => (a > 0 ? a ** b : NaN),
};

/** For `math=relaxed`: a result well within the error that the API allows a device, though perhaps not the device's. */
export function approximate(op: Op, width: number, operands: readonly Bits[]): Bits | undefined {
  const [a, b, c] = operands.map((bits) => toOrdinary(bits, width) ?? NaN);
  const double = fromNumber(FUNCTIONS[op]?.(a, b, c) ?? NaN, 64);
  return double === undefined ? undefined : round(toReal(double, 64)!, width, Rounding.NearestEven);
}
