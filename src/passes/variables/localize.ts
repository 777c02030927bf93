import { isOnlyAccessed } from "../../analysis/aliasing.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { Space } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";

export const localizeGlobals: FunctionPass = {
  name: "localize-globals",
  summary: "Makes an invocation's private variables local to its entry point",
  scope: "function",
  needs: Change.None,
  makes: Change.All,
  run(func, context) {
    // A local is new on each call, so the function must run once in each invocation.
    const { users, flags } = func.value;
    if (flags & Flag.Pinned || users.some((user) => user.block !== null && !user.has(Flag.Debug))) return;
    if (!users.some(({ op }) => op === Op.EntryPoint)) return;

    const isHere = (user: Value): boolean => user.block?.func === func;
    let calls: boolean | undefined;
    for (const global of context.module.globals.filter(isPrivate)) {
      const accesses = global.users.filter((user) => !user.has(Flag.Debug) && user.op !== Op.EntryPoint);
      if (!accesses.some(isHere) || accesses.some(({ block }) => block === null) || !isOnlyAccessed(global, isHere))
        continue;
      calls ??= context.module.functions.some(({ value }) => value !== func.value && value.users.some(isHere));
      if (!calls || accesses.every(isHere)) localize(func, global, context);
    }
  },
};

function isPrivate({ op, type, flags, args }: Value): boolean {
  return (
    op === Op.Global &&
    type.space === Space.Private &&
    !(flags & (Flag.Pinned | Flag.Volatile)) &&
    args.every((arg) => arg.isConstant)
  );
}

function localize(func: Func, global: Value, context: Context): void {
  const { builder, target } = context;
  const local = builder.variable(func, global.type.element!, global.flags & (Flag.RelaxedPrecision | Flag.Decorated));
  local.annotations = global.annotations;
  local.initArgs([...global.args]);
  const declare = target.debug.localized(global, local);
  if (declare !== null) func.entry.insert(declare, func.variables.at(-1)!.next);

  const retyped: Value[] = [];
  for (const user of global.users) {
    if (user.block?.func !== func) continue;
    user.setArgs(user.args.map((arg) => (arg === global ? local : arg)));
    if (user.op === Op.Access) retyped.push(user);
  }
  for (const chain of retyped) {
    chain.type = target.localPointer(chain.type.element!);
    for (const user of chain.users) if (user.op === Op.Access) retyped.push(user);
  }
  context.rewrote("localize", [global], [local]);
}
