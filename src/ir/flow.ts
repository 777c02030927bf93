import type { Block } from "./block.js";
import type { Func } from "./function.js";
import { freshMark } from "./value.js";

export interface Flow {
  /**
   * Reverse postorder. Under structured control flow a header also counts as leading to its merge and continue
   * targets, so that each construct is contiguous and those blocks are listed even if no run reaches them.
   */
  readonly order: readonly Block[];
  /** Some edge goes backwards. */
  readonly cyclic: boolean;
  /** Some cycle can be entered at more than one block. */
  readonly irreducible: boolean;
  /** Set once the unreachable blocks have been dealt with. */
  isTidy: boolean;
}

/** Orders the blocks, and fills in their `index`, `reachable` and dominator fields. */
export function analyzeFlow(func: Func): Flow {
  for (const block of func.blocks) {
    block.index = -1;
    block.reachable = false;
    block.dominator = null;
  }
  const order = reversePostorder(func.entry, func.module.target.structured);
  order[0].reachable = true;
  refineDominators(order);
  numberTree(order);

  let cyclic = false;
  let irreducible = false;
  for (const block of order) {
    for (const successor of block.successors) {
      if (successor.index > block.index) continue;
      cyclic = true;
      irreducible ||= block.reachable && !successor.dominates(block);
    }
  }
  // One sweep is exact unless a backward edge can bypass its target's dominators.
  if (irreducible) {
    while (refineDominators(order));
    numberTree(order);
  }
  return { order, cyclic, irreducible, isTidy: false };
}

function reversePostorder(entry: Block, structured: boolean): Block[] {
  const entered = freshMark();
  const postorder: Block[] = [];
  // A null on the stack says that the block under it has had all its successors visited.
  const stack: (Block | null)[] = [entry];
  while (stack.length > 0) {
    const block = stack.pop() as Block | null;
    if (block === null) {
      postorder.push(stack.pop()!);
    } else if (block.mark !== entered) {
      block.mark = entered;
      stack.push(block, null);
      for (const successor of block.successors) stack.push(successor);
      if (structured && block.header !== null) {
        if (block.header.continueTarget !== null) stack.push(block.header.continueTarget);
        stack.push(block.header.merge);
      }
    }
  }
  postorder.reverse();
  for (let i = 0; i < postorder.length; i++) postorder[i].index = i;
  return postorder;
}

/** One sweep of Cooper, Harvey and Kennedy's algorithm. Tells whether anything changed. */
function refineDominators(order: readonly Block[]): boolean {
  let changed = false;
  for (let i = 1; i < order.length; i++) {
    const block = order[i];
    const dominator = commonDominator(block);
    if (dominator === block.dominator) continue;
    block.dominator = dominator;
    block.reachable = changed = true;
  }
  return changed;
}

function commonDominator(block: Block): Block | null {
  // Blocks passed on the way up lie under the answer so far. Stopping at them keeps wide joins linear.
  const passed = freshMark();
  let common: Block | null = null;
  for (let other of block.predecessors) {
    if (!other.reachable) continue;
    common ??= other;
    while (other !== common && other.mark !== passed) {
      if (other.index > common.index) {
        other.mark = passed;
        other = other.dominator!;
      } else {
        common = common.dominator!;
      }
    }
  }
  return common;
}

function numberTree(order: readonly Block[]): void {
  for (const block of order) {
    block.treeSize = Number(block.reachable);
    block.treeStart = block.reachable ? 0 : -1;
  }
  // Each child first learns its offset from the end of its parent's span, and then its place.
  for (let i = order.length - 1; i > 0; i--) {
    const block = order[i];
    if (block.dominator === null) continue;
    block.dominator.treeSize += block.treeSize;
    block.treeStart = block.dominator.treeSize - 1;
  }
  for (const block of order) {
    const parent = block.dominator;
    if (parent !== null) block.treeStart = parent.treeStart + parent.treeSize - block.treeStart;
  }
}
