// Which write a load may see. Memory is split into 30 regions, so that most questions are one bit test.
import type { Block } from "../ir/block.js";
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import { Op } from "../ir/op.js";
import { Space } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { isOnlyAccessed, isVariable, isVolatile, overlap, Overlap, rootOf } from "./aliasing.js";
import { findLoops } from "./loops.js";

/** A bit set of regions. Pointers whose sets are disjoint never overlap. */
export type Regions = number;

/** Local variables whose address goes nowhere share these, by id. Nothing but their own accesses reaches them. */
const SEALED_LOCALS = 12;
const EVERYTHING: Regions = (1 << 30) - 1;
const EXPOSED: Regions = EVERYTHING & ~((1 << SEALED_LOCALS) - 1);

/** By space: its first region, and how many its variables share. */
const SPANS: Record<Space, readonly [number, number]> = {
  [Space.Local]: [12, 2],
  [Space.Private]: [14, 4],
  [Space.Shared]: [18, 6],
  [Space.Output]: [24, 4],
  [Space.Buffer]: [28, 1],
  [Space.Unknown]: [29, 1],
  [Space.Constant]: [0, 0],
};

export class MemoryRegions {
  /** Settled at the start, since a rewrite may seal a variable whose earlier writes are on record as exposed. */
  private readonly sealed: ReadonlySet<Value>;

  constructor(func: Func) {
    this.sealed = new Set(func.variables.filter((variable) => isOnlyAccessed(variable)));
  }

  of(pointer: Value): Regions {
    const root = rootOf(pointer);
    const { space } = root.type;
    if (space === Space.Constant) return 0;
    if (root.op === Op.Variable && this.sealed.has(root)) return 1 << (root.id % SEALED_LOCALS);
    const [first, count] = SPANS[space];
    if (isVariable(root) && !root.has(Flag.Aliased)) return 1 << (first + (root.id % count));
    return space === Space.Unknown ? EXPOSED : ((1 << count) - 1) << first;
  }

  writtenBy(value: Value): Regions {
    if (value.op !== Op.Store && value.op !== Op.CopyMemory) return value.has(Flag.Writes) ? EXPOSED : 0;
    return this.of(value.args[0]) | (isVolatile(value) ? EXPOSED : 0);
  }
}

/** One write, or all those on the paths from a join's dominator to the join. */
export interface MemoryState {
  readonly id: number;
  readonly write: Value | null;
  readonly regions: Regions;
  readonly previous: MemoryState | null;
}

/** Past this many writes, a search gives the one that it has reached. */
const MAX_SEARCH = 48;

/** Follows a sweep over the blocks in order, and chains the writes that lead to its current instruction. */
export class MemoryHistory {
  private readonly regions: MemoryRegions;
  private state: MemoryState = { id: 0, write: null, regions: EVERYTHING, previous: null };
  private count = 1;
  private block: Block | null = null;
  /** By block index. */
  private readonly exits: MemoryState[];
  private readonly writtenInLoop: Regions[];

  constructor(private readonly func: Func) {
    const { length } = func.flow.order;
    this.regions = new MemoryRegions(func);
    this.exits = new Array<MemoryState>(length).fill(this.state);
    this.writtenInLoop = new Array<Regions>(length).fill(0);
    if (func.flow.cyclic) this.summarizeLoops();
  }

  enter(block: Block): void {
    if (this.block !== null) this.exits[this.block.index] = this.state;
    this.block = block;
    if (block.dominator === null) return;
    this.state = this.exits[block.dominator.index];
    if (block.predecessors.length === 1) return;
    const regions = this.func.flow.irreducible ? EVERYTHING : this.writtenBefore(block);
    if (regions !== 0) this.push(null, regions);
  }

  /** To be told of each instruction that writes. */
  record(write: Value): void {
    this.push(write, this.regions.writtenBy(write));
  }

  /** The latest state in which the memory that `access` reads, or that it stores to, may have changed. */
  lastChange(access: Value): MemoryState {
    const pointer = access.op === Op.Load || access.op === Op.Store ? access.args[0] : null;
    const regions = pointer === null ? EXPOSED : this.regions.of(pointer);
    let state = this.state;
    for (let steps = 0; state.previous !== null && steps < MAX_SEARCH; steps++) {
      if ((state.regions & regions) !== 0) {
        const isPlainStore = state.write?.op === Op.Store && state.regions !== EXPOSED;
        if (pointer === null || !isPlainStore || overlap(state.write!.args[0], pointer) !== Overlap.None) break;
      }
      state = state.previous;
    }
    return state;
  }

  private push(write: Value | null, regions: Regions): void {
    this.state = { id: this.count++, write, regions, previous: this.state };
  }

  /** Between the dominator of `join`, whose last state is current, and `join`. */
  private writtenBefore(join: Block): Regions {
    let regions = this.writtenInLoop[join.index];
    // Paths into a wide join share most of their writes.
    const seen = join.predecessors.length > 2 ? new Set<MemoryState>() : null;
    for (const predecessor of join.predecessors) {
      if (!predecessor.reachable || predecessor.index >= join.index) continue;
      for (
        let state = this.exits[predecessor.index];
        state !== this.state && !seen?.has(state);
        state = state.previous!
      ) {
        regions |= state.regions;
        seen?.add(state);
      }
    }
    return regions;
  }

  private summarizeLoops(): void {
    const { all, innermost } = findLoops(this.func);
    for (const block of this.func.flow.order) {
      const loop = innermost[block.index];
      if (loop === null) continue;
      for (let value = block.first; value !== null; value = value.next) {
        if (value.has(Flag.Writes)) this.writtenInLoop[loop.header.index] |= this.regions.writtenBy(value);
      }
    }
    for (const { header, parent } of all) {
      if (parent !== null) this.writtenInLoop[parent.header.index] |= this.writtenInLoop[header.index];
    }
  }
}
