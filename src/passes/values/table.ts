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

/** Finds an earlier instruction that computes the same thing. */
export class ValueTable {
  private values: (Value | null)[] = new Array<null>(64).fill(null);
  private hashes = new Int32Array(64);
  private epochs = new Int32Array(64);
  private count = 0;
  private last = 0;

  /**
   * Returns the instruction on record that equals `value`, which need not dominate it. If there is none, `value` goes
   * on record. Instructions are equal only within one `epoch`, which stands for whatever else they depend on.
   */
  intern(value: Value, epoch: number): Value {
    const hash = hashOf(value, epoch);
    const mask = this.values.length - 1;
    let at = hash & mask;
    for (let other = this.values[at]; other !== null; other = this.values[(at = (at + 1) & mask)]) {
      if (this.hashes[at] !== hash || this.epochs[at] !== epoch || !areEqual(value, other)) continue;
      this.last = at;
      return other.block === null ? (this.values[at] = value) : other;
    }
    this.values[at] = value;
    this.hashes[at] = hash;
    this.epochs[at] = epoch;
    if (++this.count * 2 > mask) this.grow();
    return value;
  }

  /** Puts `value` in place of the instruction that `intern` has just returned for it. */
  supersede(value: Value): void {
    this.values[this.last] = value;
  }

  private grow(): void {
    const { values, hashes, epochs } = this;
    const size = values.length * 4;
    this.values = new Array<null>(size).fill(null);
    this.hashes = new Int32Array(size);
    this.epochs = new Int32Array(size);
    for (let i = 0; i < values.length; i++) {
      if (values[i] === null) continue;
      let at = hashes[i] & (size - 1);
      while (this.values[at] !== null) at = (at + 1) & (size - 1);
      this.values[at] = values[i];
      this.hashes[at] = hashes[i];
      this.epochs[at] = epochs[i];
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
