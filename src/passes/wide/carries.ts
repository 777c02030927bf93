import { splatBits } from "../../ir/constants.js";
import { Op } from "../../ir/op.js";
import { sameType } from "../../ir/types.js";
import { sameValue, type Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";
import { emitSecondOutput, instructionsOn, WORD } from "./two-outputs.js";

export const findCarries: FunctionPass = {
  name: "find-carries",
  summary: "Takes a carry or borrow from the addition or subtraction itself, in place of a test that works it out",
  headline: true,
  scope: "function",
  needs: Change.Values | Change.Uses,
  makes: Change.Values | Change.Uses,
  run(func, context) {
    for (const value of func.instructions) {
      const { op, type } = value;
      if (value.block === null) continue;
      if ((op !== Op.Select && op !== Op.ZExt && op !== Op.LShr) || type.bits !== WORD || !type.isInt) continue;
      if (op === Op.LShr) fromTopBits(value, context);
      else fromComparison(value, context);
    }
  },
};

/** Whether `a + b` or `a - b` wraps. */
interface Overflow {
  readonly op: Op.AddCarry | Op.SubBorrow;
  readonly a: Value;
  readonly b: Value;
}

function overflowOf({ op, args: [a, b] }: Value): Overflow {
  return { op: op === Op.Add ? Op.AddCarry : Op.SubBorrow, a, b };
}

/** `share-outputs` then takes the sum or difference from the same instruction. */
function rewrite(old: Value, { op, a, b }: Overflow, use: (bit: Value) => Value, context: Context): void {
  const { builder, target } = context;
  if (!sameType(a.type, old.type) || !target.supports(op, old.type)) return;
  builder.log = [];
  const replacement = use(emitSecondOutput(builder.before(old), op, a, b));
  context.replace(op === Op.AddCarry ? "carry" : "borrow", old, replacement);
  builder.log = null;
}

/** A comparison that is turned into 0 or 1, or that steps a word by one. */
function fromComparison(value: Value, context: Context): void {
  const [test] = value.args;
  if (test.op < Op.ULt || test.op > Op.UGe || test.uses > 1) return;
  const isStrict = test.op === Op.ULt || test.op === Op.UGt;
  const { constants } = context.module;
  const choices = value.op === Op.ZExt ? [1, 0].map((bit) => constants.splat(value.type, bit)) : value.args.slice(1);
  const [stepped, plain] = isStrict ? choices : choices.reverse();
  const step = stepBetween(plain, stepped);
  if (step === null) return;

  const [less, greater] = test.op === Op.ULt || test.op === Op.UGe ? test.args : test.args.toReversed();
  const overflow = overflowIfLess(less, greater, value);
  const use = (bit: Value): Value =>
    splatBits(plain) === 0 ? bit : context.builder.emit(step, value.type, [plain, bit]);
  if (overflow !== null) rewrite(value, overflow, use, context);
}

/** The operation that gives `to` from `from` and one. */
function stepBetween(from: Value, to: Value): Op | null {
  if (splatBits(from) === 0) return splatBits(to) === 1 ? Op.Add : null;
  if ((to.op !== Op.Add && to.op !== Op.Sub) || to.uses > 1) return null;
  const [a, b] = to.args;
  const amount = a === from ? splatBits(b) : b === from && to.op === Op.Add ? splatBits(a) : undefined;
  if (amount === 1) return to.op;
  return amount === 2 ** WORD - 1 && to.op === Op.Add ? Op.Sub : null;
}

function overflowIfLess(less: Value, greater: Value, at: Value): Overflow | null {
  // a + b < a, and a < a - b.
  if (less.op === Op.Add && less.args.some((arg) => sameValue(arg, greater))) return overflowOf(less);
  if (greater.op === Op.Sub && sameValue(greater.args[0], less)) return overflowOf(greater);
  // ~a < b, where `~a` may be spelled as what is left of the largest word.
  if (less.op === Op.Not || (less.op === Op.Sub && splatBits(less.args[0]) === 2 ** WORD - 1))
    return less.uses > 1 ? null : { op: Op.AddCarry, a: less.args[less.args.length - 1], b: greater };
  const difference = instructionsOn(Op.Sub, less, greater).find(({ block }) => block === at.block);
  return difference === undefined ? null : overflowOf(difference);
}

const MAX_FORMULA_DEPTH = 4;

// Truth tables over the top bits of the two operands and of the result.
const [A, B, RESULT] = [0b11110000, 0b11001100, 0b10101010];
const INCOMING = A ^ B ^ RESULT;
const majority = (x: number, y: number, z: number): number => ((x & y) | (x & z) | (y & z)) & 0xff;

/** Any bitwise formula of an addition's operands and result whose top bit is, by its truth table, the carry. */
function fromTopBits(shift: Value, context: Context): void {
  const [formula, count] = shift.args;
  if (!isBitwise(formula) || splatBits(count) !== WORD - 1 || formula.uses > 1) return;
  for (const result of leavesOf(formula, 0)) {
    if (result.op !== Op.Add && result.op !== Op.Sub) continue;
    if (truthTable(formula, result, 0) === majority(result.op === Op.Add ? A : ~A, B, INCOMING))
      return rewrite(shift, overflowOf(result), (bit) => bit, context);
  }
}

function isBitwise({ op }: Value): boolean {
  return op >= Op.Not && op <= Op.Xor;
}

function leavesOf(value: Value, depth: number): Value[] {
  return isBitwise(value) && depth < MAX_FORMULA_DEPTH
    ? value.args.flatMap((arg) => leavesOf(arg, depth + 1))
    : [value];
}

/** Null if anything else has a part in the formula. */
function truthTable(value: Value, result: Value, depth: number): number | null {
  const input = [...result.args, result].findIndex((each) => sameValue(each, value));
  if (input >= 0) return [A, B, RESULT][input];
  if (!isBitwise(value) || depth === MAX_FORMULA_DEPTH) return null;
  const [x, y = 0xff] = value.args.map((arg) => truthTable(arg, result, depth + 1));
  if (x === null || y === null) return null;
  return value.op === Op.And ? x & y : value.op === Op.Or ? x | y : x ^ y;
}
