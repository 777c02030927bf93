// The rules of structured control flow that a rewrite could break.
import type { Block } from "../ir/block.js";
import { leadsBack, type Construct, type Constructs } from "../ir/constructs.js";
import type { Func } from "../ir/function.js";
import { checkLimit, MAX_CONTROL_DEPTH } from "../ir/limits.js";
import { Op } from "../ir/op.js";
import { InvalidIr } from "../ir/verify.js";

export function verifyStructure(func: Func): void {
  const { constructs } = func;
  for (const block of func.flow.order) {
    const inner = constructs.within(block);
    checkLimit("The nesting of the module's control flow", constructs.around(block)?.depth ?? 0, MAX_CONTROL_DEPTH);
    const fault = headerFault(block, constructs) ?? edgeFault(block, inner, constructs);
    if (fault !== undefined) throw new InvalidIr(block.terminator, fault);
  }
}

function headerFault(block: Block, constructs: Constructs): string | undefined {
  const { header, terminator } = block;
  if (header === null) return terminator.op === Op.Switch ? "a switch needs a merge block" : undefined;
  const { merge, continueTarget } = header;
  const otherBranch = continueTarget === null ? Op.Switch : Op.Jump;
  if (terminator.op !== Op.Branch && terminator.op !== otherBranch)
    return "it does not suit the merge instruction before it";
  if (constructs.headerMergingAt(merge) !== block) return `%${merge.id} is the merge block of two headers`;
  if (merge.index <= block.index || constructs.around(merge) !== constructs.around(block)) {
    return `its merge block %${merge.id} is outside the construct around it`;
  }
  if (continueTarget === null) return undefined;
  let backEdges = 0;
  for (const { index } of block.predecessors) if (index >= block.index) backEdges++;
  return backEdges === 1 ? undefined : "a loop needs exactly one back edge";
}

function edgeFault(block: Block, inner: Construct | null, constructs: Constructs): string | undefined {
  const { successors, header } = block;
  const loop = inner?.loop ?? null;
  let inward: Block | undefined;
  for (const next of successors) {
    if (next.index <= block.index) {
      if (next !== loop?.header || !leadsBack(loop))
        return `its back edge to %${next.id} is not from that loop's continue construct`;
    } else if (!leaves(inner, next)) {
      if (constructs.around(next) !== inner) return `its branch to %${next.id} is not a structured exit`;
      if (header === null && inward !== undefined && inward !== next) return "a selection needs a merge block";
      inward = next;
    }
  }
  return undefined;
}

/** Is a branch to `next` one of the ways out of `construct`? */
function leaves(construct: Construct | null, next: Block): boolean {
  if (construct === null) return false;
  const loop = construct.loop?.header.header;
  const breakable = construct.breakable?.header.header;
  return (
    next === construct.header.header!.merge ||
    next === breakable?.merge ||
    next === loop?.merge ||
    next === loop?.continueTarget
  );
}
