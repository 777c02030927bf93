// One model for bit movement. A scalar or vector is a string of bits, lowest lane first, and is described as a list of
// slices of other values. Casts, packs, extracts, bitcasts, bitfields, shifts and masks all come down to such lists.
import { wrap, type Bits } from "../ir/bits.js";
import { constantIndex, laneBits, splatBits } from "../ir/constants.js";
import { Flag } from "../ir/flags.js";
import { ANY_LANE, Op } from "../ir/op.js";
import type { Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { activeBits, lowZeros } from "./known-bits.js";

export const enum Fill {
  /** `width` bits of `source`, from bit `from` up. */
  Bits,
  /** `width` copies of bit `from` of `source`. */
  Sign,
  Zeros,
  Ones,
}

export interface Slice {
  readonly fill: Fill;
  readonly source: Value | null;
  readonly from: number;
  readonly width: number;
}

export type Slices = readonly Slice[];

/** A value that needs more is its own source. */
const MAX_SLICES = 48;
const MAX_DEPTH = 24;
/** As a width to cut: all that is left. A small integer, unlike Infinity, which would box every width. */
export const REST = 1 << 20;

export function sizeOf(type: Type): number {
  return type.bits * type.lanes;
}

/** Counts that come from constants may be boxed, and one of those would box these fields in every slice. */
function sliceOf(fill: Fill, source: Value | null, from: number, width: number): Slice {
  return { fill, source, from: from | 0, width: width | 0 };
}

export function zeros(width: number): Slice {
  return sliceOf(Fill.Zeros, null, 0, width);
}

export function bitsOf(source: Value, from: number, width: number): Slice {
  return sliceOf(Fill.Bits, source, from, width);
}

/** Joins the slice to the last one if it continues it. */
export function append(slices: Slice[], slice: Slice): void {
  if (slice.width <= 0) return;
  const last = slices.length > 0 ? slices[slices.length - 1] : undefined;
  const continues =
    last?.fill === slice.fill &&
    last.source === slice.source &&
    slice.from === last.from + (slice.fill === Fill.Bits ? last.width : 0);
  if (continues) slices[slices.length - 1] = sliceOf(last.fill, last.source, last.from, last.width + slice.width);
  else slices.push(slice);
}

/** Appends bits `from` to `from + width` of `slices` to `out`. */
export function cut(slices: Slices, from: number, width: number, out: Slice[] = []): Slice[] {
  let at = 0;
  for (const slice of slices) {
    const start = Math.max(from - at, 0);
    const end = Math.min(from + width - at, slice.width);
    if (end - start === slice.width) append(out, slice);
    else if (end > start)
      append(out, sliceOf(slice.fill, slice.source, slice.from + (slice.fill === Fill.Bits ? start : 0), end - start));
    at += slice.width;
  }
  return out;
}

export function drawsOn(slices: Slices, source: Value): boolean {
  for (let i = 0; i < slices.length; i++) if (slices[i].source === source) return true;
  return false;
}

function isCurrent(slices: Slices): boolean {
  for (let i = 0; i < slices.length; i++) if (slices[i].source?.has(Flag.Erased)) return false;
  return true;
}

export function sameSlices(a: Slices, b: Slices): boolean {
  return (
    a.length === b.length &&
    a.every(
      (x, i) => x.fill === b[i].fill && x.source === b[i].source && x.from === b[i].from && x.width === b[i].width,
    )
  );
}

/** The value as a source: its own bits, but for those that are known to be zero. */
export function ownSlices(value: Value): Slices {
  const { bits, lanes, isInt } = value.type;
  const low = isInt ? lowZeros(value) : 0;
  const high = isInt ? Math.max(activeBits(value), low) : bits;
  const slices: Slice[] = [];
  for (let lane = 0; lane < lanes; lane++) {
    if (low > 0) append(slices, zeros(low));
    append(slices, bitsOf(value, lane * bits + low, high - low));
    if (high < bits) append(slices, zeros(bits - high));
  }
  return slices;
}

function appendConstant(out: Slice[], bits: Bits, width: number): void {
  if (typeof bits === "bigint") return [bits, bits >> 32n].forEach((half) => appendConstant(out, wrap(half, 32), 32));
  for (let at = 0; at < width;) {
    const isOne = (bits >>> at) & 1;
    const differing = (isOne ? ~bits : bits) >>> at;
    const run = differing === 0 ? width - at : Math.min(31 - Math.clz32(differing & -differing), width - at);
    append(out, sliceOf(isOne ? Fill.Ones : Fill.Zeros, null, 0, run));
    at += run;
  }
}

/** Appends copies of bit `bit` of `slices`. */
function appendSign(out: Slice[], slices: Slices, bit: number, width: number): void {
  const [{ fill, source, from }] = cut(slices, bit, 1);
  append(out, sliceOf(fill === Fill.Bits ? Fill.Sign : fill, source, from, width));
}

/** Does the operation only move bits, given suitable constant operands? */
export function movesBits({ op, type }: Value): boolean {
  return MOVES_BITS[op] === 1 && type.bits > 1;
}

// prettier-ignore
const MOVES_BITS = new Uint8Array(256).map((_, op) => Number([
  Op.ZExt, Op.SExt, Op.Trunc, Op.Bitcast, Op.PackDouble, Op.UnpackDouble, Op.Construct, Op.Extract, Op.Insert, Op.Shuffle,
  Op.Shl, Op.LShr, Op.AShr, Op.And, Op.Or, Op.Xor, Op.Add, Op.Mul, Op.UBitExtract, Op.SBitExtract, Op.BitInsert,
].includes(op)));

/** Describes values, and remembers what it has found. That stays true for as long as the sources stay in place. */
export class SliceAnalysis {
  private readonly known = new Map<Value, Slices>();

  of(value: Value, depth = 0): Slices {
    if (depth > MAX_DEPTH && !value.isConstant) return ownSlices(value);
    let slices = this.known.get(value);
    if (slices === undefined && value.isConstant) this.known.set(value, (slices = constantSlices(value)));
    if (slices === undefined || !isCurrent(slices)) {
      const found = movesBits(value) ? this.describe(value, depth + 1) : null;
      this.known.set(value, (slices = found !== null && found.length <= MAX_SLICES ? found : ownSlices(value)));
    }
    return slices;
  }

  private describe(value: Value, depth: number): Slices | null {
    const { op, type, args, literals } = value;
    const { bits } = type;
    if (args[0].type.bits <= 1) return null;
    const out: Slice[] = [];
    switch (op) {
      case Op.Bitcast:
      case Op.PackDouble:
      case Op.UnpackDouble:
        return this.of(args[0], depth);
      case Op.Construct:
        for (const arg of args) cut(this.of(arg, depth), 0, REST, out);
        return out;
      case Op.Extract:
        return cut(this.of(args[0], depth), literals[0] * bits, bits);
      case Op.Insert:
        return splice(this.of(args[1], depth), this.of(args[0], depth), literals[0] * bits, bits, out);
      case Op.Shuffle: {
        const both = [...this.of(args[0], depth), ...this.of(args[1], depth)];
        for (const lane of literals) cut(both, (lane === ANY_LANE ? 0 : lane) * bits, bits, out);
        return out;
      }
      case Op.And:
      case Op.Or:
      case Op.Xor:
      case Op.Add:
        return this.mayCombine(value) ? combine(value, this.of(args[0], depth), this.of(args[1], depth)) : null;
      case Op.Mul:
        return this.multiply(value, depth);
      default:
        return this.laneWise(value, depth);
    }
  }

  /** It has been described, and as something other than itself. */
  isComposed(value: Value): boolean {
    const slices = this.known.get(value);
    return slices !== undefined && !drawsOn(slices, value);
  }

  /** Most additions are arithmetic, and are not worth describing. */
  private mayCombine({ op, args: [a, b] }: Value): boolean {
    if (op !== Op.Add || activeBits(a) <= lowZeros(b) || activeBits(b) <= lowZeros(a)) return true;
    return this.mayHaveGaps(a) || this.mayHaveGaps(b);
  }

  private mayHaveGaps(value: Value): boolean {
    const { op, args } = value;
    if (op === Op.And) return args.some((mask) => mask.isConstant && this.of(mask).length > 2);
    return op === Op.Or || op === Op.BitInsert || (op === Op.Add && this.isComposed(value));
  }

  /** A multiple is a sum of shifted copies. They must not overlap. */
  private multiply({ type, args }: Value, depth: number): Slices | null {
    const at = Number(args[1].isConstant);
    const factor = splatBits(args[at]);
    if (factor === undefined) return null;
    const span = activeBits(args[1 - at]);
    const shifts: number[] = [];
    let position = 0;
    for (const { fill, width } of this.of(args[at])) {
      if (position >= type.bits) break;
      if (
        fill === Fill.Ones &&
        (Math.min(width, type.bits - position) > 1 || position < (shifts.at(-1) ?? -span) + span)
      )
        return null;
      if (fill === Fill.Ones) shifts.push(position);
      position += width;
    }
    const operand = this.of(args[1 - at], depth);
    const out: Slice[] = [];
    for (let lane = 0; lane < type.lanes; lane++) {
      append(out, zeros(shifts[0] ?? type.bits));
      shifts.forEach((shift, i) => cut(operand, lane * type.bits, (shifts[i + 1] ?? type.bits) - shift, out));
    }
    return out;
  }

  private laneWise({ op, type, args }: Value, depth: number): Slices | null {
    const { bits, lanes } = type;
    const isShift = op >= Op.Shl && op <= Op.AShr;
    const isBitfield = op >= Op.UBitExtract && op <= Op.BitInsert;
    if (isShift && !args[1].isConstant) return null;
    const [offset, count] = isBitfield ? args.slice(-2).map(constantIndex) : [0, 0];
    if (isBitfield && (offset < 0 || count <= 0 || offset + count > bits)) return null;

    const operand = this.of(args[0], depth);
    const from = args[0].type.bits;
    const out: Slice[] = [];
    for (let lane = 0; lane < lanes; lane++) {
      const start = lane * from;
      const shift = isShift ? Number(laneBits(args[1], lane) ?? bits) : 0;
      if (shift >= bits) return null;
      if (op === Op.BitInsert) {
        splice(cut(operand, start, bits), cut(this.of(args[1], depth), start, count), offset, count, out);
      } else if (op === Op.Shl) {
        append(out, zeros(shift));
        cut(operand, start, bits - shift, out);
      } else {
        // All the rest take a field and extend it.
        const low = start + offset + shift;
        const width = isBitfield ? count : Math.min(from, bits) - shift;
        cut(operand, low, width, out);
        if (op === Op.SExt || op === Op.AShr || op === Op.SBitExtract)
          appendSign(out, operand, low + width - 1, bits - width);
        else append(out, zeros(bits - width));
      }
    }
    return out;
  }
}

function constantSlices(constant: Value): Slices {
  const out: Slice[] = [];
  // An undefined lane may as well be zero.
  for (let lane = 0; lane < constant.type.lanes; lane++)
    appendConstant(out, laneBits(constant, lane) ?? wrap(0, constant.type.bits), constant.type.bits);
  return out;
}

function splice(whole: Slices, part: Slices, at: number, width: number, out: Slice[]): Slices {
  cut(whole, 0, at, out);
  cut(part, 0, width, out);
  return cut(whole, at + width, REST, out);
}

/** Where one operand's bits are constant, the result is a constant or the other's. Elsewhere they are its own. */
function combine(value: Value, a: Slices, b: Slices): Slices {
  const { op, type } = value;
  const neutral = op === Op.And ? Fill.Ones : Fill.Zeros;
  const absorbing = op === Op.And ? Fill.Zeros : op === Op.Or ? Fill.Ones : null;
  const out: Slice[] = [];
  /** A carry may reach the bits below this. */
  let carriesTo = 0;
  for (let i = 0, j = 0, endA = 0, endB = 0, at = 0; at < sizeOf(type);) {
    if (endA === at) endA += a[i++].width;
    if (endB === at) endB += b[j++].width;
    const laneEnd = at - (at % type.bits) + type.bits;
    const width = Math.min(endA, endB, laneEnd) - at;
    const [fillA, fillB] = [a[i - 1].fill, b[j - 1].fill];
    if (at >= carriesTo && (fillB === neutral || fillA === absorbing)) cut(a, at, width, out);
    else if (at >= carriesTo && (fillA === neutral || fillB === absorbing)) cut(b, at, width, out);
    else {
      cut(ownSlices(value), at, width, out);
      if (op === Op.Add) carriesTo = laneEnd;
    }
    at += width;
  }
  return out;
}
