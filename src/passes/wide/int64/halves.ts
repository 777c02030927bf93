// The ways between a value whose lanes are read 64 bits at a time and its pair of words.
import { regroup } from "../../../ir/bits.js";
import { pathTo } from "../../../ir/builder.js";
import { laneBits } from "../../../ir/constants.js";
import { Op } from "../../../ir/op.js";
import { sameType, type Type } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import { substitute, type Context } from "../../context.js";
import { WORD } from "../two-outputs.js";
import { pair, type Pair } from "./pairs.js";
import type { Words } from "./words.js";

/** Of a scalar or a vector. */
export function isWide(type: Type): boolean {
  return type.bits === 2 * WORD && type.isInt;
}

/** The vector of two words, low first. Null if the target cannot cast to one. */
export function twoWords({ module: { types }, target }: Context): Type | null {
  const type = types.vector(types.int(WORD), 2);
  return target.supports(Op.Bitcast, type) ? type : null;
}

function cast({ builder }: Context, value: Value, type: Type): Value {
  return sameType(value.type, type) ? value : builder.emit(Op.Bitcast, type, [value]);
}

function concatenate({ builder }: Context, type: Type, parts: Value[]): Value {
  return parts.length === 1 ? parts[0] : builder.emit(Op.Construct, type, parts);
}

function lanesOf({ builder }: Context, value: Value, first: number, count: number): Value {
  if (count === value.type.lanes) return value;
  const lanes = Array.from({ length: count }, (_, i) => first + i);
  return count === 1 ? builder.extract(value, pathTo(first)) : builder.shuffle(value, value, lanes);
}

/** Without `twoWords`, the value must be a 64-bit integer. */
export function split(w: Words, whole: Value): Pair {
  const { context } = w;
  const both = twoWords(context);
  if (both === null)
    return { low: w.emit(Op.Trunc, w.type, whole), high: w.emit(Op.Trunc, w.type, byOneWord(w, Op.LShr, whole)) };
  const size = whole.type.lanes / w.type.lanes;
  const chunks = Array.from({ length: w.type.lanes }, (_, i) =>
    cast(context, lanesOf(context, whole, i * size, size), both),
  );
  const half = (index: number): Value =>
    concatenate(
      context,
      w.type,
      chunks.map((chunk) => lanesOf(context, chunk, index, 1)),
    );
  return { low: half(0), high: half(1) };
}

/** Without `twoWords`, the type must be a 64-bit integer. */
export function join(w: Words, { low, high }: Pair, type: Type): Value {
  const { context } = w;
  const both = twoWords(context);
  if (both === null)
    return w.apply(Op.Or, w.emit(Op.ZExt, type, low), byOneWord(w, Op.Shl, w.emit(Op.ZExt, type, high)));
  const chunkType = context.module.types.vector(type.scalar, type.lanes / w.type.lanes);
  const chunks = Array.from({ length: w.type.lanes }, (_, i) => {
    const words = [lanesOf(context, low, i, 1), lanesOf(context, high, i, 1)];
    return cast(context, concatenate(context, both, words), chunkType);
  });
  return concatenate(context, type, chunks);
}

function byOneWord(w: Words, op: Op, wide: Value): Value {
  return w.apply(op, wide, w.context.module.constants.splat(wide.type, WORD));
}

export function splitConstant(w: Words, constant: Value): Pair {
  const { constants } = w.context.module;
  if (constant.op === Op.Undef) return pair(w, constants.undef(w.type), constants.undef(w.type));
  const lanes = Array.from({ length: w.type.lanes }, (_, i) => regroup([laneBits(constant, i) ?? 0n], 2 * WORD, WORD));
  const half = (index: number): Value =>
    constants.fromLanes(
      w.type,
      lanes.map((words) => words[index]),
    );
  return { low: half(0), high: half(1) };
}

/** Redirects the uses of a composite to its parts, which are put together only for a user that wants them all. */
export function substituteParts(whole: Value, parts: Value[], { builder }: Context): void {
  for (const extract of whole.users.filter(({ op }) => op === Op.Extract)) {
    substitute(extract, builder.before(whole).extract(parts[extract.literals[0]], extract.literals.slice(1)));
    extract.erase();
  }
  if (whole.uses > 0) substitute(whole, builder.before(whole).emit(Op.Construct, whole.type, parts));
}
