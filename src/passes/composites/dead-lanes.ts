import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { ANY_LANE, Op } from "../../ir/op.js";
import { operations } from "../../ir/operations.js";
import { Kind } from "../../ir/types.js";
import { freshMark, type Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";

export const deadLanes: FunctionPass = {
  name: "dead-lanes",
  summary: "Stops computing the lanes of a vector that nothing reads",
  scope: "function",
  needs: Change.Values,
  makes: Change.Values | Change.Uses,
  run(func, context) {
    const vectors = demandLanes(func).filter((vector) => vector.slot !== allLanes(vector));
    const { total } = context.remarks;
    for (const vector of vectors) if (vector.block !== null && vector.slot !== 0) trim(vector, context);
    if (context.remarks.total === total || !func.module.hasDebugValues) return;
    for (const vector of vectors) {
      for (const user of vector.users) if (user.op === Op.DebugValue) context.target.debug.withdraw(user);
    }
  },
};

function allLanes({ type }: Value): number {
  return (1 << type.lanes) - 1;
}

/** A lane that nothing reads may be undefined only where computing with it can do no harm. */
function passesLanesThrough({ op, type }: Value): boolean {
  if (type.kind !== Kind.Vector) return false;
  if (op === Op.Phi || op === Op.Select || op === Op.Construct || op === Op.Insert || op === Op.Shuffle) return true;
  return operations[op].evaluate !== null && !(op >= Op.UDiv && op <= Op.SMod) && op !== Op.FToU && op !== Op.FToS;
}

function lanesPicked(mask: readonly number[], demanded: number): number {
  let picked = 0;
  for (let i = 0; i < mask.length; i++) if (mask[i] !== ANY_LANE && (demanded >> i) & 1) picked |= 1 << mask[i];
  return picked;
}

/** The lanes of operand `index` that make the `demanded` lanes of the result. */
function lanesNeeded({ op, args, literals }: Value, index: number, demanded: number): number {
  if (op === Op.Insert) return index === 0 ? (demanded >> literals[0]) & 1 : demanded & ~(1 << literals[0]);
  if (op !== Op.Construct && op !== Op.Shuffle) return demanded;
  let start = 0;
  for (let i = 0; i < index; i++) start += args[i].type.lanes || 1;
  if (op === Op.Shuffle) demanded = lanesPicked(literals, demanded);
  return (demanded >>> start) & ((1 << (args[index].type.lanes || 1)) - 1);
}

/** Leaves in the `slot` of each vector that it returns the lanes that are read. */
function demandLanes(func: Func): Value[] {
  const tracked = freshMark();
  const vectors: Value[] = [];
  const pending: Value[] = [];
  const demand = (vector: Value, lanes: number): void => {
    if (!passesLanesThrough(vector)) return;
    if (vector.mark !== tracked) {
      vector.mark = tracked;
      vector.slot = 0;
      vectors.push(vector);
    }
    if ((lanes & ~vector.slot) !== 0) pending.push(vector);
    vector.slot |= lanes;
  };

  for (const user of func.instructions) {
    if (user.has(Flag.Debug) || passesLanesThrough(user)) continue;
    for (const arg of user.args) {
      if (arg.type.kind === Kind.Vector) demand(arg, user.op === Op.Extract ? 1 << user.literals[0] : allLanes(arg));
    }
  }
  for (let vector = pending.pop(); vector !== undefined; vector = pending.pop()) {
    for (let i = 0; i < vector.args.length; i++) demand(vector.args[i], lanesNeeded(vector, i, vector.slot));
  }
  return vectors;
}

function trim(vector: Value, context: Context): void {
  const { op, args, slot: demanded } = vector;
  if (op !== Op.Construct && op !== Op.Insert && op !== Op.Shuffle) return;
  const isDead = (arg: Value, i: number): boolean => arg.block !== null && lanesNeeded(vector, i, demanded) === 0;
  if (op === Op.Insert && lanesNeeded(vector, 0, demanded) === 0)
    return context.replace("unread-insert", vector, args[1]);
  // An operand that something else keeps alive is as cheap as an undefined one.
  const isSaved = (arg: Value, i: number): boolean => isDead(arg, i) && arg.uses === 1;
  if (!args.some(isSaved) || !context.target.supports(Op.Undef, vector.type)) return;
  context.rewriting("unread-lanes", [vector], () => {
    vector.setArgs(args.map((arg, i) => (isSaved(arg, i) ? context.module.constants.undef(arg.type) : arg)));
    return [vector];
  });
}
