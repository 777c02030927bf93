import { Flag } from "../../ir/flags.js";
import { precision } from "../../ir/float.js";
import { Op } from "../../ir/op.js";
import { sameType, type Type } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { opRange, type Peephole } from "../pass.js";

export const shortenConversions: Peephole = {
  name: "shorten-conversions",
  summary: "Converts directly where a chain of conversions gives the same result",
  headline: true,
  scope: "instruction",
  ops: opRange(Op.ZExt, Op.Bitcast),
  start: (_, context) => ({ visit: (value) => visit(value, context) }),
};

/** The sweep brings each result back here, so that fusing two links at a time shortens a chain of any length. */
function visit(outer: Value, context: Context): void {
  const { target, builder, costs } = context;
  const [inner] = outer.args;
  const widened = widenFirst(outer, context);
  if (widened !== null) return context.replace("through-word", outer, widened);
  if (inner.op < Op.ZExt || inner.op > Op.Bitcast) return;

  const [source] = inner.args;
  const op = fuse(outer, inner, source.type, context);
  if (op === null) return;
  if (op === Op.Copy) return context.replace("round-trip", outer, source);
  const cost = costs.of(op, outer.type, source.type);
  if (op === Op.Bitcast ? cost < Infinity : cost <= costs.ofValue(outer) + costs.ofValue(inner)) {
    const rule = op === Op.UToF || op === Op.SToF ? "direct-to-float" : "direct";
    return context.replace(rule, outer, builder.emit(op, outer.type, [source]));
  }
  const capability = target.missingCapability(source.type) ?? target.missingCapability(outer.type);
  if (capability !== undefined) context.needsCapability(outer, capability);
}

/** Some devices convert a byte faster while it is still part of a word. */
function widenFirst(conversion: Value, { builder, costs }: Context): Value | null {
  const { op, type, args } = conversion;
  if (op !== Op.UToF || args[0].type.bits >= 32) return null;
  const narrow = args[0].op === Op.ZExt ? args[0].args[0] : args[0];
  const words = builder.types.vector(builder.types.int(32), type.lanes);
  const direct = costs.of(op, type, narrow.type);
  const throughWords = costs.of(Op.ZExt, words, narrow.type) + costs.of(op, type, words);
  if (narrow.op === Op.Load || direct === Infinity || direct <= throughWords) return null;
  return builder.emit(op, type, [builder.emit(Op.ZExt, words, [narrow])]);
}

/** The one conversion from `source` that does the work of both; `Op.Copy` if none is needed. */
function fuse(outer: Value, inner: Value, source: Type, context: Context): Op | null {
  const result = outer.type;
  switch (inner.op) {
    case Op.ZExt:
      // The top bit is now clear, so a signed reading is an unsigned one.
      if (outer.op === Op.UToF || outer.op === Op.SToF) return Op.UToF;
      return outer.op >= Op.ZExt && outer.op <= Op.Trunc ? resize(source, result, Op.ZExt) : null;
    case Op.SExt:
      if (outer.op === Op.SToF) return Op.SToF;
      return outer.op === Op.SExt || outer.op === Op.Trunc ? resize(source, result, Op.SExt) : null;
    case Op.Trunc:
      return outer.op === Op.Trunc ? Op.Trunc : null;
    case Op.UToF:
    case Op.SToF:
      return afterIntToFloat(outer, inner, source);
    case Op.FConvert:
      return inner.type.bits > source.bits ? afterWidening(outer, inner, source, context) : null;
    case Op.Bitcast:
      return outer.op !== Op.Bitcast ? null : sameType(source, result) ? Op.Copy : Op.Bitcast;
    default:
      return null;
  }
}

function resize(from: Type, to: Type, extension: Op): Op {
  return to.bits > from.bits ? extension : to.bits < from.bits ? Op.Trunc : Op.Copy;
}

function afterIntToFloat(outer: Value, inner: Value, source: Type): Op | null {
  if (source.bits > precision(inner.type.bits)) return null;
  if (outer.op === Op.FConvert) return inner.op;
  // A value that the integer result cannot hold is undefined, so the wrapped one will do.
  if (outer.op !== Op.FToU && outer.op !== Op.FToS) return null;
  return resize(source, outer.type, inner.op === Op.UToF ? Op.ZExt : Op.SExt);
}

/** Widening a float loses nothing, unless the module asks that denormals be flushed on the way. */
function afterWidening(outer: Value, inner: Value, source: Type, context: Context): Op | null {
  if (outer.op === Op.FToU || outer.op === Op.FToS) return outer.op;
  if (outer.op !== Op.FConvert || [source, inner.type].some(({ bits }) => context.target.flushesDenormals(bits)))
    return null;
  if (outer.type.bits !== source.bits) return Op.FConvert;
  // There and back quiets a signalling NaN.
  return context.mayRelaxMath && !outer.has(Flag.Precise) ? Op.Copy : null;
}
