import type { Block } from "../ir/block.js";
import type { Func } from "../ir/function.js";

export interface Loop {
  readonly header: Block;
  parent: Loop | null;
}

/** The natural loops of a function. A cycle with several entries is not among them. */
export interface Loops {
  /** Inner loops come before the loops around them. */
  readonly all: readonly Loop[];
  /** By block index. */
  readonly innermost: readonly (Loop | null)[];
}

export function findLoops(func: Func): Loops {
  const { order, cyclic } = func.flow;
  const all: Loop[] = [];
  const innermost = new Array<Loop | null>(order.length).fill(null);
  for (let i = cyclic ? order.length - 1 : -1; i >= 0; i--) {
    const header = order[i];
    if (header.predecessors.length < 2) continue;
    const pending = header.predecessors.filter((latch) => latch.reachable && header.dominates(latch));
    if (pending.length === 0) continue;
    const loop: Loop = { header, parent: null };
    all.push((innermost[i] = loop));

    // Walks back from the latches, crossing each inner loop in one step.
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      let outermost = innermost[block.index];
      while (outermost?.parent) outermost = outermost.parent;
      if (outermost === loop) continue;
      if (outermost === null) innermost[block.index] = loop;
      else outermost.parent = loop;
      for (const previous of (outermost?.header ?? block).predecessors) if (previous.reachable) pending.push(previous);
    }
  }
  return { all, innermost };
}
