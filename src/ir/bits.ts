/**
 * A scalar's bit pattern, zero-extended: a number up to 32 bits, a bigint at 64. Floats are held this way too,
 * because a JavaScript number does not keep the bits of a NaN.
 */
export type Bits = number | bigint;

/** The low `width` bits of any integer. */
export function wrap(value: Bits, width: number): Bits {
  if (width > 32) return BigInt.asUintN(width, BigInt(value));
  if (typeof value === "bigint") return Number(BigInt.asUintN(width, value));
  return (value << (32 - width)) >>> (32 - width);
}

/** The two's-complement reading of `width` bits. */
export function signed(bits: Bits, width: number): Bits {
  return typeof bits === "bigint" ? BigInt.asIntN(width, bits) : (bits << (32 - width)) >> (32 - width);
}

export function isZero(bits: Bits): boolean {
  return bits === 0 || bits === 0n;
}

/** The number of bits up to the highest one that is set. */
export function bitLength(bits: Bits): number {
  return typeof bits === "number" ? 32 - Math.clz32(bits) : bits === 0n ? 0 : bits.toString(2).length;
}

/** The base-2 logarithm of a power of two, and -1 for any other value. */
export function exactLog2(bits: Bits): number {
  const single = typeof bits === "number" ? (bits & (bits - 1)) === 0 : (bits & (bits - 1n)) === 0n;
  return single ? bitLength(bits) - 1 : -1;
}

/** The same bit string cut into lanes of another width, lowest bits first. */
export function regroup(lanes: readonly Bits[], from: number, to: number): Bits[] {
  if (from === to) return [...lanes];
  const whole = lanes.reduceRight((high: bigint, lane) => (high << BigInt(from)) | BigInt(lane), 0n);
  return Array.from({ length: (lanes.length * from) / to }, (_, lane) => wrap(whole >> BigInt(lane * to), to));
}
