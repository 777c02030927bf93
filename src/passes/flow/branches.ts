// Branches whose outcome is known, or does not matter.
import type { Block } from "../../ir/block.js";
import { jump, setSuccessors } from "../../ir/edges.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { NO_LITERALS, type Value } from "../../ir/value.js";
import type { Context } from "../context.js";

/** The successor that `condition` picks. */
export function takenSuccessor(block: Block, condition: Value): Block {
  if (block.terminator.op === Op.Branch) return block.successors[condition.bits ? 0 : 1];
  return block.successors[block.cases.indexOf(condition.bits) + 1];
}

/** The only successor that a branch or switch can take, if there is one. */
export function onlySuccessor(block: Block): Block | null {
  const { successors, terminator } = block;
  if (terminator.op !== Op.Branch && terminator.op !== Op.Switch) return null;
  if (terminator.args[0].op === Op.Const) return takenSuccessor(block, terminator.args[0]);
  for (let i = 1; i < successors.length; i++) if (successors[i] !== successors[0]) return null;
  return successors[0];
}

export function foldBranches(func: Func, context: Context): void {
  const { structured } = context.target;
  for (const block of func.flow.order) {
    const { terminator } = block;
    if (!block.reachable || (terminator.op !== Op.Branch && terminator.op !== Op.Switch)) continue;
    const taken = onlySuccessor(block);
    if (terminator.op === Op.Switch && (taken === null || structured)) trimCases(block, taken, context);
    else if (taken !== null) takeBranch(block, taken, context);
    else if (terminator.args[0].op === Op.Not && terminator.args[0].uses === 1) dropNegation(block, context);
  }
}

function takeBranch(block: Block, taken: Block, context: Context): void {
  if (context.target.structured && !mayJump(block, taken)) return;
  context.rewriting("constant-branch", [block.terminator], () => jumpTo(block, taken));
}

export function jumpTo(block: Block, taken: Block): Value[] {
  if (!block.isLoopHeader) block.header = null;
  jump(block, taken);
  return [block.terminator];
}

function mayJump(block: Block, taken: Block): boolean {
  // A loop keeps its back edge for as long as it is a loop.
  if (block.successors.some((next) => next !== taken && next.index <= block.index)) return false;
  if (block.header === null || block.isLoopHeader) return true;
  // A branch inside that leaves straight for the merge block depends on this header.
  const { merge } = block.header;
  return !merge.predecessors.some(
    (inner) => inner !== block && inner.index < merge.index && inner.successors.length > 1,
  );
}

/** A switch keeps its header, since cases may break out of it. `structure.ts` removes it when it can. */
function trimCases(block: Block, taken: Block | null, context: Context): void {
  const { cases, successors, terminator } = block;
  const fallback = taken ?? successors[0];
  const isKept = (_: unknown, i: number): boolean => taken === null && successors[i + 1] !== fallback;
  // Cases that fall through must be listed in order, and the default has its place among them.
  if (cases.every(isKept) || (taken === null && fallback !== block.header?.merge)) return;
  context.rewriting(taken === null ? "case-is-default" : "constant-switch", [terminator], () => {
    block.cases = cases.filter(isKept);
    setSuccessors(block, [fallback, ...successors.slice(1).filter(isKept)]);
    if (taken !== null) terminator.setArg(0, context.module.constants.index(0));
    return [terminator];
  });
}

function dropNegation(block: Block, context: Context): void {
  const { terminator } = block;
  const [condition] = terminator.args;
  context.rewriting("negated-branch", [condition, terminator], () => {
    terminator.setArg(0, condition.args[0]);
    if (terminator.literals !== NO_LITERALS) terminator.literals = terminator.literals.toReversed();
    condition.erase();
    setSuccessors(block, block.successors.toReversed());
    return [terminator];
  });
}
