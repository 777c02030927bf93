import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { Space } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import type { Context } from "../context.js";

/**
 * After new edges have let control pass a definition by, mends the uses that it no longer dominates. No run reaches
 * those uses along such an edge. Returns the variables that it has introduced, for the caller to promote.
 */
export function repairDominance(func: Func, context: Context): Value[] {
  const { builder, module, target } = context;
  const variables = new Map<Value, Value>();
  const pending: Value[] = [];
  for (const block of func.flow.order) {
    for (let user = block.first; block.reachable && user !== null; user = user.next) pending.push(user);
  }

  for (const user of pending) {
    user.args.forEach((arg, i) => {
      const point = user.op === Op.Phi ? user.block!.predecessors[i].terminator : user;
      if (arg.block === null || !point.block!.reachable || arg.block.dominates(point.block!)) return;
      if (user.has(Flag.Debug))
        return user.op === Op.DebugValue ? target.debug.withdraw(user) : user.block && user.erase();

      if (!target.supports(Op.Phi, arg.type) && isRepeatable(arg)) {
        user.setArg(i, builder.before(point).insert(module.copy(arg, [...arg.args])));
        pending.push(user.args[i]);
        return;
      }
      if (!variables.has(arg)) {
        variables.set(arg, builder.variable(func, arg.type));
        builder.after(arg).store(variables.get(arg)!, arg);
      }
      user.setArg(i, builder.before(point).load(variables.get(arg)!));
      user.args[i].flags |= arg.flags & Flag.NonUniform;
    });
  }
  return [...variables.values()];
}

/** Pointers and handles pass through no phi, so they are computed again where they are needed. */
function isRepeatable(value: Value): boolean {
  if (value.op === Op.Load) return value.args[0].type.space === Space.Constant;
  return value.op !== Op.Phi && !value.has(Flag.Unknown);
}
