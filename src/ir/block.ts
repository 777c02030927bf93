import type { Bits } from "./bits.js";
import { Flag } from "./flags.js";
import type { Func } from "./function.js";
import { emptyList } from "./lists.js";
import { Op } from "./op.js";
import { NO_LITERALS, type Annotation, type Location, type Value } from "./value.js";

export const enum LoopHint {
  None,
  Unroll,
  DontUnroll,
}

/** What a header block declares about the structured construct that it begins. */
export interface Header {
  /** Where the construct's paths meet again. */
  merge: Block;
  /** Set for a loop. */
  continueTarget: Block | null;
  readonly loopHint: LoopHint;
  /** The author asked that this stay a branch. */
  readonly dontFlatten: boolean;
  /** All the hints, in the format's own terms. */
  readonly literals: readonly number[];
}

export function selectionHeader(merge: Block): Header {
  return { merge, continueTarget: null, loopHint: LoopHint.None, dontFlatten: false, literals: NO_LITERALS };
}

/** The same hints, for other blocks. Written out, since a spread would give it a layout of its own. */
export function movedHeader(header: Header, merge: Block, continueTarget: Block | null): Header {
  return {
    merge,
    continueTarget,
    loopHint: header.loopHint,
    dontFlatten: header.dontFlatten,
    literals: header.literals,
  };
}

export const NO_CASES: readonly Bits[] = [];

export class Block {
  first: Value | null = null;
  last: Value | null = null;
  /** How many instructions it has. */
  size = 0;
  /** The terminator's targets in its own order, with repeats. */
  successors = emptyList<Block>();
  /** Each once. Phi operands are in this order. */
  predecessors = emptyList<Block>();
  /** A switch's values, for each successor after the default. */
  cases: readonly Bits[] = NO_CASES;
  header: Header | null = null;

  annotations: Annotation | null = null;
  location: Location | null = null;

  // Filled in by `Func.flow`.
  /** Its position in `Flow.order`, or -1. */
  index = -1;
  /** A run can get here. A merge or continue target may have to stay even if none can. */
  reachable = false;
  /** Null for the entry and for blocks that are not reachable. */
  dominator: Block | null = null;
  /** The span of its subtree in a preorder walk of the dominator tree. */
  treeStart = 0;
  treeSize = 0;

  // Scratch space, as on `Value`.
  mark = 0;
  link: Block | null = null;

  constructor(
    public id: number,
    public func: Func,
  ) {}

  get terminator(): Value {
    return this.last!;
  }

  get isLoopHeader(): boolean {
    return this.header !== null && this.header.continueTarget !== null;
  }

  get isSwitch(): boolean {
    return this.terminator.op === Op.Switch;
  }

  /** Its first instruction that is not a phi. */
  get body(): Value {
    let value = this.first!;
    while (value.op === Op.Phi) value = value.next!;
    return value;
  }

  get phis(): Value[] {
    const phis: Value[] = [];
    for (let phi = this.first; phi?.op === Op.Phi; phi = phi.next) phis.push(phi);
    return phis;
  }

  /** Of reachable blocks, while the function's flow is current. A block dominates itself. */
  dominates(other: Block): boolean {
    return (other.treeStart - this.treeStart) >>> 0 < this.treeSize;
  }

  /** Puts `value` before `before`, or at the end. */
  insert(value: Value, before: Value | null): void {
    const previous = before === null ? this.last : before.previous;
    this.size++;
    if (!value.has(Flag.Debug)) this.func.module.ledger.instructionsSaved--;
    this.func.instructionsChanged();
    value.block = this;
    value.previous = previous;
    value.next = before;
    if (previous === null) this.first = value;
    else previous.next = value;
    if (before === null) this.last = value;
    else before.previous = value;
  }

  /** Leaves `value.next` alone, so that a walk can go on from an instruction that it has just erased. */
  unlink(value: Value): void {
    const { previous, next } = value;
    if (previous === null) this.first = next;
    else previous.next = next;
    if (next === null) this.last = previous;
    else next.previous = previous;
    this.size--;
    if (!value.has(Flag.Debug)) this.func.module.ledger.instructionsSaved++;
    this.func.instructionsChanged();
    value.block = null;
  }

  /** Moves `value` here from its own block. */
  take(value: Value, before: Value | null): void {
    value.block!.unlink(value);
    this.insert(value, before);
  }
}
