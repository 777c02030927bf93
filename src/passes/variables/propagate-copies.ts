// A local array that is indexed dynamically cannot be promoted. If it is written once, it can often go all the same.
import { indicesOf, isOnlyAccessed, isVolatile, rootOf, usersThrough } from "../../analysis/aliasing.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { Kind, sameType, Space, type Type } from "../../ir/types.js";
import { haveSameParts } from "../../ir/typing.js";
import type { Value } from "../../ir/value.js";
import { constantIndex } from "../../ir/constants.js";
import { eraseWithOperands, substitute, type Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";

export const propagateCopies: FunctionPass = {
  name: "propagate-copies",
  summary: "Reads a local array from where it was copied, or gives it its constant contents as an initializer",
  scope: "function",
  needs: Change.Values | Change.Uses,
  makes: Change.All,
  run(func, context) {
    const tables = new Map<Value, Value>();
    let writesBuffers: boolean | undefined;
    for (const variable of func.variables) {
      if (variable.has(Flag.Volatile) || !variable.type.element!.isComposite || !isOnlyAccessed(variable)) continue;
      const users = usersThrough(variable).filter((user) => !user.has(Flag.Debug));
      if (users.some((user) => user.op === Op.CopyMemory || user.has(Flag.Volatile))) continue;
      const stores = users.filter(({ op }) => op === Op.Store);
      if (stores.length === 0 && variable.args.length > 0) shareTable(variable, tables, context);
      if (stores.length !== 1 || stores[0].args[0] !== variable || variable.args.length > 0) continue;

      // A load that does not follow the store reads an undefined value, which may as well be the stored one.
      const [store] = stores;
      const contents = store.args[1];
      if (contents.isConstant && contents.op !== Op.Undef) {
        context.rewriting(
          "initializer",
          [variable, store],
          () => (variable.addArg(contents), store.erase(), [variable]),
        );
        shareTable(variable, tables, context);
        continue;
      }
      const source = sourceOf(contents);
      if (source === null || !users.every((user) => user.op !== Op.Load || follows(user, store))) continue;
      if (!context.target.isFreelyIndexable(source.pointer)) continue;
      const { space } = source.pointer.type;
      if (space === Space.Constant || (space === Space.Buffer && !(writesBuffers ??= mayWriteBuffers(func)))) {
        readFromSource(variable, users, source, context);
      }
    }
  },
};

/** Variables that are never written and start out alike can be one. */
function shareTable(variable: Value, tables: Map<Value, Value>, context: Context): void {
  const first = tables.get(variable.args[0].leader);
  if (first?.type === variable.type && ((first.flags ^ variable.flags) & (Flag.Marks | Flag.Decorated)) === 0)
    context.replace("share-table", variable, first);
  else tables.set(variable.args[0].leader, variable);
}

function follows(later: Value, earlier: Value): boolean {
  if (later.block !== earlier.block) return earlier.block!.dominates(later.block!);
  // Whichever search ends first has the answer, so the cost is at most twice their distance.
  for (let back = later.previous, on = later.next; ; back = back.previous, on = on.next) {
    if (back === earlier || on === null) return true;
    if (on === earlier || back === null) return false;
  }
}

function mayWriteBuffers(func: Func): boolean {
  for (const block of func.blocks) {
    for (let value = block.first!; !value.isTerminator; value = value.next!) {
      if (!value.has(Flag.Writes)) continue;
      const space = value.op === Op.Store ? value.args[0].type.space : Space.Unknown;
      if (space === Space.Buffer || space === Space.Unknown) return true;
    }
  }
  return false;
}

/** The memory at `path` under `pointer`. */
interface Source {
  readonly pointer: Value;
  readonly path: readonly number[];
}

/** The memory that `value` is a copy of, whole or part by part, perhaps under another layout. */
function sourceOf(value: Value): Source | null {
  const { op, args, literals, type } = value;
  if (op === Op.Load)
    return isVolatile(value) || value.alignment > 0 || value.has(Flag.NonUniform)
      ? null
      : { pointer: args[0], path: [] };
  if (op !== Op.Relayout && op !== Op.Extract && op !== Op.Construct) return null;
  // Each step leaves one level of a type, or enters one, and simplification has cancelled the pairs.
  if (
    args.length === 0 ||
    (op !== Op.Construct && args[0].op !== Op.Load && args[0].op !== Op.Extract) ||
    args[0].args[0]?.op === Op.Extract
  )
    return null;
  const first = sourceOf(args[0]);
  if (first === null) return null;
  if (op !== Op.Construct) return { pointer: first.pointer, path: [...first.path, ...literals] };

  const whole = { pointer: first.pointer, path: first.path.slice(0, -1) };
  if (first.path.length === 0 || type.kind === Kind.Vector || !haveSameParts(type, typeOf(whole))) return null;
  const isPart = (part: Source | null, i: number): boolean =>
    part?.pointer === whole.pointer && String(part.path) === String([...whole.path, i]);
  return args.every((arg, i) => isPart(i === 0 ? first : sourceOf(arg), i)) ? whole : null;
}

function typeOf({ pointer, path }: Source): Type {
  return pointer.type.element!.partAt(path)!;
}

function readFromSource(variable: Value, users: readonly Value[], source: Source, context: Context): void {
  const { builder, module, target } = context;
  const partType = (pointer: Value): Type =>
    indicesOf(pointer).reduce((type, index) => type.part(constantIndex(index)), typeOf(source));
  const loads = users.filter(({ op }) => op === Op.Load);
  const canRead = (load: Value): boolean =>
    sameType(load.type, partType(load.args[0])) || target.supports(Op.Relayout, load.type);
  if (rootOf(source.pointer).op !== Op.Global || source.pointer.has(Flag.NonUniform) || !loads.every(canRead)) return;

  const prefix = source.path.map((index) => module.constants.index(index));
  const reads = loads.map((load) => {
    const pointer = builder
      .before(load)
      .access(source.pointer, [...prefix, ...indicesOf(load.args[0])], partType(load.args[0]));
    const read = builder.load(pointer);
    substitute(load, sameType(read.type, load.type) ? read : builder.emit(Op.Relayout, load.type, [read]));
    return read;
  });
  const store = users.find(({ op }) => op === Op.Store)!;
  for (const user of users.toReversed()) if (user !== store) user.erase();
  eraseWithOperands(store);
  variable.erase();
  context.rewrote("read-from-source", [variable, store, ...loads], reads);
}
