import type { Block } from "../ir/block.js";
import type { Func } from "../ir/function.js";

/** By block index: the joins where that block stops dominating. */
export function dominanceFrontiers(func: Func): (Block[] | null)[] {
  const { order } = func.flow;
  const frontiers = new Array<Block[] | null>(order.length).fill(null);
  for (const join of order) {
    if (join.predecessors.length < 2 || !join.reachable) continue;
    for (const predecessor of join.predecessors) {
      for (let block = predecessor; block.reachable && block !== join.dominator; block = block.dominator!) {
        const frontier = frontiers[block.index];
        if (frontier === null) frontiers[block.index] = [join];
        else if (frontier[frontier.length - 1] === join) break;
        else frontier.push(join);
      }
    }
  }
  return frontiers;
}

/** The reachable blocks, each just before those that it dominates. */
export function dominatorPreorder(func: Func): Block[] {
  const { order } = func.flow;
  const preorder = new Array<Block>(func.entry.treeSize);
  for (const block of order) if (block.reachable) preorder[block.treeStart] = block;
  return preorder;
}
