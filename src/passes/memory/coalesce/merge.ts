import { alignmentOf, MAX_ALIGNMENT, provenAlignment, sameBase, type Address } from "../../../analysis/addresses.js";
import { bitsOf, cut, REST, SliceAnalysis, type Slice } from "../../../analysis/slices.js";
import { Flag } from "../../../ir/flags.js";
import { Op } from "../../../ir/op.js";
import type { Type } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import { build, Planner, type Plan } from "../../bits/plan.js";
import { spell } from "../../bits/spell.js";
import { eraseWithOperands, substitute, type Context } from "../../context.js";
import { locate, needsLeave, pointAt } from "./pointers.js";

/** One narrow load or store. */
export interface Piece {
  readonly access: Value;
  readonly address: Address;
  readonly bytes: number;
  /** Its order in the block. */
  readonly position: number;
}

/** A shift or multiply, and an addition, for each index of an address in a view. */
const INDEX_COST = 2;
const SIZES = [16, 12, 8, 6, 4, 2];

/** Merges what it can of pieces that share a base, lowest address first and widest first. Returns the rest. */
export function mergePieces(pieces: readonly Piece[], context: Context): Piece[] {
  if (pieces.length < 2) return [...pieces];
  const pending = pieces
    .filter(({ access }) => access.block !== null)
    .sort((a, b) => a.address.offset - b.address.offset);
  const left: Piece[] = [];
  while (pending.length > 0) {
    const merged = mergeFrom(adjacentRun(pending), pieces, context);
    if (merged.length === 0) left.push(pending.shift()!);
    for (const piece of merged) pending.splice(pending.indexOf(piece), 1);
  }
  return left;
}

/** The pieces that follow the first without gap or overlap. */
function adjacentRun(sorted: readonly Piece[]): Piece[] {
  const run: Piece[] = [];
  const start = sorted[0].address.offset;
  let end = start;
  for (const piece of sorted) {
    if (piece.address.offset > end || end - start >= MAX_ALIGNMENT) break;
    if (piece.address.offset < end) continue;
    run.push(piece);
    end += piece.bytes;
  }
  return run;
}

/** What one access promises holds for its neighbours too. */
function alignmentAt({ access: first, address }: Piece, group: readonly Piece[], { target }: Context): number {
  const proven = provenAlignment(address, target.layout);
  // A view is indexed term by term from the start of the binding, and a promise speaks only of the sum of them all.
  if (target.layout.needsView(first.args[0])) return proven;
  const promised = group.map(({ access, address: { offset } }) =>
    Math.min(access.alignment, alignmentOf(address.offset - offset)),
  );
  return Math.max(proven, ...promised);
}

/** Merges the longest start of `run` that it can, and returns that. */
function mergeFrom(run: readonly Piece[], group: readonly Piece[], context: Context): Piece[] {
  if (run.length < 2) return [];
  const { target } = context;
  const [{ access, address }] = run;
  const [pointer] = access.args;
  const alignment = alignmentAt(run[0], group, context);
  /** What stopped the narrowest merge, which is the nearest miss. */
  let explain: (() => void) | undefined;

  for (const size of SIZES) {
    const count = run.findIndex((piece) => piece.address.offset + piece.bytes === address.offset + size) + 1;
    if (count < 2) continue;
    const type = target.layout.wideType(pointer, size, alignment);
    if (type === null && target.layout.wideType(pointer, size, MAX_ALIGNMENT) !== null) {
      const reason = `its address is proved to be a multiple of only ${alignment}`;
      const how = target.layout.needsView(pointer) ? "to prove" : "or declare";
      explain = () =>
        context.missed(access, reason, `Make the index a multiple of the wider size, ${how} the alignment.`);
    }
    const lacking = type === null ? target.layout.missingCapability(pointer, size) : undefined;
    if (lacking !== undefined) explain = () => context.needsCapability(access, lacking);
    if (type === null) continue;
    if (needsLeave(pointer, context)) {
      context.missed(
        access,
        "a wider access could straddle the end of the buffer's range",
        "If the shader never relies on out-of-bounds behaviour, pass bounds=assume.",
      );
      return run.slice(0, count);
    }
    const pieces = run.slice(0, count);
    const excess = merge(pieces, type, alignment, context);
    if (excess === 0) return pieces;
    const capability = excess === Infinity ? target.missingCapability(pointer.type.element!) : undefined;
    explain = () => {
      if (capability !== undefined) context.needsCapability(access, capability);
      else if (excess < Infinity)
        context.missed(access, "on this target a merged access would cost more than it saves", "Try target=generic.");
    };
  }
  explain?.();
  return [];
}

function storedBits(pieces: readonly Piece[]): Slice[] {
  const analysis = new SliceAnalysis();
  const slices: Slice[] = [];
  for (const { access } of pieces) cut(analysis.of(access.args[1]), 0, REST, slices);
  return slices;
}

/** Returns 0 once it has merged them. Otherwise, by how much that would cost more than it saves. */
function merge(pieces: readonly Piece[], type: Type, alignment: number, context: Context): number {
  const { builder, module } = context;
  const [lowest] = pieces;
  const isLoad = lowest.access.op === Op.Load;
  const inOrder = pieces.toSorted((a, b) => a.position - b.position).map(({ access }) => access);
  const anchor = inOrder[isLoad ? 0 : inOrder.length - 1];
  // An earlier merge may have replaced a value that an index was computed from.
  const [address, anchorAddress] = [lowest.access, anchor].map((access) => locate(access, context));
  if (address === null || anchorAddress === null || !sameBase(address, anchorAddress)) return Infinity;
  const wide = module.create(lowest.access.op, isLoad ? type : module.types.void, null);

  const planner = new Planner(context, () => false);
  const cutOut = ({ access, address: { offset }, bytes }: Piece): Plan =>
    spell([bitsOf(wide, (offset - lowest.address.offset) * 8, bytes * 8)], access.type, planner);
  const plans = isLoad ? pieces.map(cutOut) : [spell(storedBits(pieces), type, planner)];
  // Half of the cutting after a load is expected to cancel against what its users do.
  const reshaping = plans.reduce((sum, { cost }) => sum + cost, 0) / (isLoad ? 2 : 1);
  const indexing = context.target.layout.needsView(lowest.access.args[0]) ? INDEX_COST * address.strides.length : 0;
  const excess = reshaping + indexing - (pieces.length - 1) * context.costs.of(anchor.op, type);
  if (excess > 0) return excess;

  context.rewriting(isLoad ? "merge-loads" : "merge-stores", inOrder, () => {
    builder.before(anchor);
    const pointer = pointAt(lowest.access, address, type, anchor, context);
    if (pointer.op === Op.Offset) wide.payload = alignment;
    wide.initArgs(isLoad ? [pointer] : [pointer, build(plans[0], builder)]);
    wide.flags |= lowest.access.flags & Flag.NonUniform;
    builder.insert(wide);
    if (isLoad) pieces.forEach(({ access }, i) => substitute(access, build(plans[i], builder)));
    for (const access of inOrder) eraseWithOperands(access);
    return [pointer, wide];
  });
  return 0;
}
