import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";

export interface CallGraph {
  /** The functions that can run, callees before their callers. */
  readonly bottomUp: readonly Func[];
  /** At least one function of every cycle of calls. */
  readonly recursive: ReadonlySet<Func>;
}

/** Something other than an instruction refers to it: an entry point, an export, reflection. */
export function isRoot(func: Func): boolean {
  return func.value.has(Flag.Pinned) || func.value.users.some((user) => user.block === null && !user.has(Flag.Debug));
}

export function analyzeCalls(module: Module): CallGraph {
  const callees = new Map<Func, Func[]>(module.functions.map((func) => [func, []]));
  for (const callee of module.functions) {
    for (const user of callee.value.users) {
      if (user.block !== null && user.op !== Op.DebugNote) callees.get(user.block.func)!.push(callee);
    }
  }

  const bottomUp: Func[] = [];
  const recursive = new Set<Func>();
  const finished = new Map<Func, boolean>();
  for (const root of module.functions.filter(isRoot)) {
    const path = finished.has(root) ? [] : [root];
    while (path.length > 0) {
      const func = path[path.length - 1];
      const callee = callees.get(func)!.pop();
      finished.set(func, callee === undefined);
      if (callee === undefined) bottomUp.push(path.pop()!);
      else if (!finished.has(callee)) path.push(callee);
      else if (!finished.get(callee)) recursive.add(callee);
    }
  }
  return { bottomUp, recursive };
}
