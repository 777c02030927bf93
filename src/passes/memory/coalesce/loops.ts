// Loops that read or write a wider value piece by piece, as a `memcpy` does. Unrolled, their accesses can merge.
import { isVolatile } from "../../../analysis/aliasing.js";
import { sizeOf } from "../../../analysis/slices.js";
import { signed } from "../../../ir/bits.js";
import type { Block } from "../../../ir/block.js";
import { Op } from "../../../ir/op.js";
import type { Value } from "../../../ir/value.js";
import type { Context } from "../../context.js";
import { isFragment, locate, needsLeave } from "./pointers.js";

/** Does some narrow access of the loop move to its neighbour on each trip? `blocks` are in order, the header first. */
export function walksFragments(blocks: readonly Block[], latch: Block, context: Context): boolean {
  for (const block of blocks) {
    for (let value = block.first; value !== null; value = value.next) {
      if (!isFragment(value, context) || isVolatile(value) || needsLeave(value.args[0], context)) continue;
      if (Math.abs(bytesPerTrip(value, blocks[0], latch, context)) * 8 === sizeOf(value.args[0].type.element!))
        return true;
    }
  }
  return false;
}

/** NaN unless it is constant. */
function bytesPerTrip(access: Value, header: Block, latch: Block, context: Context): number {
  const address = locate(access, context);
  if (address === null) return NaN;
  let distance = address.root === null ? 0 : stepOf(address.root, header, latch);
  for (const { bytes, terms } of address.strides)
    for (const [term, scale] of terms) distance += bytes * scale * stepOf(term, header, latch);
  return distance;
}

function stepOf(value: Value, header: Block, latch: Block): number {
  if (value.block === null || value.block.index < header.index) return 0;
  if (value.op !== Op.Phi || value.block !== header) return NaN;
  const { op, args } = value.args[header.predecessors.indexOf(latch)];
  const step = args[0] === value ? args[1] : op === Op.Add && args[1] === value ? args[0] : null;
  if ((op !== Op.Add && op !== Op.Sub) || step?.op !== Op.Const) return NaN;
  return Number(signed(step.bits, step.type.bits)) * (op === Op.Add ? 1 : -1);
}
