import { pathTo } from "../../ir/builder.js";
import { constantIndex } from "../../ir/constants.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { Kind } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import { isVolatile } from "../../analysis/aliasing.js";
import { substitute, type Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";

/** A variable that is also loaded or stored whole is split only up to this many parts, since each costs an access. */
const MAX_PARTS = 64;

export const splitAggregates: FunctionPass = {
  name: "split-aggregates",
  summary: "Splits local structs and arrays into a variable for each part (scalar replacement of aggregates)",
  scope: "function",
  needs: Change.Values | Change.Uses,
  makes: Change.All,
  run(func, context) {
    const pending = func.variables;
    for (let variable = pending.pop(); variable !== undefined; variable = pending.pop()) {
      expandCopies(variable, context);
      for (const user of variable.users) if (user.op === Op.Access) expandCopies(user, context);
      if (!isSplittable(variable)) continue;
      const parts = split(func, variable, context);
      context.rewrote("split", [variable], parts);
      for (const part of parts) pending.push(part);
    }
  },
};

function expandCopies(pointer: Value, context: Context): void {
  for (const user of pointer.users) if (user.op === Op.CopyMemory) expandCopy(user, context);
}

/** A load and a store say the same, in terms that promotion understands. */
function expandCopy(copy: Value, context: Context): void {
  const [to, from] = copy.args;
  if (copy.alignment > 0 || isVolatile(copy)) return;
  const builder = context.builder.before(copy);
  const load = builder.load(from);
  context.rewrote("expand-copy", [copy], [load, builder.store(to, load)]);
  copy.erase();
}

function isSplittable(variable: Value): boolean {
  const { kind, count } = variable.type.element!;
  if ((kind !== Kind.Struct && kind !== Kind.Array) || variable.has(Flag.Volatile | Flag.Decorated)) return false;
  if (variable.args.some((initializer) => !initializer.isConstant)) return false;
  let isIndexed = false;
  for (const user of variable.users) {
    if (user.has(Flag.Volatile)) return false;
    if (user.op === Op.Access) {
      const index = user.args.length > 1 ? constantIndex(user.args[1]) : -1;
      if (index < 0 || index >= count) return false;
      isIndexed = true;
    } else if (user.op === Op.Load || (user.op === Op.Store && user.args[1] !== variable)) {
      if (count > MAX_PARTS) return false;
    } else if (!user.has(Flag.Debug)) {
      return false;
    }
  }
  return isIndexed;
}

function split(func: Func, variable: Value, context: Context): Value[] {
  const { builder, module, target } = context;
  const type = variable.type.element!;
  const { users } = variable;
  const declares = users.filter(({ op }) => op === Op.DebugDeclare);
  const parts = new Map<number, Value>();
  const part = (index: number): Value => {
    if (!parts.has(index)) {
      const piece = builder.variable(func, type.part(index), variable.flags & Flag.RelaxedPrecision);
      if (variable.args.length > 0 && variable.args[0].op !== Op.Undef)
        piece.addArg(module.constants.part(variable.args[0], index));
      for (const declare of declares) declare.block!.insert(target.debug.partOf(declare, piece, index), declare);
      parts.set(index, piece);
    }
    return parts.get(index)!;
  };

  for (const user of users) {
    if (user.has(Flag.Debug)) continue;
    builder.before(user);
    if (user.op === Op.Access) {
      const piece = part(constantIndex(user.args[1]));
      user.replaceUsesWith(builder.access(piece, user.args.slice(2), user.type.element!));
    } else if (user.op === Op.Load) {
      const loaded = Array.from({ length: type.count }, (_, i) => builder.load(part(i)));
      substitute(user, builder.emit(Op.Construct, type, loaded));
    } else {
      for (let i = 0; i < type.count; i++) builder.store(part(i), builder.extract(user.args[1], pathTo(i)));
    }
    user.erase();
  }
  variable.erase();
  return [...parts.values()];
}
