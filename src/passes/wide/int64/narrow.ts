import { activeBits } from "../../../analysis/known-bits.js";
import { Op } from "../../../ir/op.js";
import type { Value } from "../../../ir/value.js";
import type { Context } from "../../context.js";
import { Change, type FunctionPass } from "../../pass.js";
import { WORD } from "../two-outputs.js";
import { isWide } from "./halves.js";
import { isSignExtended, isZeroExtended, takesOneMultiply } from "./pairs.js";
import { Splitter } from "./splitter.js";
import {
  escapes,
  fitsSignedWord,
  isSmallMemory,
  isSplittable,
  staysInRange,
  websOf,
  wideInstructions,
} from "./webs.js";

export const narrowInt64: FunctionPass = {
  name: "narrow-int64",
  summary: "Does 64-bit integer work in 32 bits where that is cheaper: widening multiplies, carries and unused halves",
  headline: true,
  scope: "function",
  needs: Change.Values | Change.Uses,
  makes: Change.Values | Change.Uses,
  run(func, context) {
    const members = wideInstructions(func, (value) => isSplittable(value, context) && isWorthTrying(value, context));
    if (members.size === 0) return;
    dropWholeValues(members);
    for (const web of websOf(members)) if (web.length > 1 && !web.every(onlyMovesBits)) narrow(web, context);
  },
};

/** On full-width operands these are long sequences, which a driver knows better how to write. */
function isWorthTrying(value: Value, { target }: Context): boolean {
  const { op, args } = value;
  if (op >= Op.UDiv && op <= Op.SMod) return args.every((arg) => activeBits(arg) <= WORD);
  if (op === Op.UToF || op === Op.SToF) return activeBits(args[0]) <= WORD;
  if (op !== Op.Access && op !== Op.Step) return op !== Op.FToU && op !== Op.FToS;
  if (isSmallMemory(value) || staysInRange(value, target)) return true;
  return target.isBoundsChecked(value) && args.every(fitsSignedWord);
}

/** Such chains are for `repack-bits`. */
function onlyMovesBits({ op, args }: Value): boolean {
  return op >= Op.Shl && op <= Op.AShr ? args[1].isConstant : (op >= Op.ZExt && op <= Op.Trunc) || op === Op.Bitcast;
}

/** A value that is stored or passed on must be computed whole anyway, and so must all that it is made from. */
function dropWholeValues(members: Set<Value>): void {
  const pending = [...members].filter((value) => escapes(value, members));
  for (let value = pending.pop(); value !== undefined; value = pending.pop())
    if (members.delete(value)) for (const arg of value.args) if (isWide(arg.type)) pending.push(arg);
}

function narrow(web: readonly Value[], context: Context): void {
  const splitter = new Splitter(web, context);
  const { draft, pairs } = splitter;
  const products = web.filter((value) => value.op === Op.Mul && pairs.get(value)!.high.block !== null);
  // Several multiplies in place of one would gain nothing over what the driver makes of it.
  const long = products.filter(({ args: [a, b] }) => !takesOneMultiply(pairs.get(a)!, pairs.get(b)!));
  if (long.length === 0 && draft.isCheaperThan(web, context.costs))
    return splitter.commit(products.length > 0 ? "widening-multiply" : "words");

  const isExtended = (arg: Value): boolean => isZeroExtended(pairs.get(arg)!) || isSignExtended(pairs.get(arg)!);
  for (const product of long.filter(({ args }) => args.every(isExtended))) {
    const reason = "one factor is sign-extended and the other zero-extended, which no 32-bit wide multiply does";
    context.missed(product, reason, "Extend both factors alike, or pass int64=lower.");
  }
  draft.discard();
}
