// Under structured control flow a return may come from anywhere, but a branch may only leave the innermost loop or
// switch. So before a function is inlined, its body goes inside a switch, and its returns become breaks.
import type { Block } from "../../ir/block.js";
import type { Construct } from "../../ir/constructs.js";
import { gatherEdges, jump, splitBlock, terminate } from "../../ir/edges.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { Kind } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { pruneBlocks } from "../flow/prune.js";
import { openBreakable } from "../flow/structure.js";
import { promote } from "../variables/promote.js";
import { repairDominance } from "../variables/repair.js";

export function returningBlocks(func: Func): Block[] {
  return func.flow.order.filter(({ terminator }) => terminator.op === Op.Return);
}

export function returnsEarly(func: Func): boolean {
  const returns = returningBlocks(func);
  return (
    func.module.target.structured &&
    returns.some((block) => returns.length > 1 || func.constructs.around(block) !== null)
  );
}

/** Every value that `unifyReturns` may have to carry around a loop or switch can be carried. */
export function canUnifyReturns(func: Func): boolean {
  const { target } = func.module;
  if (func.returnType.kind !== Kind.Void && !target.supports(Op.Phi, func.returnType)) return false;
  if (returningBlocks(func).every((block) => wayOut(func.constructs.within(block)) === null)) return true;
  for (const block of func.blocks) {
    for (let value = block.first; value !== null; value = value.next) {
      const isStorageOnly = target.missingCapability(value.type) !== undefined;
      if (isStorageOnly && value.users.some((user) => user.block !== block && !user.has(Flag.Debug))) return false;
    }
  }
  return true;
}

/** The outermost construct that one break can leave from here. */
function wayOut(construct: Construct | null): Construct | null {
  return construct?.loop ?? construct?.breakable ?? null;
}

/** Leaves the function with one return, outside every construct. */
export function unifyReturns(func: Func, context: Context): void {
  const { builder, module } = context;
  const { constructs, returnType } = func;
  const returns = returningBlocks(func).map((block) => ({ block, leaves: wayOut(constructs.within(block)) }));
  const merges = new Map<Construct, Block[]>();
  for (let { leaves } of returns) {
    for (; leaves !== null && !merges.has(leaves); leaves = wayOut(leaves.parent)) {
      const { merge } = leaves.header.header!;
      merges.set(
        leaves,
        merge.predecessors.filter(({ index }) => index < merge.index),
      );
    }
  }

  const exit = func.addBlock();
  const result = returnType.kind === Kind.Void ? null : builder.variable(func, returnType);
  const returned = builder.variable(func, module.types.bool);
  returned.addArg(module.constants.bool(false));
  terminate(exit, Op.Return, result === null ? [] : [builder.at(exit, null).load(result)], []);

  // Each construct that a return leaves gets a new merge block, which leaves the next one out if the function is done.
  const checks = new Map<Construct | null, Block>([[null, exit]]);
  for (const [construct, breaks] of merges) {
    const header = construct.header.header!;
    checks.set(construct, (header.merge = gatherEdges(header.merge, breaks)));
  }
  for (const construct of merges.keys()) {
    const check = checks.get(construct)!;
    const done = builder.before(check.terminator).load(returned);
    terminate(check, Op.Branch, [done], [checks.get(wayOut(construct.parent))!, check.successors[0]]);
  }
  for (const { block, leaves } of returns) {
    builder.before(block.terminator);
    if (result !== null) builder.store(result, block.terminator.args[0]);
    if (leaves !== null) builder.store(returned, module.constants.bool(true));
    jump(block, checks.get(leaves)!);
  }
  splitBlock(func.variables.at(-1)!.next!);
  openBreakable(func.entry, exit);

  pruneBlocks(func, context);
  const carried: Value[] = merges.size > 0 ? repairDominance(func, context) : [];
  promote(func, [returned, ...(result === null ? [] : [result]), ...carried], context);
}
