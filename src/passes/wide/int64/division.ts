// 64-bit division on words, without a branch or a loop, so that it fits wherever the instruction stood.
import { Op } from "../../../ir/op.js";
import type { Value } from "../../../ir/value.js";
import { WORD } from "../two-outputs.js";
import {
  addOrSubtract,
  compare,
  isNegative,
  isZeroExtended,
  magnitude,
  multiply,
  negateIf,
  pair,
  select,
  shift,
  type Pair,
} from "./pairs.js";
import type { Words } from "./words.js";

const DIGIT = WORD / 2;
const DIGIT_MASK = 2 ** DIGIT - 1;

/** Any of the five divisions and remainders. */
export function divide(w: Words, op: Op, a: Pair, b: Pair): Pair {
  if (op === Op.UDiv) return quotient(w, a, b);
  if (op === Op.URem) return remainder(w, a, b);
  const signsDiffer = w.apply(Op.Ne, isNegative(w, a), isNegative(w, b));
  if (op === Op.SDiv) return negateIf(w, signsDiffer, quotient(w, magnitude(w, a), magnitude(w, b)));
  const rest = negateIf(w, isNegative(w, a), remainder(w, magnitude(w, a), magnitude(w, b)));
  if (op === Op.SRem) return rest;
  const needsDivisor = w.apply(Op.And, signsDiffer, compare(w, Op.Ne, rest, pair(w, 0, 0)));
  return select(w, needsDivisor, addOrSubtract(w, Op.Add, rest, b), rest);
}

function remainder(w: Words, a: Pair, b: Pair): Pair {
  if (isZeroExtended(a) && isZeroExtended(b)) return pair(w, w.apply(Op.URem, a.low, b.low), 0);
  return leftOver(w, a, b, quotient(w, a, b));
}

function leftOver(w: Words, a: Pair, b: Pair, times: Pair): Pair {
  return addOrSubtract(w, Op.Sub, a, multiply(w, times, b));
}

/** Long division by the divisor's leading 32 bits. Both sizes of divisor share the one costly step. */
function quotient(w: Words, a: Pair, b: Pair): Pair {
  if (isZeroExtended(a) && isZeroExtended(b)) return pair(w, w.apply(Op.UDiv, a.low, b.low), 0);
  const isShort = w.apply(Op.Eq, b.high, 0);
  const leadingWord = w.select(isShort, b.low, b.high);
  const top = w.apply(Op.And, w.topBit(leadingWord), WORD - 1);
  const zeros = w.apply(Op.Xor, top, WORD - 1);
  const normalized = shift(w, Op.Shl, b, zeros);

  // A short divisor goes into the high word first. For a long one, halving the dividend makes the step fit.
  const high = w.apply(Op.UDiv, a.high, leadingWord);
  const rest = pair(w, a.low, w.apply(Op.Sub, a.high, w.apply(Op.Mul, high, leadingWord)));
  const dividend = select(w, isShort, shift(w, Op.Shl, rest, zeros), shift(w, Op.LShr, a, 1));
  const low = divideByWord(w, dividend, w.select(isShort, normalized.low, normalized.high));

  // Ignoring a long divisor's tail makes the estimate at most one too large. One less than that cannot overflow.
  const estimate = w.apply(Op.LShr, low, top);
  const atLeast = w.select(w.apply(Op.Eq, estimate, 0), 0, w.apply(Op.Sub, estimate, 1));
  const goesAgain = compare(w, Op.UGe, leftOver(w, a, b, pair(w, atLeast, 0)), b);
  const exact = w.apply(Op.Add, atLeast, w.select(goesAgain, 1, 0));
  return select(w, isShort, { low, high }, pair(w, exact, 0));
}

/** The divisor has its top bit set and exceeds the dividend's high word, so the quotient is two 16-bit digits. */
function divideByWord(w: Words, { low, high }: Pair, divisor: Value): Value {
  const upperDigit = w.apply(Op.LShr, low, DIGIT);
  const first = quotientDigit(w, high, upperDigit, divisor);
  const rest = w.apply(Op.Sub, appendDigit(w, high, upperDigit), w.apply(Op.Mul, first, divisor));
  return appendDigit(w, first, quotientDigit(w, rest, w.apply(Op.And, low, DIGIT_MASK), divisor));
}

function appendDigit(w: Words, word: Value, digit: Value): Value {
  return w.apply(Op.Or, w.apply(Op.Shl, word, DIGIT), digit);
}

/** A step of Knuth's algorithm D: the guess from the divisor's first digit is at most two too large. */
function quotientDigit(w: Words, rest: Value, nextDigit: Value, divisor: Value): Value {
  const leading = w.apply(Op.LShr, divisor, DIGIT);
  const guess = w.apply(Op.UDiv, rest, leading);
  const available = appendDigit(w, w.apply(Op.Sub, rest, w.apply(Op.Mul, guess, leading)), nextDigit);
  const needed = w.apply(Op.Mul, guess, w.apply(Op.And, divisor, DIGIT_MASK));
  const excess = w.select(w.apply(Op.UGt, w.apply(Op.Sub, needed, available), divisor), 2, 1);
  return w.apply(Op.Sub, guess, w.select(w.apply(Op.UGt, needed, available), excess, 0));
}
