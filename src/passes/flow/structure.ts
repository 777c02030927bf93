// Loops that never repeat, and switches with only a default. Compilers use both to spell "leave this block early".
import { movedHeader, selectionHeader, type Block } from "../../ir/block.js";
import type { Construct, Constructs } from "../../ir/constructs.js";
import { gatherEdges, jump, splitBlock, terminate } from "../../ir/edges.js";
import type { Func } from "../../ir/function.js";
import { MAX_CONTROL_DEPTH } from "../../ir/limits.js";
import { Op } from "../../ir/op.js";
import type { Context } from "../context.js";
import { onlySuccessor } from "./branches.js";

/** Makes `block`, which ends in a jump, the header of a switch that anything inside may leave for `merge`. */
export function openBreakable(block: Block, merge: Block): void {
  block.header = selectionHeader(merge);
  terminate(block, Op.Switch, [block.func.module.constants.index(0)], [block.successors[0]]);
}

/** The reachable blocks that branch to `target` from before it. */
export function arrivals(target: Block): Block[] {
  return target.predecessors.filter(({ reachable, index }) => reachable && index < target.index);
}

/** Could these blocks of a loop break out of a switch in its place? Not from inside another switch. */
export function canBreak(blocks: readonly Block[], constructs: Constructs): boolean {
  return blocks.every((block) => constructs.within(block)!.breakable === constructs.within(block)!.loop);
}

export function removeOneTripLoops(func: Func, context: Context): void {
  const { order, cyclic } = func.flow;
  if (!cyclic) return;
  const found = order.filter(neverRepeats).map((header) => ({ header, exit: oneTripExit(header, func.constructs) }));
  for (const { header, exit } of found) {
    if (exit === null) continue;
    context.rewriting("one-trip-loop", [header.terminator], () => {
      const { merge } = header.header!;
      const latch = latchOf(header);
      if (latch.reachable) jump(latch, merge);
      else terminate(latch, Op.Unreachable, [], []);
      header.header = null;
      splitBlock(header.terminator);
      openBreakable(header, exit);
      return [header.terminator];
    });
  }
}

export function latchOf(header: Block): Block {
  let i = 0;
  while (header.predecessors[i].index < header.index) i++;
  return header.predecessors[i];
}

function neverRepeats(block: Block): boolean {
  if (!block.isLoopHeader || !block.reachable) return false;
  const latch = latchOf(block);
  return !latch.reachable || onlySuccessor(latch) === block.header!.merge;
}

/** Where a switch in place of this loop would merge. Null if no one switch will do. */
function oneTripExit(header: Block, constructs: Constructs): Block | null {
  const { merge, continueTarget } = header.header!;
  if (
    header.terminator.op === Op.Branch &&
    !header.successors.some((next) => next === merge || next === continueTarget)
  )
    return null;

  const continues = arrivals(continueTarget!);
  const breaks = arrivals(merge);
  const fallsIntoContinue =
    continueTarget === header ||
    continues.length === 0 ||
    (continues.length === 1 && isLastStep(continues[0], header, constructs));
  if (fallsIntoContinue) return canBreak(breaks, constructs) ? merge : null;
  return breaks.length === 1 && canBreak(continues, constructs) ? continueTarget : null;
}

/** Does the body of the loop end with this block, which goes nowhere else within it? */
export function isLastStep(block: Block, header: Block, constructs: Constructs): boolean {
  const { merge, continueTarget } = header.header!;
  return (
    constructs.within(block)!.header === header &&
    block.successors.every((next) => next === merge || next === continueTarget)
  );
}

/** Beyond this, a chain of early exits is smaller than the nest of selections that would replace it. */
const MAX_NESTED_SELECTIONS = 4;

export function removeTrivialSwitches(func: Func, context: Context): void {
  const isTrivial = (block: Block): boolean => block.reachable && block.isSwitch && block.cases.length === 0;
  const switches = func.flow.order.filter(isTrivial);
  if (switches.length === 0) return;
  const { constructs } = func;
  const plans = switches.map((header) => ({ header, forks: planForks(header, constructs) }));
  for (const { header, forks } of plans) {
    if (forks === null) continue;
    context.rewriting("default-only-switch", [header.terminator], () => {
      const { merge } = header.header!;
      header.header = null;
      jump(header, header.successors[0]);
      nestForks(forks, merge);
      return [header.terminator];
    });
  }
}

/** A two-way branch on the way to a break, and the breaks and forks that it is the nearest to dominate. */
interface Fork {
  readonly block: Block;
  readonly breaks: Block[];
  readonly inner: Fork[];
}

/**
 * The switch is needless if its breaks are the leaves of a tree of branches: `if (c) break; rest` is then
 * `if (c) {} else { rest }`. Returns the forks of that tree, dominators first; null if there is none worth having.
 */
function planForks(header: Block, constructs: Constructs): Fork[] | null {
  const { merge } = header.header!;
  const own = constructs.within(header)!;
  const breaks = arrivals(merge).filter((block) => block !== header);
  const blocks = new Set<Block>();
  for (const block of breaks) {
    if (block.successors.length > 1) blocks.add(block);
    for (let around: Construct = constructs.within(block)!; around !== own; around = around.parent!) {
      if (arrivals(around.header.header!.merge).length > 1) return null;
      blocks.add(around.header);
    }
    if (blocks.size > MAX_NESTED_SELECTIONS) return null;
  }
  if (own.depth + blocks.size > MAX_CONTROL_DEPTH || merge.isLoopHeader) return blocks.size === 0 ? [] : null;
  const addedInstructions = Math.max(blocks.size - 1, 0) * merge.phis.length;
  if (addedInstructions > 2) return null;

  const forks: Fork[] = [...blocks]
    .sort((a, b) => a.index - b.index)
    .map((block) => ({ block, breaks: [], inner: [] }));
  const nearest = (block: Block, count: number): Fork | undefined =>
    forks.slice(0, count).findLast((fork) => fork.block.dominates(block));
  forks.forEach((fork, i) => nearest(fork.block, i)?.inner.push(fork));
  for (const block of breaks) nearest(block, forks.length)?.breaks.push(block);
  return forks;
}

function nestForks(forks: readonly Fork[], merge: Block): void {
  for (const fork of forks.toReversed()) {
    const ends = [...fork.breaks, ...fork.inner.map(({ block }) => block.header!.merge)];
    const own = fork === forks[0] ? merge : gatherEdges(merge, ends);
    fork.block.header =
      fork.block.header === null
        ? selectionHeader(own)
        : movedHeader(fork.block.header, own, fork.block.header.continueTarget);
  }
}
