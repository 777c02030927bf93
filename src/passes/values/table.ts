import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { operations } from "../../ir/operations.js";
import { sameLiterals, sameValue, type Value } from "../../ir/value.js";

/** Marks that change what an operation may give. */
const MEANINGFUL = Flag.Precise | Flag.RelaxedPrecision;
const MIX = 0x9e3779b1 | 0;

/** By operation: the lower of it and its mirror, so that `a < b` and `b > a` hash alike. */
const FAMILY = Uint8Array.from(operations, ({ mirror }, op) => Math.min(op, mirror ?? op));
const IS_MIRRORED = Uint8Array.from(operations, ({ mirror }) => Number(mirror !== null));

/** A slot is a hash, an epoch, and an entry's position plus one. */
const SLOT = 4;
const LEAST_SLOTS = 64;
const MOST_SLOTS_KEPT = 1 << 16;

/** The memory of one table at a time, kept between sweeps because a typed array is slow to allocate. */
export class TableSpace {
  private readonly words = new Int32Array(MOST_SLOTS_KEPT * SLOT);

  take(slots: number): Int32Array {
    return slots > MOST_SLOTS_KEPT ? new Int32Array(slots * SLOT) : this.words.fill(0, 0, slots * SLOT);
  }
}

/** Finds an earlier instruction that computes the same thing, by open addressing. */
export class ValueTable {
  private readonly entries: Value[] = [];
  private slots: Int32Array;
  private mask: number;
  private last = 0;

  constructor(space: TableSpace, expected: number) {
    const count = 1 << (32 - Math.clz32(Math.max(expected + (expected >> 1), LEAST_SLOTS)));
    this.slots = space.take(count);
    this.mask = count * SLOT - SLOT;
  }

  /**
   * Returns the instruction on record that equals `value`, which need not dominate it. If there is none, `value` goes
   * on record. Instructions are equal only within one `epoch`, which stands for whatever else they depend on.
   */
  intern(value: Value, epoch: number): Value {
    const { entries, slots, mask } = this;
    const hash = hashOf(value, epoch);
    let at = hash & mask;
    for (; slots[at + 2] !== 0; at = (at + SLOT) & mask) {
      const entry = slots[at + 2] - 1;
      if (slots[at] !== hash || slots[at + 1] !== epoch || !areEqual(value, entries[entry])) continue;
      this.last = entry;
      return entries[entry].block === null ? (entries[entry] = value) : entries[entry];
    }
    slots[at] = hash;
    slots[at + 1] = epoch;
    slots[at + 2] = entries.push(value);
    if (entries.length * SLOT * 4 > mask * 3) this.grow();
    return value;
  }

  /** Puts `value` in place of the instruction that `intern` has just returned for it. */
  supersede(value: Value): void {
    this.entries[this.last] = value;
  }

  private grow(): void {
    const old = this.slots.subarray(0, this.mask + SLOT);
    const slots = (this.slots = new Int32Array(old.length * 4));
    const mask = (this.mask = slots.length - SLOT);
    for (let i = 0; i < old.length; i += SLOT) {
      if (old[i + 2] === 0) continue;
      let at = old[i] & mask;
      while (slots[at + 2] !== 0) at = (at + SLOT) & mask;
      for (let field = 0; field < SLOT; field++) slots[at + field] = old[i + field];
    }
  }
}

function hashOf({ op, type, args, literals }: Value, epoch: number): number {
  let hash = Math.imul(FAMILY[op] + (type.signless.id << 8), MIX) + epoch;
  if (IS_MIRRORED[op]) {
    const a = args[0].leader.id;
    const b = args[1].leader.id;
    hash = Math.imul(Math.imul(hash, MIX) + Math.min(a, b), MIX) + Math.max(a, b);
  } else {
    for (let i = 0; i < args.length; i++) hash = Math.imul(hash, MIX) + args[i].leader.id;
    if (op !== Op.Phi) for (let i = 0; i < literals.length; i++) hash = Math.imul(hash, MIX) + (literals[i] | 0);
  }
  hash = Math.imul(hash ^ (hash >>> 15), MIX);
  return hash ^ (hash >>> 16);
}

function areEqual(a: Value, b: Value): boolean {
  if (a.type.signless !== b.type.signless || ((a.flags ^ b.flags) & MEANINGFUL) !== 0) return false;
  if (operations[a.op].mirror === b.op && sameValue(a.args[0], b.args[1]) && sameValue(a.args[1], b.args[0]))
    return true;
  if (a.op !== b.op || a.args.length !== b.args.length) return false;
  for (let i = 0; i < a.args.length; i++) if (!sameValue(a.args[i], b.args[i])) return false;
  if (a.op === Op.Phi) return true;
  // An access chain's opcode says whether it promises to stay in bounds.
  const codeMatters = a.op === Op.Opaque || ((a.op === Op.Access || a.op === Op.Step) && a.code !== 0 && b.code !== 0);
  return (!codeMatters || a.code === b.code) && sameLiterals(a.literals, b.literals);
}
