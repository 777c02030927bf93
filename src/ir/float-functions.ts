import { Op } from "./op.js";

/**
 * The float functions on which devices differ, as the processor works them out in double precision. `Op.Pow` and
 * `Op.Fma` are left to each user: folding must refuse where the first is undefined, and running must round the second.
 */
export const FLOAT_FUNCTIONS: Partial<Record<Op, (a: number, b: number, c: number) => number>> = {
  [Op.FDiv]: (a, b) => a / b,
  [Op.Mix]: (a, b, t) => a * (1 - t) + b * t,
  [Op.Sqrt]: Math.sqrt,
  [Op.InverseSqrt]: (a) => 1 / Math.sqrt(a),
  [Op.Exp]: Math.exp,
  [Op.Exp2]: (a) => 2 ** a,
  [Op.Log]: Math.log,
  [Op.Log2]: Math.log2,
  [Op.Sin]: Math.sin,
  [Op.Cos]: Math.cos,
};
