import type { Block } from "../../ir/block.js";
import { leadsBack, type Construct } from "../../ir/constructs.js";
import { jump, removePredecessor, terminate, undefinedIncoming } from "../../ir/edges.js";
import type { Func } from "../../ir/function.js";
import { emptyList } from "../../ir/lists.js";
import { Op } from "../../ir/op.js";
import type { Context } from "../context.js";

/**
 * Drops the blocks that no run reaches. Those that a reachable header names must stay, and are left with nothing but
 * the terminator that keeps the structure whole.
 */
export function pruneBlocks(func: Func, context: Context): void {
  const { flow } = func;
  if (flow.isTidy) return;
  if (func.entry.treeSize < func.blocks.length) {
    const placeholders = func.module.target.structured ? findPlaceholders(func) : dropBrokenHints(func);
    const dead = func.blocks.filter((block) => !block.reachable && !isPlaceholder(block, placeholders.get(block)));
    // Blocks that a pass has merged away are empty already.
    for (const block of dead) if (block.last !== null) context.rewrote("unreachable-block", [block.terminator]);
    for (const block of dead) clear(block);
    for (const block of dead) {
      const next = placeholders.get(block);
      if (next === null) terminate(block, Op.Unreachable, [], []);
      else if (next !== undefined) jump(block, next, undefinedIncoming);
    }
    if (dead.length > 0) {
      func.blocks = func.blocks.filter((block) => block.reachable || placeholders.has(block));
      if (dead.some((block) => block.index >= 0)) func.flowChanged();
    }
  }
  func.flow.isTidy = true;
}

function clear(block: Block): void {
  for (const next of block.successors) removePredecessor(next, block);
  block.successors = emptyList();
  block.header = null;
  while (block.last !== null) block.last.erase();
}

function isPlaceholder(block: Block, next: Block | null | undefined): boolean {
  if (next === undefined || block.first !== block.last || block.header !== null) return false;
  if (next === null) return block.terminator.op === Op.Unreachable;
  const position = next.predecessors.indexOf(block);
  return (
    block.terminator.op === Op.Jump && position >= 0 && next.phis.every(({ args }) => args[position].block === null)
  );
}

/** The unreachable blocks that must stay, each with its one successor or null. */
function findPlaceholders(func: Func): Map<Block, Block | null> {
  const placeholders = new Map<Block, Block | null>();
  for (const block of func.flow.order) {
    if (!block.reachable || block.header === null) continue;
    const { merge, continueTarget } = block.header;
    if (continueTarget !== null && !continueTarget.reachable) placeholders.set(continueTarget, block);
    if (!merge.reachable) placeholders.set(merge, wayOut(func.constructs.around(block)));
  }
  return placeholders;
}

/** Every path through a continue construct must come to the back edge, even one that is never taken. */
function wayOut(construct: Construct | null): Block | null {
  if (construct === null || !construct.underContinue) return null;
  return leadsBack(construct) ? construct.header : construct.header.header!.merge;
}

/** Where headers are only hints, one that names an unreachable block goes, and nothing need stay. */
function dropBrokenHints(func: Func): Map<Block, null> {
  for (const block of func.flow.order) {
    const { header } = block;
    if (header !== null && (!header.merge.reachable || header.continueTarget?.reachable === false)) block.header = null;
  }
  return new Map();
}
