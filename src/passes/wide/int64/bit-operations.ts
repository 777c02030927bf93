// Counts, searches and bitfields on pairs of words.
import { Op } from "../../../ir/op.js";
import type { Value } from "../../../ir/value.js";
import { WORD } from "../two-outputs.js";
import { addOrSubtract, bitwise, pair, select, shift, type Pair } from "./pairs.js";
import type { Words } from "./words.js";

/** `Op.BitCount` or one of the three searches, as a signed word. */
export function countOrFind(w: Words, op: Op, a: Pair): Value {
  if (op === Op.FindSMsb) {
    const sign = w.sign(a.high);
    return countOrFind(w, Op.FindUMsb, bitwise(w, Op.Xor, a, pair(w, sign, sign)));
  }
  const { low, high } = bitwise(w, op, a);
  if (op === Op.BitCount) return w.apply(Op.Add, low, high);
  const isInLow = op === Op.FindLsb ? w.apply(Op.Ne, a.low, 0) : w.apply(Op.Eq, a.high, 0);
  // The -1 that says that no bit was found stays as it is.
  return w.select(isInLow, low, w.apply(Op.Or, high, WORD));
}

/** The lowest `count` bits, up to all 64. */
function ones(w: Words, count: Value): Pair {
  const one = pair(w, 1, 0);
  const some = addOrSubtract(w, Op.Sub, shift(w, Op.Shl, one, count), one);
  return select(w, w.apply(Op.Eq, count, 2 * WORD), pair(w, -1, -1), some);
}

export function extractField(w: Words, a: Pair, offset: Value, count: Value, isSigned: boolean): Pair {
  const mask = ones(w, count);
  const field = bitwise(w, Op.And, shift(w, Op.LShr, a, offset), mask);
  if (!isSigned) return field;
  const signBit = bitwise(w, Op.Xor, mask, shift(w, Op.LShr, mask, 1));
  return addOrSubtract(w, Op.Sub, bitwise(w, Op.Xor, field, signBit), signBit);
}

export function insertField(w: Words, base: Pair, field: Pair, offset: Value, count: Value): Pair {
  const differences = bitwise(w, Op.Xor, base, shift(w, Op.Shl, field, offset));
  return bitwise(w, Op.Xor, base, bitwise(w, Op.And, differences, shift(w, Op.Shl, ones(w, count), offset)));
}
