// A pack that converts is a conversion and then a bitcast. The bitcasts always cancel; the conversions seldom do.
import { cut, Fill, type SliceAnalysis } from "../../analysis/slices.js";
import { pathTo } from "../../ir/builder.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { packOf, PACKS } from "../../ir/packs.js";
import { sameType } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import type { Context } from "../context.js";

export function simplifyPack(value: Value, slices: SliceAnalysis, context: Context): void {
  if (value.op === Op.Extract) unpackInPlace(value, slices, context);
  else if (PACKS.has(value.op)) cancelPack(value, context);
  else cancelUnpack(value, slices, context);
}

/** Every unsigned code survives the trip through a float. The lowest signed code does not, nor a half's NaNs. */
function cancelPack(pack: Value, context: Context): void {
  const [unpack] = pack.args;
  if (unpack.op !== pack.op + 1) return;
  const isExact = pack.op === Op.PackUnorm8 || pack.op === Op.PackUnorm16;
  if (isExact || (pack.op === Op.PackHalf && context.mayRelaxMath && !pack.has(Flag.Precise))) {
    context.replace("cancel", pack, unpack.args[0]);
  }
}

function cancelUnpack(unpack: Value, slices: SliceAnalysis, context: Context): void {
  const [word] = unpack.args;
  // Whatever the first trip loses, a second loses nothing more.
  if (word.op === unpack.op - 1 && word.args[0].op === unpack.op && unpack.op !== Op.UnpackHalf) {
    return context.replace("cancel", unpack, word.args[0]);
  }
  const [{ fill, source, width }] = slices.of(word);
  const halves = context.module.types.vector(context.module.types.float(16), 2);
  if (unpack.op === Op.UnpackHalf && fill === Fill.Bits && width === 32 && sameType(source!.type, halves)) {
    context.replace("convert-directly", unpack, context.builder.emit(Op.FConvert, unpack.type, [source!]));
  }
}

/** One lane of an unpack needs one code, which can be unpacked from where it lies without being moved first. */
function unpackInPlace(extract: Value, slices: SliceAnalysis, context: Context): void {
  const [unpack] = extract.args;
  if (unpack.op < Op.UnpackHalf || unpack.op > Op.UnpackSnorm16 || PACKS.has(unpack.op) || unpack.uses > 1) return;
  const bits = 32 / packOf(unpack.op).lanes;
  const [{ fill, source, from, width }] = cut(slices.of(unpack.args[0]), extract.literals[0] * bits, bits);
  if (fill !== Fill.Bits || width !== bits || from % bits !== 0 || source === unpack.args[0]) return;
  if (!sameType(source!.type, unpack.args[0].type)) return;
  const { builder } = context;
  context.replace(
    "unpack-in-place",
    extract,
    builder.extract(builder.emit(unpack.op, unpack.type, [source!]), pathTo(from / bits)),
  );
}
