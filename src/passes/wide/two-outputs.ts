import { pathTo, type Builder } from "../../ir/builder.js";
import { Op } from "../../ir/op.js";
import { operations } from "../../ir/operations.js";
import { sameValue, type Value } from "../../ir/value.js";

/** The width at which devices have two-output instructions. */
export const WORD = 32;

export function hasTwoOutputs({ op }: Value): boolean {
  return operations[op].evaluateSecond !== null;
}

export function isWideMultiply(op: Op): boolean {
  return op === Op.UMulWide || op === Op.SMulWide;
}

export function emitTwoOutputs(builder: Builder, op: Op, a: Value, b: Value): Value {
  // A format that minds signedness wants unsigned operands for all the others.
  return builder.emit(op, builder.types.pair(op === Op.SMulWide ? a.type : a.type.signless), [a, b]);
}

/** The carry, the borrow or the high word. */
export function emitSecondOutput(builder: Builder, op: Op, a: Value, b: Value): Value {
  return builder.extract(emitTwoOutputs(builder, op, a, b), pathTo(1));
}

/** Searching the users of a busier value from each of them would take quadratic time. */
export const MAX_SEARCHED_USERS = 256;

/** The instructions that compute `a op b`, in any block. */
export function instructionsOn(op: Op, a: Value, b: Value): Value[] {
  const rarer = a.isConstant || (!b.isConstant && b.uses < a.uses) ? b : a;
  if (rarer.isConstant || rarer.uses > MAX_SEARCHED_USERS) return [];
  const takes = ({ args }: Value, first: number): boolean => sameValue(args[first], a) && sameValue(args[1 - first], b);
  return rarer.users.filter(
    (user) => user.op === op && (takes(user, 0) || (operations[op].mirror === op && takes(user, 1))),
  );
}
