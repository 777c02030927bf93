// Which instructions can be said in words, and which of them must be rewritten together.
import { activeBits } from "../../../analysis/known-bits.js";
import { Flag } from "../../../ir/flags.js";
import { Rounding } from "../../../ir/float.js";
import type { Func } from "../../../ir/function.js";
import { Op } from "../../../ir/op.js";
import type { Target } from "../../../ir/target.js";
import { Kind, Space } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import type { Context } from "../../context.js";
import { hasTwoOutputs, WORD } from "../two-outputs.js";
import { isWide, twoWords } from "./halves.js";

function touchesWide({ type, args }: Value): boolean {
  for (let i = 0; i < args.length; i++) if (isWide(args[i].type)) return true;
  return isWide(type);
}

/** The function's instructions that take or give a 64-bit integer and pass `test`, operands first. */
export function wideInstructions(func: Func, test: (value: Value) => boolean): Set<Value> {
  const found = new Set<Value>();
  for (const value of func.instructions) if (touchesWide(value) && test(value)) found.add(value);
  return found;
}

/** Is every index that can be in bounds small enough for a signed word? */
export function isSmallMemory({ op, type: { space } }: Value): boolean {
  if (space === Space.Local || space === Space.Private || space === Space.Shared) return true;
  return op === Op.Access && (space === Space.Constant || space === Space.Output);
}

/** Is it into a range of under 4 GiB, and never out of bounds? Then no index has a high word. */
export function staysInRange(access: Value, target: Target): boolean {
  return access.op === Op.Access && target.layout.hasShortRange(access) && !target.isBoundsChecked(access);
}

/** Does it hold the value of a signed word? */
export function fitsSignedWord(value: Value): boolean {
  return !isWide(value.type) || activeBits(value) < WORD || value.op === Op.SExt;
}

function wideLanes({ type }: Value): number {
  return isWide(type) ? type.lanes : 1;
}

export function isSplittable(value: Value, context: Context): boolean {
  const { op, type, args } = value;
  const { module, target } = context;
  const word = module.types.int(WORD);
  const lanes = args.reduce((most, arg) => Math.max(most, wideLanes(arg)), wideLanes(value));
  if (value.has(Flag.Decorated) || !target.supports(Op.Add, module.types.vector(word, lanes))) return false;
  switch (op) {
    case Op.Phi:
    case Op.Select:
    case Op.Copy:
    case Op.Shuffle:
    case Op.ExtractDynamic:
    case Op.InsertDynamic:
    case Op.Switch:
      return true;
    case Op.Construct:
    case Op.Insert:
      return type.kind === Kind.Vector;
    case Op.Extract:
      return args[0].type.kind === Kind.Vector;
    case Op.Bitcast:
      return (isWide(type) && isWide(args[0].type)) || twoWords(context) !== null;
    case Op.Access:
    case Op.Step:
      if (isSmallMemory(value) || staysInRange(value, target)) return true;
      return (target.isBoundsChecked(value) && target.layout.hasShortRange(value)) || args.every(fitsSignedWord);
    case Op.SToF:
      return type.bits === 64 || target.rounding(type.bits) !== Rounding.Exact;
    case Op.BitCount:
    case Op.BitReverse:
    case Op.FindLsb:
    case Op.FindUMsb:
    case Op.FindSMsb:
      return target.supports(op, word);
    default:
      return (op >= Op.Add && op <= Op.SGe && !hasTwoOutputs(value)) || (op >= Op.ZExt && op <= Op.FToS);
  }
}

/** Groups `members` by the 64-bit values that pass between them. Each web keeps their order. */
export function websOf(members: ReadonlySet<Value>): Value[][] {
  const webs: Value[][] = [];
  const webOf = new Map<Value, Value[]>();
  for (const first of members) {
    const pending = webOf.has(first) ? [] : [first];
    if (pending.length > 0) webs.push([]);
    for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
      if (!members.has(value) || webOf.has(value)) continue;
      webOf.set(value, webs[webs.length - 1]);
      for (const arg of value.args) if (isWide(arg.type)) pending.push(arg);
      if (isWide(value.type)) for (const user of value.users) pending.push(user);
    }
    webOf.get(first)!.push(first);
  }
  return webs;
}

/** Does something outside `members` need all 64 bits of the value at once? */
export function escapes(value: Value, members: ReadonlySet<Value>): boolean {
  return isWide(value.type) && value.users.some((user) => !members.has(user) && !user.has(Flag.Debug));
}
