import { isNonNegative } from "../../analysis/known-bits.js";
import { pathTo } from "../../ir/builder.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import type { Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";
import { emitTwoOutputs, instructionsOn } from "./two-outputs.js";

export const shareOutputs: FunctionPass = {
  name: "share-outputs",
  summary: "Takes a product's low word, a sum, or a remainder from the instruction that already works it out",
  headline: true,
  scope: "function",
  needs: Change.Values | Change.Uses,
  makes: Change.Values | Change.Uses,
  run(func, context) {
    const found: Value[] = [];
    let position = 0;
    for (const value of func.instructions) {
      value.slot = position++;
      const { op } = value;
      if ((op >= Op.URem && op <= Op.SMod) || (op >= Op.AddCarry && op <= Op.UDivRem)) found.push(value);
    }
    for (const value of found) {
      if (value.block === null) continue;
      if (value.op <= Op.SMod) pairWithDivision(value, context);
      else if (value.op !== Op.UDivRem && usesOnlyFirst(value)) dropSecondOutput(value, context);
      else shareWith(value, context);
    }
  },
};

/** By two-output operation: the plain one that gives each output. */
const PLAIN: Partial<Record<Op, readonly Op[]>> = {
  [Op.AddCarry]: [Op.Add],
  [Op.SubBorrow]: [Op.Sub],
  [Op.UMulWide]: [Op.Mul],
  [Op.SMulWide]: [Op.Mul],
  [Op.UDivRem]: [Op.UDiv, Op.URem],
};

/** `slot` holds an instruction's position in its block. */
function precedes(a: Value, b: Value): boolean {
  return a.block === b.block ? a.slot < b.slot : a.block!.func === b.block!.func && a.block!.dominates(b.block!);
}

/** Both have the same operands, so those are there in time. */
function hoist(value: Value, before: Value): void {
  before.block!.take(value, before);
  value.slot = before.slot;
  value.location = before.location;
}

function replace(rule: string, old: Value, build: () => Value, context: Context): void {
  const built: Value[] = (context.builder.before(old).log = []);
  context.replace(rule, old, build());
  for (const value of built) value.slot = old.slot;
  context.builder.log = null;
}

function shareWith(both: Value, context: Context): void {
  PLAIN[both.op]!.forEach((op, output) => {
    for (const plain of instructionsOn(op, both.args[0], both.args[1])) {
      // From another block, the second output would be computed on paths that do not want it.
      if (!precedes(both, plain)) {
        if (plain.block !== both.block) continue;
        hoist(both, plain);
      }
      replace("same-output", plain, () => context.builder.extract(both, pathTo(output)), context);
    }
  });
}

function usesOnlyFirst({ users }: Value): boolean {
  return users.every((user) => user.has(Flag.Debug) || (user.op === Op.Extract && user.literals[0] === 0));
}

function dropSecondOutput(both: Value, context: Context): void {
  const { builder } = context;
  for (const user of both.users.filter(({ op }) => op === Op.Extract)) {
    const plain = (): Value => builder.emit(PLAIN[both.op]![0], both.type.part(0), [...both.args]);
    replace("unused-output", user, () => builder.extract(plain(), user.literals.slice(1)), context);
  }
}

/** A driver knows it when it compiles, and then has better ways than either to divide by it. */
function isFixed({ op, args, block }: Value): boolean {
  if (block === null) return op !== Op.Parameter;
  return op >= Op.Add && op <= Op.Copy && args.every((arg) => arg.block === null && isFixed(arg));
}

function pairWithDivision(remainder: Value, context: Context): void {
  const { builder, costs } = context;
  const { op, type } = remainder;
  const [a, b] = remainder.args;
  // A modulus is the remainder only where the signs agree.
  if (isFixed(b) || (op === Op.SMod && !(isNonNegative(a) && isNonNegative(b)))) return;
  const division = instructionsOn(op === Op.URem ? Op.UDiv : Op.SDiv, a, b).find(
    (each) => !each.has(Flag.RelaxedPrecision) && (precedes(each, remainder) || precedes(remainder, each)),
  );
  if (division === undefined) return;

  const isFused = op === Op.URem && costs.of(Op.UDivRem, type) < costs.ofValue(division) + costs.ofValue(remainder);
  const isDerived =
    context.settings.preset !== "size" && costs.of(Op.Mul, type) + costs.of(Op.Sub, type) < costs.ofValue(remainder);
  if (!isFused && !isDerived) return;
  if (precedes(remainder, division)) hoist(division, remainder);
  if (!isFused) {
    // A quotient that promises to be exact is undefined just where the remainder matters.
    division.flags &= ~Flag.NoWrap;
    const build = (): Value => builder.emit(Op.Sub, type, [a, builder.emit(Op.Mul, type, [division, b])]);
    return replace("remainder-from-quotient", remainder, build, context);
  }
  const both = emitTwoOutputs(builder.before(division), Op.UDivRem, a, b);
  [division, remainder].forEach((old, output) => {
    context.builder.before(old).log = [both];
    context.replace("divide-once", old, builder.extract(both, pathTo(output)));
  });
  builder.log = null;
}
