// Merges adjacent narrow loads or stores of one block. It assumes that:
// - a merged access touches exactly the bytes that its pieces did, at an alignment that is proved;
// - loads move up to the first of them and stores down to the last, past nothing that may touch their bytes;
// - a buffer that the device checks against a range is left alone unless the request gives leave, since a word that
//   straddles the end of the range reads as zero where its first bytes did not.
import { sameBase, sameSum } from "../../../analysis/addresses.js";
import { isVolatile, overlap, Overlap, rootOf } from "../../../analysis/aliasing.js";
import { sizeOf } from "../../../analysis/slices.js";
import type { Block } from "../../../ir/block.js";
import { Flag } from "../../../ir/flags.js";
import { Op } from "../../../ir/op.js";
import { Space } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import type { Context } from "../../context.js";
import { Change, type FunctionPass } from "../../pass.js";
import { mergePieces, type Piece } from "./merge.js";
import { isFragment, locate } from "./pointers.js";

/** Beyond these, the oldest group is closed. They keep the pass linear. */
const MAX_OPEN_GROUPS = 12;
const MAX_PIECES = 128;

export const coalesceMemory: FunctionPass = {
  name: "coalesce-memory",
  summary: "Merges adjacent narrow loads and stores into the widest that are legal",
  headline: true,
  scope: "function",
  needs: Change.Values | Change.Flow,
  makes: Change.Values | Change.Uses,
  run(func, context) {
    const blocks = func.instructions.filter((value) => isFragment(value, context)).map(({ block }) => block!);
    // A block is worth a scan at its second fragment.
    blocks.forEach((block, i) => {
      if (i > 0 && blocks[i - 1] === block && (i === 1 || blocks[i - 2] !== block)) new Scan(context).run(block);
    });
  },
};

/** Loads, or stores, at constant distances from one another, with nothing in the way of bringing them together. */
interface Group {
  readonly op: Op;
  readonly pieces: Piece[];
  /** For loads: what has been stored since the first, at the same base. A later load of those bytes cannot move up. */
  readonly stored: Piece[];
}

function intersect(a: Piece, b: Piece): boolean {
  return a.address.offset < b.address.offset + b.bytes && b.address.offset < a.address.offset + a.bytes;
}

class Scan {
  private open: Group[] = [];
  /** Pieces that were left alone because their group had to close. */
  private readonly stranded: Piece[] = [];
  private position = 0;

  constructor(private readonly context: Context) {}

  run(block: Block): void {
    const accesses: Value[] = [];
    for (let value = block.first; value !== null; value = value.next)
      if (value.has(Flag.Reads | Flag.Writes)) accesses.push(value);
    for (const access of accesses) {
      if (access.block === null) continue;
      if ((access.op === Op.Load || access.op === Op.Store) && !isVolatile(access)) this.visit(access);
      else
        this.closeWhere(({ op }) => op === Op.Store || access.has(Flag.Writes | Flag.Effect) || access.op === Op.Load);
    }
    this.closeWhere(() => true);
  }

  private visit(access: Value): void {
    const { op, args } = access;
    if (args[0].type.space === Space.Constant && !isFragment(access, this.context)) return;
    const piece = this.pieceOf(access);
    const isSameBase = ({ pieces }: Group): boolean => piece !== null && sameBase(pieces[0].address, piece.address);
    const touches = (group: Group): boolean =>
      isSameBase(group) ? group.pieces.some((other) => intersect(other, piece!)) : mayReach(group, args[0]);

    this.closeWhere((group) => group.op === Op.Store && touches(group));
    if (op === Op.Store) this.noteStore(args[0], piece);
    if (piece === null || !isFragment(access, this.context)) return;

    const isFull = (group: Group): boolean => group.pieces.length + group.stored.length >= MAX_PIECES;
    this.closeWhere(
      (group) =>
        group.op === op &&
        isSameBase(group) &&
        (isFull(group) || group.stored.some((other) => intersect(other, piece))),
    );
    let group = this.open.find((each) => each.op === op && isSameBase(each));
    if (group === undefined) {
      if (this.open.length === MAX_OPEN_GROUPS) this.closeWhere((each) => each === this.open[0]);
      this.open.push((group = { op, pieces: [], stored: [] }));
    }
    group.pieces.push(piece);
  }

  private pieceOf(access: Value): Piece | null {
    const [pointer] = access.args;
    const type = pointer.type.element!;
    if (type.bits < 8 || pointer.type.space === Space.Local) return null;
    const address = locate(access, this.context);
    return address && { access, address, bytes: sizeOf(type) / 8, position: this.position++ };
  }

  private noteStore(pointer: Value, piece: Piece | null): void {
    this.closeWhere((group) => {
      if (group.op !== Op.Load) return false;
      if (piece === null || !sameBase(group.pieces[0].address, piece.address)) return mayReach(group, pointer);
      return group.stored.push(piece) >= MAX_PIECES;
    });
  }

  private closeWhere(mustClose: (group: Group) => boolean): void {
    if (this.open.length === 0) return;
    const closing = this.open.filter(mustClose);
    if (closing.length === 0) return;
    this.open = this.open.filter((group) => !closing.includes(group));
    for (const { op, pieces } of closing) {
      const pointers = pieces.map(({ access }) => access.args[0]);
      const left = mergePieces(pieces, this.context);
      this.explainStranded(left);
      // These stores may have moved down, past the place to which an open group's loads will move up.
      if (op === Op.Store && left.length < pieces.length)
        pieces.forEach((piece, i) => this.noteStore(pointers[i], piece));
    }
  }

  private explainStranded(pieces: readonly Piece[]): void {
    for (const piece of pieces) {
      const neighbour = this.stranded.find((earlier) => areNeighbours(earlier, piece));
      if (neighbour === undefined) continue;
      const [reason, hint] = sameBase(neighbour.address, piece.address) ? PARTED : MAY_WRAP;
      this.context.missed(piece.access, reason, hint);
      break;
    }
    for (const piece of pieces) if (this.stranded.push(piece) > MAX_OPEN_GROUPS) this.stranded.shift();
  }
}

const PARTED = [
  "a store, load or barrier that may touch the same memory lies between it and its neighbour",
  "Put the accesses next to each other, or declare the buffers restrict.",
];
const MAY_WRAP = [
  "its 32-bit index may wrap between it and its neighbour",
  "Make the index a multiple of the wider size, or 64 bits wide.",
];

function areNeighbours(a: Piece, b: Piece): boolean {
  const touch = a.address.offset + a.bytes === b.address.offset || b.address.offset + b.bytes === a.address.offset;
  return touch && a.access.op === b.access.op && sameSum(a.address, b.address);
}

/** May `pointer` reach any byte at the group's base, including those of pieces yet to come? */
function mayReach({ op, pieces }: Group, pointer: Value): boolean {
  if (op === Op.Store) return pieces.some(({ access }) => overlap(access.args[0], pointer) !== Overlap.None);
  return overlap(rootOf(pieces[0].access.args[0]), rootOf(pointer)) !== Overlap.None;
}
