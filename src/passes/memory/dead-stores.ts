import { isVolatile, overlap, Overlap, rootOf } from "../../analysis/aliasing.js";
import { MemoryRegions, type Regions } from "../../analysis/memory.js";
import type { Block } from "../../ir/block.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import type { Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";

/** How many later stores each store is compared with. */
const MAX_TRACKED = 24;

export const deadStores: FunctionPass = {
  name: "dead-stores",
  summary: "Removes stores that are overwritten, or whose function returns, before anything can read them",
  scope: "function",
  needs: Change.Values,
  makes: Change.Uses,
  run(func, context) {
    const blocks = new Set<Block>();
    let last: Value | null = null;
    for (const value of func.instructions) {
      if (value.op !== Op.Store) continue;
      if (last?.block === value.block || value.block!.terminator.op === Op.Return) blocks.add(value.block!);
      last = value;
    }
    if (blocks.size === 0) return;
    const regions = new MemoryRegions(func);
    for (const block of blocks) sweepBackwards(block, regions, context);
  },
};

function apartFrom(pointers: readonly Value[], read: Value): Value[] {
  return pointers.filter((pointer) => overlap(pointer, read) === Overlap.None);
}

function covers(pointers: readonly Value[], written: Value): boolean {
  return pointers.some((pointer) => overlap(pointer, written) >= Overlap.Same);
}

function sweepBackwards(block: Block, regions: MemoryRegions, context: Context): void {
  /** The pointers that are certain to be written again before they are read. */
  let overwritten: Value[] = [];
  /** What may be read between here and the function's return. */
  let readLater: Regions = block.terminator.op === Op.Return ? 0 : -1;
  const dead: Value[] = [];

  for (let value = block.last; value !== null; value = value.previous) {
    if (!value.has(Flag.Reads | Flag.Writes)) continue;
    const pointer = value.args[0];
    if ((value.op !== Op.Load && value.op !== Op.Store) || isVolatile(value)) {
      overwritten = [];
      readLater = -1;
    } else if (value.op === Op.Load) {
      if (readLater !== -1) readLater |= regions.of(pointer);
      if (overwritten.length > 0) overwritten = apartFrom(overwritten, pointer);
    } else if (covers(overwritten, pointer)) {
      dead.push(value);
    } else if (readLater !== -1 && rootOf(pointer).op === Op.Variable && (readLater & regions.of(pointer)) === 0) {
      dead.push(value);
    } else if (overwritten.push(pointer) > MAX_TRACKED) {
      overwritten.shift();
    }
  }
  for (const store of dead) context.remove("dead-store", store);
}
