// Conversions between floats and pairs of words. Each rounds once, as the instruction that it stands for does.
import { Flag } from "../../../ir/flags.js";
import { fromNumber } from "../../../ir/float.js";
import { Op } from "../../../ir/op.js";
import type { Type } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import { WORD } from "../two-outputs.js";
import {
  compare,
  extend,
  isNegative,
  isSignExtended,
  isZeroExtended,
  magnitude,
  negateIf,
  pair,
  shift,
  type Pair,
} from "./pairs.js";
import type { Words } from "./words.js";

const SINGLE_BIAS = 127;
const SINGLE_FRACTION_BITS = 23;

function constant(w: Words, type: Type, number: number): Value {
  return w.context.module.constants.splat(type, fromNumber(number, type.bits)!);
}

/** A driver must not merge the steps of a conversion with the arithmetic around it. */
function exactly(w: Words, op: Op, a: Value, b: Value): Value {
  const result = w.context.builder.emit(op, a.type, [a, b]);
  if (w.context.target.permitsRelaxedMath()) result.flags |= Flag.Precise;
  return result;
}

/** `Op.SToF` needs a rounding mode that treats both signs alike. */
export function toFloat(w: Words, op: Op, type: Type, a: Pair): Value {
  if (isZeroExtended(a)) return w.emit(Op.UToF, type, a.low);
  if (op === Op.SToF && isSignExtended(a)) return w.emit(op, type, a.low);
  if (type.bits === 64) {
    const high = exactly(w, Op.FMul, w.emit(op, type, a.high), constant(w, type, 2 ** WORD));
    return exactly(w, Op.FAdd, high, w.emit(Op.UToF, type, a.low));
  }
  if (op === Op.SToF) {
    const unsigned = toFloat(w, Op.UToF, type, magnitude(w, a));
    return w.select(isNegative(w, a), w.apply(Op.FNeg, unsigned), unsigned);
  }
  // Whatever needs the high word overflows a half, as the largest word does.
  if (type.bits === 16) return w.emit(op, type, w.select(w.apply(Op.Eq, a.high, 0), a.low, -1));

  // The leading word, made odd if any bit below it is set, rounds as the whole number does.
  const dropped = w.apply(Op.Add, w.topBit(a.high), 1);
  const leading = shift(w, Op.LShr, a, dropped).low;
  const isInexact = compare(w, Op.Ne, shift(w, Op.Shl, pair(w, leading, 0), dropped), a);
  const rounded = w.emit(op, type, w.apply(Op.Or, leading, w.select(isInexact, 1, 0)));
  const scale = w.apply(Op.Shl, w.apply(Op.Add, dropped, SINGLE_BIAS), SINGLE_FRACTION_BITS);
  return exactly(w, Op.FMul, rounded, w.emit(Op.Bitcast, type, scale));
}

export function fromFloat(w: Words, op: Op, x: Value): Pair {
  const { type } = x;
  if (type.bits === 16) return extend(w, w.emit(op, w.type, x), op === Op.FToS);
  if (op === Op.FToS) {
    const isBelowZero = w.apply(Op.FOLt, x, constant(w, type, 0));
    return negateIf(w, isBelowZero, fromFloat(w, Op.FToU, w.select(isBelowZero, w.apply(Op.FNeg, x), x)));
  }
  // Both words hold only bits of the significand, so no step rounds.
  const high = w.emit(op, w.type, exactly(w, Op.FMul, x, constant(w, type, 2 ** -WORD)));
  const taken = exactly(w, Op.FMul, w.emit(Op.UToF, type, high), constant(w, type, 2 ** WORD));
  return { low: w.emit(op, w.type, exactly(w, Op.FSub, x, taken)), high };
}
