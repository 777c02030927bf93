// IEEE 754 arithmetic on bit patterns. Each result is computed exactly and rounded once, so that no width inherits
// a second rounding from JavaScript's doubles. Where devices may differ (NaNs, denormals, overflow) there is no answer.
import { bitLength, wrap, type Bits } from "./bits.js";

export const enum Rounding {
  NearestEven,
  TowardZero,
  /** Only results that need no rounding are known. */
  Exact,
}

/** The number `±magnitude * 2^exponent`. */
export interface Real {
  readonly negative: boolean;
  readonly magnitude: bigint;
  readonly exponent: number;
}

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);
const double = new Float64Array(1);
const doubleBits = new BigUint64Array(double.buffer);

function fractionBits(width: number): number {
  return width === 16 ? 10 : width === 32 ? 23 : 52;
}

function exponentBias(width: number): number {
  return width === 16 ? 15 : width === 32 ? 127 : 1023;
}

/** The number of significant bits that a float of this width holds. */
export function precision(width: number): number {
  return fractionBits(width) + 1;
}

function fields(bits: Bits, width: number): { negative: boolean; biased: number; fraction: bigint } {
  const all = BigInt(bits);
  const fraction = BigInt.asUintN(fractionBits(width), all);
  const biased = Number(BigInt.asUintN(width - 1, all) >> BigInt(fractionBits(width)));
  return { negative: all >> BigInt(width - 1) === 1n, biased, fraction };
}

/** The float as a JavaScript number, which is exact but for the payload of a NaN. */
export function toNumber(bits: Bits, width: number): number {
  if (width === 32) {
    singleBits[0] = bits as number;
    return single[0];
  }
  const { negative, biased, fraction } = fields(bits, width);
  const bias = exponentBias(width);
  const significand = Number(fraction) / 2 ** fractionBits(width) + (biased === 0 ? 0 : 1);
  const finite = significand * 2 ** (Math.max(biased, 1) - bias);
  const size = biased <= 2 * bias ? finite : fraction === 0n ? Infinity : NaN;
  return negative ? -size : size;
}

/** As `toNumber`, but undefined for a NaN or a denormal, which devices treat as they please. */
export function toOrdinary(bits: Bits, width: number): number | undefined {
  const number = toNumber(bits, width);
  return number === 0 || Math.abs(number) >= 2 ** (1 - exponentBias(width)) ? number : undefined;
}

/** The exact value of a zero or a normal float. */
export function toReal(bits: Bits, width: number): Real | undefined {
  const { negative, biased, fraction } = fields(bits, width);
  if (biased === 0) return fraction === 0n ? { negative, magnitude: 0n, exponent: 0 } : undefined;
  if (biased > 2 * exponentBias(width)) return undefined;
  const magnitude = fraction | (1n << BigInt(fractionBits(width)));
  return { negative, magnitude, exponent: biased - exponentBias(width) - fractionBits(width) };
}

export function realOfInteger(value: Bits): Real {
  return { negative: value < 0, magnitude: BigInt(value < 0 ? -value : value), exponent: 0 };
}

/** Rounds to a zero or a normal float. Undefined on overflow or underflow. */
export function round(real: Real, width: number, rounding: Rounding): Bits | undefined {
  const sign = real.negative ? 1n << BigInt(width - 1) : 0n;
  if (real.magnitude === 0n) return wrap(sign, width);

  const length = bitLength(real.magnitude);
  const biased = real.exponent + length - 1 + exponentBias(width);
  if (biased < 1) return undefined;

  const excess = BigInt(length - precision(width));
  let significand = real.magnitude >> excess;
  const lost = excess > 0n ? real.magnitude - (significand << excess) : 0n;
  if (lost !== 0n) {
    if (rounding === Rounding.Exact) return undefined;
    const half = 1n << (excess - 1n);
    if (rounding === Rounding.NearestEven && (lost > half || (lost === half && significand & 1n))) significand++;
  }

  // The significand's leading bit adds one to the exponent field, and two if rounding carried out of it.
  const shift = BigInt(fractionBits(width));
  const size = (BigInt(biased - 1) << shift) + significand;
  return size >> shift > 2 * exponentBias(width) ? undefined : wrap(sign | size, width);
}

/** The float that equals `number`, if there is a zero or a normal one. */
export function fromNumber(number: number, width: number): Bits | undefined {
  double[0] = number;
  const real = toReal(doubleBits[0], 64);
  return real && round(real, width, Rounding.Exact);
}

export function negate(real: Real): Real {
  return { ...real, negative: !real.negative };
}

export function sum(a: Real, b: Real): Real {
  const exponent = Math.min(a.exponent, b.exponent);
  const scaled = (real: Real): bigint =>
    (real.negative ? -real.magnitude : real.magnitude) << BigInt(real.exponent - exponent);
  const total = scaled(a) + scaled(b);
  if (total === 0n) return { negative: a.negative && b.negative, magnitude: 0n, exponent };
  return { ...realOfInteger(total), exponent };
}

export function product(a: Real, b: Real): Real {
  return {
    negative: a.negative !== b.negative,
    magnitude: a.magnitude * b.magnitude,
    exponent: a.exponent + b.exponent,
  };
}

/** The quotient, if it has a finite binary expansion. */
export function quotient(a: Real, b: Real): Real | undefined {
  // A divisor's significand has at most 52 factors of two.
  const scaled = a.magnitude << 52n;
  if (b.magnitude === 0n || scaled % b.magnitude !== 0n) return undefined;
  return {
    negative: a.negative !== b.negative,
    magnitude: scaled / b.magnitude,
    exponent: a.exponent - b.exponent - 52,
  };
}
