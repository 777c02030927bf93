// Blocks that only pass control on.
import type { Block, Header } from "../../ir/block.js";
import { absorbSuccessor, incomingFrom, redirect, setSuccessors } from "../../ir/edges.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { sameValue } from "../../ir/value.js";
import type { Context } from "../context.js";
import { jumpTo } from "./branches.js";

/** By block index: the header that names the block as its merge or continue target. */
function namingHeaders(order: readonly Block[]): (Header | null)[] {
  const naming = new Array<Header | null>(order.length).fill(null);
  for (const { header } of order) {
    if (header === null) continue;
    naming[header.merge.index] = header;
    if (header.continueTarget !== null) naming[header.continueTarget.index] = header;
  }
  return naming;
}

export function mergeBlocks(func: Func, context: Context): void {
  const { order } = func.flow;
  const constructs = context.target.structured ? func.constructs : null;
  const naming = namingHeaders(order);
  for (const block of order) {
    // `end` is the block whose terminator this one now has, and so tells which construct that lies in.
    for (let end = block; block.reachable && block.last?.op === Op.Jump;) {
      const next = block.successors[0];
      if (next.predecessors.length > 1 || next === block) break;
      if (block.isLoopHeader && !mayEndLoopHeader(next)) break;

      const header = naming[next.index];
      if (header !== null) {
        // The block can take over as merge or continue target only if it is the last step of that very construct.
        const isLastStep = constructs !== null && constructs.within(end)?.header.header === header;
        if (!isLastStep || naming[block.index] !== null || !mayTakeOver(block, next, header)) break;
        if (header.merge === next) header.merge = block;
        else header.continueTarget = block;
        naming[block.index] = header;
      }
      context.rewrote("merge-blocks", [block.terminator]);
      absorbSuccessor(block);
      end = next;
    }
  }
}

function mayEndLoopHeader({ header, terminator }: Block): boolean {
  return header === null && (terminator.op === Op.Jump || terminator.op === Op.Branch);
}

function mayTakeOver(block: Block, next: Block, header: Header): boolean {
  if (header.continueTarget === next) return block.header === null || next.successors.includes(block);
  if (block.header !== null) return false;
  // After a loop's merge, lanes that left at different times are together again.
  for (let value = block.first; header.continueTarget !== null && value !== null; value = value.next) {
    if (value.has(Flag.Convergent)) return false;
  }
  return true;
}

/** Lets a branch go straight to where an empty block would send it. */
export function bypassEmptyBlocks(func: Func, context: Context): void {
  const { order } = func.flow;
  let naming: (Header | null)[] | undefined;
  for (const block of order) {
    if (block.first!.op !== Op.Jump || block.predecessors.length !== 1 || block.header !== null) continue;
    naming ??= namingHeaders(order);
    if (naming[block.index] === null) bypass(block, naming, context);
  }
}

function bypass(block: Block, naming: readonly (Header | null)[], context: Context): void {
  const [from] = block.predecessors;
  const [to] = block.successors;
  if (from.terminator.op === Op.Jump || to.index <= block.index || !carriesSameValues(to, from, block)) return;
  if (context.target.structured) {
    if (from.isSwitch ? to !== from.header!.merge : naming[to.index] === null) return;
    // Without a header, a branch is allowed one way on and one way out.
    if (from.header === null && from.successors.some((next) => naming[next.index] !== null)) return;
  }
  context.rewriting("empty-block", [from.terminator, block.terminator], () => {
    redirect(from, block, to, incomingFrom(to, block));
    setSuccessors(block, []);
    block.terminator.erase();
    const goesOneWay = !from.isSwitch && from.successors[0] === from.successors[1];
    return goesOneWay ? jumpTo(from, to) : [from.terminator];
  });
}

function carriesSameValues(to: Block, from: Block, through: Block): boolean {
  if (!from.successors.includes(to)) return true;
  const [direct, indirect] = [incomingFrom(to, from), incomingFrom(to, through)];
  return to.phis.every((phi) => sameValue(direct(phi), indirect(phi)));
}

/** `if (c) break;` needs no selection of its own. */
export function dropExitHeaders(func: Func, context: Context): void {
  const { constructs, flow } = func;
  for (const block of flow.order) {
    if (block.header === null || block.isLoopHeader || block.terminator.op !== Op.Branch || block.header.dontFlatten)
      continue;
    const { merge } = block.header;
    const around = constructs.around(block);
    const loop = around?.loop?.header.header;
    const exit = block.successors[block.successors[0] === merge ? 1 : 0];
    if (!block.successors.includes(merge) || (exit !== loop?.merge && exit !== loop?.continueTarget)) continue;
    context.rewrote("conditional-exit", [block.terminator], [block.terminator]);
    block.header = null;
    func.flowChanged();
  }
}
