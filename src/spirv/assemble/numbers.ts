// Literals, in C's syntax. A float goes from its digits to its bits in exact arithmetic, and so is rounded once.
import { bitLength, wrap, type Bits } from "../../ir/bits.js";
import { Kind, Type } from "../../ir/types.js";

export interface NumberType {
  /** For messages. */
  readonly name: string;
  /** What the encoder of literals is to take the bits for. */
  readonly carrier: Type;
  /** Undefined if the text is not a number of this type. */
  parse(text: string): Bits | undefined;
}

interface FloatFormat {
  readonly exponentBits: number;
  readonly fractionBits: number;
  /** The bits of the largest finite value, for a format that uses its last exponent for numbers too. */
  readonly largest?: bigint;
}

/** By the operands of `OpTypeFloat`. */
const FLOAT_FORMATS: Record<string, FloatFormat | undefined> = {
  "16": { exponentBits: 5, fractionBits: 10 },
  "32": { exponentBits: 8, fractionBits: 23 },
  "64": { exponentBits: 11, fractionBits: 52 },
  "16 BFloat16KHR": { exponentBits: 8, fractionBits: 7 },
  "8 Float8E4M3EXT": { exponentBits: 4, fractionBits: 3, largest: 0x7en },
  "8 Float8E5M2EXT": { exponentBits: 5, fractionBits: 2 },
  "6 Float6E2M3EXT": { exponentBits: 2, fractionBits: 3, largest: 0x1fn },
  "6 Float6E3M2EXT": { exponentBits: 3, fractionBits: 2, largest: 0x1fn },
  "4 Float4E2M1EXT": { exponentBits: 2, fractionBits: 1, largest: 0x7n },
};

/** Leading zeros make an integer octal, as they do for spirv-as. */
const INTEGER = /^([-+]?)(?:(0x[\da-f]+)|0([0-7]+)|(0|[1-9]\d*))$/i;
const DECIMAL_FLOAT = /^[-+]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([-+]?\d+))?$/i;
const HEX_FLOAT = /^[-+]?0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([-+]?\d+)$/i;

/** Scaled by this much more than its own digits can undo, a number is beyond every format or rounds to zero. */
const REACH = { decimal: 330, binary: 1080 };

function carrierOf(bits: number, signed: boolean): Type {
  return Object.assign(new Type(0, Kind.Int), { bits, signed });
}

export function integerType(width: number, signed: boolean): NumberType | undefined {
  if (width < 1 || width > 64) return undefined;
  return {
    name: `${signed ? "a signed" : "an unsigned"} ${width}-bit integer`,
    carrier: carrierOf(width, signed),
    parse(text) {
      const [, sign, hex, octal, decimal] = INTEGER.exec(text) ?? [];
      if (sign === undefined) return undefined;
      const number = BigInt(hex ?? decimal ?? `0o${octal}`) * (sign === "-" ? -1n : 1n);
      const value = signed ? BigInt.asIntN(width, number) : BigInt.asUintN(width, number);
      // Hexadecimal gives the bits themselves, and so may set the sign.
      const fits = value === number || (hex !== undefined && BigInt.asUintN(width, number) === number);
      return fits ? wrap(value, width > 32 ? 64 : width) : undefined;
    },
  };
}

export function floatType(width: number, encoding?: string): NumberType | undefined {
  const format = FLOAT_FORMATS[encoding === undefined ? width : `${width} ${encoding}`];
  if (format === undefined) return undefined;
  return {
    name: `a float that fits ${encoding ?? `${width} bits`}, such as 1.5, -2e-3 or 0x1.8p+0`,
    carrier: carrierOf(width, false),
    parse(text) {
      const size = decimalFloat(text, format) ?? hexFloat(text, format);
      return size === undefined ? undefined : wrap(text[0] === "-" ? size | (1n << BigInt(width - 1)) : size, width);
    },
  };
}

function decimalFloat(text: string, format: FloatFormat): bigint | undefined {
  const [, whole, fraction = "", power = "0"] = DECIMAL_FLOAT.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const exponent = clamp(Number(power), REACH.decimal + text.length) - fraction.length;
  const [digits, scale] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(exponent))];
  const { bits } = exponent < 0 ? nearest(digits, scale, format) : nearest(digits * scale, 1n, format);
  return isFinite(bits, format) ? bits : undefined;
}

/** Infinities and NaNs are written as the numbers that their bits would be if the last exponent were like any other. */
function hexFloat(text: string, format: FloatFormat): bigint | undefined {
  const [, whole, fraction = "", power] = HEX_FLOAT.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const exponent = BigInt(clamp(Number(power), REACH.binary + 4 * text.length) - 4 * fraction.length);
  const digits = BigInt(`0x${whole}${fraction}`);
  const { bits, exact } =
    exponent < 0 ? nearest(digits, 1n << -exponent, format) : nearest(digits << exponent, 1n, format);
  return isFinite(bits, format) || (exact && bitLength(bits) <= format.exponentBits + format.fractionBits)
    ? bits
    : undefined;
}

function clamp(value: number, reach: number): number {
  return Math.max(-reach, Math.min(value, reach));
}

function isFinite(bits: bigint, { exponentBits, fractionBits, largest }: FloatFormat): boolean {
  return largest === undefined ? bits >> BigInt(fractionBits) < 2 ** exponentBits - 1 : bits <= largest;
}

/** The float nearest to a fraction, ties to even, as if its exponent field had no upper end. */
function nearest(
  numerator: bigint,
  denominator: bigint,
  { exponentBits, fractionBits }: FloatFormat,
): { bits: bigint; exact: boolean } {
  if (numerator === 0n) return { bits: 0n, exact: true };
  const over = (power: number): [bigint, bigint] =>
    power < 0 ? [numerator << BigInt(-power), denominator] : [numerator, denominator << BigInt(power)];

  const estimate = bitLength(numerator) - bitLength(denominator);
  const [top, bottom] = over(estimate);
  // Denormals share the least exponent, and lack the leading bit.
  const leastExponent = 2 - 2 ** (exponentBits - 1);
  const exponent = Math.max(top < bottom ? estimate - 1 : estimate, leastExponent);

  const [dividend, divisor] = over(exponent - fractionBits);
  const [significand, twiceLost] = [dividend / divisor, 2n * (dividend % divisor)];
  const roundsUp = twiceLost > divisor || (twiceLost === divisor && (significand & 1n) === 1n);
  // The leading bit adds one to the exponent field, and a carry out of the significand another.
  const bits = (BigInt(exponent - leastExponent) << BigInt(fractionBits)) + significand + BigInt(roundsUp);
  return { bits, exact: twiceLost === 0n };
}
