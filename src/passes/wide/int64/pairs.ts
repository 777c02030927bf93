// 64-bit integer arithmetic on pairs of words.
import { activeBits, isNonNegative } from "../../../analysis/known-bits.js";
import { laneBits, splatBits } from "../../../ir/constants.js";
import { Op } from "../../../ir/op.js";
import { operations } from "../../../ir/operations.js";
import type { Value } from "../../../ir/value.js";
import { WORD } from "../two-outputs.js";
import type { Word, Words } from "./words.js";

export interface Pair {
  readonly low: Value;
  readonly high: Value;
}

export function pair(w: Words, low: Word, high: Word): Pair {
  return { low: w.value(low), high: w.value(high) };
}

export function extend(w: Words, word: Value, isSigned: boolean): Pair {
  return pair(w, word, isSigned ? w.sign(word) : 0);
}

export function isZeroExtended({ high }: Pair): boolean {
  return splatBits(high) === 0;
}

export function isSignExtended({ low, high }: Pair): boolean {
  if (high.op === Op.AShr) return high.args[0] === low && splatBits(high.args[1]) === WORD - 1;
  if (splatBits(high) === 0) return isNonNegative(low);
  for (let lane = 0; lane < low.type.lanes; lane++) {
    const bits = laneBits(low, lane);
    if (bits === undefined || laneBits(high, lane) !== (Number(bits) >> (WORD - 1)) >>> 0) return false;
  }
  return true;
}

/** An operation in which the two words have nothing to do with each other. */
export function bitwise(w: Words, op: Op, a: Pair, ...rest: Pair[]): Pair {
  return {
    low: w.apply(op, a.low, ...rest.map(({ low }) => low)),
    high: w.apply(op, a.high, ...rest.map(({ high }) => high)),
  };
}

export function select(w: Words, condition: Value, a: Pair, b: Pair): Pair {
  return { low: w.select(condition, a.low, b.low), high: w.select(condition, a.high, b.high) };
}

export function addOrSubtract(w: Words, op: Op.Add | Op.Sub, a: Pair, b: Pair): Pair {
  const { low, high } = bitwise(w, op, a, b);
  return { low, high: w.apply(op, high, w.secondOutput(op === Op.Add ? Op.AddCarry : Op.SubBorrow, a.low, b.low)) };
}

export function negate(w: Words, a: Pair): Pair {
  return addOrSubtract(w, Op.Sub, pair(w, 0, 0), a);
}

export function isNegative(w: Words, a: Pair): Value {
  return w.apply(Op.SLt, a.high, 0);
}

export function negateIf(w: Words, condition: Value, a: Pair): Pair {
  return select(w, condition, negate(w, a), a);
}

export function magnitude(w: Words, a: Pair): Pair {
  return negateIf(w, isNegative(w, a), a);
}

/** The one 32-bit multiply that gives the whole product, if there is one. */
function wideningMultiply(a: Pair, b: Pair): Op | null {
  if (isZeroExtended(a) && isZeroExtended(b)) return Op.UMulWide;
  return isSignExtended(a) && isSignExtended(b) ? Op.SMulWide : null;
}

/** A factor with no low word leaves only one of the three partial products. */
export function takesOneMultiply(a: Pair, b: Pair): boolean {
  return wideningMultiply(a, b) !== null || splatBits(a.low) === 0 || splatBits(b.low) === 0;
}

export function multiply(w: Words, a: Pair, b: Pair): Pair {
  const low = w.apply(Op.Mul, a.low, b.low);
  const widening = wideningMultiply(a, b);
  const high = w.secondOutput(widening ?? Op.UMulWide, a.low, b.low);
  if (widening !== null) return { low, high };
  const cross = w.apply(Op.Add, w.apply(Op.Mul, a.low, b.high), w.apply(Op.Mul, a.high, b.low));
  return { low, high: w.apply(Op.Add, high, cross) };
}

/** `count` is a word, and less than 64. */
export function shift(w: Words, op: Op, a: Pair, count: Word): Pair {
  const isLeft = op === Op.Shl;
  const [forth, back] = isLeft ? [Op.Shl, Op.LShr] : [Op.LShr, Op.Shl];
  const [giver, taker] = isLeft ? [a.low, a.high] : [a.high, a.low];
  const isShort = activeBits(w.value(count)) <= Math.log2(WORD);
  const within = isShort ? w.value(count) : w.apply(Op.And, count, WORD - 1);
  // A shift by the whole width is undefined, so the bits that cross over take two steps unless the count is known.
  const crossing = splatBits(within)
    ? w.apply(back, giver, w.apply(Op.Sub, WORD, within))
    : splatBits(within) === 0
      ? 0
      : w.apply(back, w.apply(back, giver, 1), w.apply(Op.Xor, within, WORD - 1));
  let given = w.apply(op, giver, within);
  let taken = w.apply(Op.Or, w.apply(forth, taker, within), crossing);
  if (!isShort) {
    const isLong = w.apply(Op.UGe, count, WORD);
    taken = w.select(isLong, given, taken);
    given = w.select(isLong, op === Op.AShr ? w.sign(giver) : 0, given);
  }
  return isLeft ? { low: given, high: taken } : { low: taken, high: given };
}

export function compare(w: Words, op: Op, a: Pair, b: Pair): Value {
  if (isSignExtended(a) && isSignExtended(b)) return w.apply(op, a.low, b.low);
  switch (op) {
    case Op.Eq:
    case Op.Ne: {
      const { low, high } = bitwise(w, op, a, b);
      return w.apply(op === Op.Eq ? Op.And : Op.Or, low, high);
    }
    case Op.UGt:
    case Op.UGe:
    case Op.SGt:
    case Op.SGe:
      return compare(w, operations[op].mirror!, b, a);
    default: {
      const lows = w.apply(op === Op.ULt || op === Op.SLt ? Op.ULt : Op.ULe, a.low, b.low);
      const highs = w.apply(op === Op.ULt || op === Op.ULe ? Op.ULt : Op.SLt, a.high, b.high);
      return w.apply(Op.Or, highs, w.apply(Op.And, w.apply(Op.Eq, a.high, b.high), lows));
    }
  }
}

/** `a` where `a op b` holds, and otherwise `b`. */
export function prefer(w: Words, op: Op, a: Pair, b: Pair): Pair {
  return select(w, compare(w, op, a, b), a, b);
}
