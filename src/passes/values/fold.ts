import { laneBits } from "../../ir/constants.js";
import { evaluate } from "../../ir/evaluate.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { operations } from "../../ir/operations.js";
import type { Value } from "../../ir/value.js";
import { approximate } from "../algebra/approximate.js";
import type { Context } from "../context.js";
import { opRange, type Peephole } from "../pass.js";

export const foldConstants: Peephole = {
  name: "fold-constants",
  summary: "Evaluates operations on constants of every width, where all devices would agree on the result",
  scope: "instruction",
  ops: [Op.Undef, ...opRange(Op.Add, Op.Select)],
  start: (_, context) => ({ visit: (value) => visit(value, context) }),
};

function visit(value: Value, context: Context): void {
  const { args } = value;
  let unknown = -1;
  for (let i = 0; i < args.length; i++) {
    if (args[i].isConstant) continue;
    if (unknown >= 0) return;
    unknown = i;
  }
  if (unknown >= 0) return isChoice(args[unknown]) ? foldChoices(value, unknown, context) : undefined;
  if (value.op === Op.Undef) return context.replace("undefined", value, context.module.constants.undef(value.type));
  const constant = fold(value, args, context);
  if (constant !== null) context.replace(value.op === Op.Bitcast ? "bitcast" : "evaluate", value, constant);
}

function fold(value: Value, args: readonly Value[], context: Context): Value | null {
  const { module, target } = context;
  if (!target.supports(Op.Const, value.type)) return null;
  const exact = evaluate(module, value, args);
  if (exact !== null || !value.type.isFloat || value.has(Flag.Precise) || !context.mayRelaxMath) return exact;
  const lanes = Array.from({ length: value.type.lanes }, (_, lane) => {
    const operands = args.map((arg) => laneBits(arg, lane));
    return operands.every((bits) => bits !== undefined) ? approximate(value.op, value.type.bits, operands) : undefined;
  });
  return lanes.every((bits) => bits !== undefined) ? module.constants.fromLanes(value.type, lanes) : null;
}

function isChoice({ op, uses }: Value): boolean {
  return (op === Op.Select || op === Op.Phi) && uses === 1;
}

/** An operation on a choice between constants is a choice between its results. */
function foldChoices(value: Value, index: number, context: Context): void {
  const choice = value.args[index];
  if (operations[value.op].evaluate === null) return;
  const first = Number(choice.op === Op.Select);
  const options = choice.args.slice(first);
  if (!options.every((option) => option.isConstant) || !context.target.supports(choice.op, value.type)) return;
  const results = options.map((option) => fold(value, value.args.with(index, option), context));
  if (!results.every((result) => result !== null)) return;

  const { builder } = context;
  const folded = first
    ? builder.emit(Op.Select, value.type, [choice.args[0], ...results])
    : builder.phi(choice.block!, value.type, results);
  context.replace("through-choice", value, folded);
}
