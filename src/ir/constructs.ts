import type { Block } from "./block.js";

/** A selection, a switch, a loop's body, or its continue construct. */
export interface Construct {
  readonly header: Block;
  readonly parent: Construct | null;
  readonly isContinue: boolean;
  /** The innermost loop body or continue construct, which may be this one. */
  loop: Construct | null;
  /** The innermost construct that a `break` leaves: a switch, or else `loop`. */
  breakable: Construct | null;
  /** It lies in the continue construct of some loop, which nothing may leave but through the back-edge block. */
  readonly underContinue: boolean;
  readonly depth: number;
}

/** How the blocks of a structured function nest. Valid until its flow changes. */
export class Constructs {
  /** By block index. */
  private readonly enclosing: (Construct | null | undefined)[];
  private readonly opened: (Construct | null)[];
  /** The header that names each block as its merge. */
  private readonly merged: (Block | null)[];

  constructor(order: readonly Block[]) {
    this.enclosing = new Array<undefined>(order.length).fill(undefined);
    this.opened = new Array<null>(order.length).fill(null);
    this.merged = new Array<null>(order.length).fill(null);
    this.enclosing[0] = null;
    // A header precedes its construct, so it places its merge and continue targets before any branch to them does.
    for (const block of order) {
      const outer = this.around(block);
      if (block.header !== null) {
        const { merge, continueTarget } = block.header;
        this.opened[block.index] = open(block, outer, false);
        this.merged[merge.index] ??= block;
        this.place(merge, outer);
        if (continueTarget !== null) this.place(continueTarget, open(block, outer, true));
      }
      for (const successor of block.successors) this.place(successor, this.within(block));
    }
  }

  /** The innermost construct around the block. A header lies outside its own. */
  around(block: Block): Construct | null {
    return this.enclosing[block.index] ?? null;
  }

  /** The innermost construct in which the block's terminator branches. For a header, its own. */
  within(block: Block): Construct | null {
    return this.opened[block.index] ?? this.around(block);
  }

  headerMergingAt(block: Block): Block | null {
    return this.merged[block.index];
  }

  private place(block: Block, construct: Construct | null): void {
    if (this.enclosing[block.index] === undefined) this.enclosing[block.index] = construct;
  }
}

/** Does the construct end in its loop's back edge? A header may be its own continue target. */
export function leadsBack({ isContinue, header }: Construct): boolean {
  return isContinue || header.header!.continueTarget === header;
}

function open(header: Block, parent: Construct | null, isContinue: boolean): Construct {
  const construct: Construct = {
    header,
    parent,
    isContinue,
    loop: parent?.loop ?? null,
    breakable: parent?.breakable ?? null,
    underContinue: isContinue || header.header!.continueTarget === header || (parent?.underContinue ?? false),
    depth: (parent?.depth ?? 0) + 1,
  };
  if (header.isLoopHeader) construct.loop = construct.breakable = construct;
  else if (header.isSwitch) construct.breakable = construct;
  return construct;
}
