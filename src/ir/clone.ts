import { movedHeader, type Block } from "./block.js";
import type { Func } from "./function.js";
import { listOf } from "./lists.js";
import { Op } from "./op.js";
import { freshMark, type Value } from "./value.js";

/** Copies a region. Within the copy, whatever the region defines or was told to `map` stands for its counterpart. */
export class Cloner {
  private readonly mapped = freshMark();

  map(original: Value, counterpart: Value): void {
    original.mark = this.mapped;
    original.link = counterpart;
  }

  value(original: Value): Value {
    return original.mark === this.mapped ? original.link! : original;
  }

  block(original: Block): Block {
    return original.mark === this.mapped ? original.link! : original;
  }

  /**
   * `blocks` must list dominators first. The first one's copy has no predecessors, so its phis must be mapped; edges
   * to it, and edges out of the region, are left for the caller to connect.
   */
  clone(blocks: readonly Block[], into: Func): Block[] {
    const copies = blocks.map((block) => {
      block.mark = this.mapped;
      return (block.link = into.addBlock());
    });
    const phis: Value[] = [];
    blocks.forEach((block, i) => {
      const copy = copies[i];
      copy.successors = listOf(block.successors.map((next) => this.block(next)));
      if (i > 0) copy.predecessors = listOf(block.predecessors.map((previous) => this.block(previous)));
      copy.cases = block.cases;
      if (block.header !== null) {
        const { merge, continueTarget } = block.header;
        copy.header = movedHeader(block.header, this.block(merge), continueTarget && this.block(continueTarget));
      }
      for (let value: Value | null = i === 0 ? block.body : block.first; value !== null; value = value.next) {
        if (value.op === Op.Phi) phis.push(value);
        this.map(value, into.module.copy(value, value.op === Op.Phi ? null : this.argsOf(value)));
        copy.insert(value.link!, null);
      }
    });
    for (const phi of phis) phi.link!.initArgs(this.argsOf(phi));
    return copies;
  }

  private argsOf({ args }: Value): Value[] {
    return args.map((arg) => this.value(arg));
  }
}
