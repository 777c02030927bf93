// One device's floats. The operation table answers only where all devices agree; this answers everywhere, agrees with
// the table where that does, and uses the processor's arithmetic.
import type { Bits } from "../ir/bits.js";
import { FLOAT_FUNCTIONS } from "../ir/float-functions.js";
import { Op } from "../ir/op.js";

const scratch = new DataView(new ArrayBuffer(8));

export function decodeFloat(bits: Bits, width: number): number {
  if (typeof bits === "bigint") {
    scratch.setBigUint64(0, bits);
    return scratch.getFloat64(0);
  }
  if (Number.isNaN(bits)) return NaN;
  if (width === 32) {
    scratch.setUint32(0, bits);
    return scratch.getFloat32(0);
  }
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const finite = exponent === 0 ? fraction / 2 ** 24 : ((1024 + fraction) * (1 << exponent)) / 2 ** 25;
  const size = exponent < 31 ? finite : fraction === 0 ? Infinity : NaN;
  return bits & 0x8000 ? -size : size;
}

/** Rounds to nearest even. A NaN gives the quiet one with no payload. */
export function encodeFloat(number: number, width: number): Bits {
  if (width === 64) {
    scratch.setFloat64(0, number);
    return Number.isNaN(number) ? 0x7ff8n << 48n : scratch.getBigUint64(0);
  }
  if (Number.isNaN(number)) return width === 32 ? 0x7fc00000 : 0x7e00;
  if (width === 32) {
    scratch.setFloat32(0, number);
    return scratch.getUint32(0);
  }
  scratch.setFloat64(0, number);
  const top = scratch.getUint16(0);
  const exponent = Math.min(Math.max(((top >> 4) & 0x7ff) - 1008, 1), 31);
  // The significand's leading bit carries into the exponent field.
  const size = ((exponent - 1) << 10) + roundEven((Math.abs(number) * 2 ** 25) / 2 ** exponent);
  return (top & 0x8000) | Math.min(size, 0x7c00);
}

export function roundEven(a: number): number {
  return Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a);
}

const narrow = (a: number, width: number): number => decodeFloat(encodeFloat(a, width), width);
const least = (a: number, b: number): number => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : Math.min(a, b));
const greatest = (a: number, b: number): number => -least(-a, -b);

type FloatRule = (a: number, b: number, c: number, width: number) => number | boolean;

/** A double has over twice the digits of the narrower floats, so rounding its result again does no harm. */
export const FLOAT_RULES: Partial<Record<Op, FloatRule>> = {
  ...FLOAT_FUNCTIONS,
  [Op.FAdd]: (a, b) => a + b,
  [Op.FSub]: (a, b) => a - b,
  [Op.FMul]: (a, b) => a * b,
  [Op.Scale]: (a, b) => a * b,
  [Op.FRem]: (a, b) => a % b,
  [Op.FMod]: (a, b) => a - b * Math.floor(a / b),
  [Op.FNeg]: (a) => -a,
  [Op.FAbs]: Math.abs,
  [Op.FMin]: least,
  [Op.FMax]: greatest,
  [Op.FClamp]: (x, low, high) => least(greatest(x, low), high),
  [Op.Fma]: (a, b, c, width) => narrow(a * b, width) + c,
  [Op.Floor]: Math.floor,
  [Op.Ceil]: Math.ceil,
  [Op.FTrunc]: Math.trunc,
  [Op.RoundEven]: roundEven,
  [Op.Fract]: (a) => a - Math.floor(a),
  [Op.Pow]: Math.pow,
  [Op.FConvert]: (a) => a,
  [Op.FOEq]: (a, b) => a === b,
  [Op.FONe]: (a, b) => a < b || a > b,
  [Op.FOLt]: (a, b) => a < b,
  [Op.FOLe]: (a, b) => a <= b,
  [Op.FOGt]: (a, b) => a > b,
  [Op.FOGe]: (a, b) => a >= b,
  [Op.FUEq]: (a, b) => !(a < b || a > b),
  [Op.FUNe]: (a, b) => a !== b,
  [Op.FULt]: (a, b) => !(a >= b),
  [Op.FULe]: (a, b) => !(a > b),
  [Op.FUGt]: (a, b) => !(a <= b),
  [Op.FUGe]: (a, b) => !(a < b),
  [Op.IsNan]: Number.isNaN,
  [Op.IsInf]: (a) => Math.abs(a) === Infinity,
};
