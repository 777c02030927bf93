import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { operations } from "../../ir/operations.js";
import { sameLiterals, sameValue, type Value } from "../../ir/value.js";

/** Marks that change what an operation may give. */
const MEANINGFUL = Flag.Precise | Flag.RelaxedPrecision;
const INITIAL_SLOTS = 256;
const MIX = 0x9e3779b1 | 0;

/** By operation: the lower of it and its mirror, so that `a < b` and `b > a` hash alike. */
const FAMILY = Uint8Array.from(operations, ({ mirror }, op) => Math.min(op, mirror ?? op));
const IS_MIRRORED = Uint8Array.from(operations, ({ mirror }) => Number(mirror !== null));

/** Finds an earlier instruction that computes the same thing. */
export class ValueTable {
  /** The entries, in the order in which they came. */
  private readonly values: Value[] = [];
  private readonly epochs: number[] = [];
  /** Open addressing over pairs of a hash and an entry's position plus one. */
  private slots: number[] | null = null;
  private last = 0;

  /**
   * Returns the instruction on record that equals `value`, which need not dominate it. If there is none, `value` goes
   * on record. Instructions are equal only within one `epoch`, which stands for whatever else they depend on.
   */
  intern(value: Value, epoch: number): Value {
    const { values, epochs } = this;
    const hash = hashOf(value, epoch);
    const slots = (this.slots ??= emptySlots(INITIAL_SLOTS));
    const mask = slots.length - 2;
    let at = hash & mask;
    for (; slots[at + 1] !== 0; at = (at + 2) & mask) {
      const entry = slots[at + 1] - 1;
      if (slots[at] !== hash || epochs[entry] !== epoch || !areEqual(value, values[entry])) continue;
      this.last = entry;
      return values[entry].block === null ? (values[entry] = value) : values[entry];
    }
    slots[at] = hash;
    slots[at + 1] = values.push(value);
    epochs.push(epoch);
    if (values.length * 4 > mask) this.grow(slots);
    return value;
  }

  /** Puts `value` in place of the instruction that `intern` has just returned for it. */
  supersede(value: Value): void {
    this.values[this.last] = value;
  }

  private grow(old: readonly number[]): void {
    const slots = (this.slots = emptySlots(old.length * 4));
    const mask = slots.length - 2;
    for (let i = 0; i < old.length; i += 2) {
      if (old[i + 1] === 0) continue;
      let at = old[i] & mask;
      while (slots[at + 1] !== 0) at = (at + 2) & mask;
      slots[at] = old[i];
      slots[at + 1] = old[i + 1];
    }
  }
}

/** A plain array, which is far cheaper to allocate than a typed one. */
function emptySlots(length: number): number[] {
  return new Array<number>(length).fill(0);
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
