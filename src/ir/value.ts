import type { Bits } from "./bits.js";
import type { Block } from "./block.js";
import { Flag } from "./flags.js";
import type { Func } from "./function.js";
import { emptyList, listOf, listOfIndices } from "./lists.js";
import { Op } from "./op.js";
import type { Type } from "./types.js";

/** A name or decoration, in the format's own terms. The lists are immutable, so copies of a value share them. */
export interface Annotation {
  readonly args: readonly Value[];
  readonly next: Annotation | null;
}

/** A place in the source, in the format's own terms. Whatever its markers refer to stays in the module. */
export interface Location {
  readonly markers: readonly (Value | null)[];
}

export const NO_LITERALS: readonly number[] = listOfIndices([]);
export const NO_VALUES = emptyList<Value>();

let lastMark = 0;

/** A number that no value or block has as its `mark`, so that a pass needs neither a set nor a clearing sweep. */
export function freshMark(): number {
  // Kept within V8's small integers. No module lives through a whole cycle.
  return (lastMark = (lastMark % 0x3fffffff) + 1);
}

/** Every instruction, constant and declaration has this one shape. */
export class Value {
  // What every walk reads comes first, to share a cache line with the constructor's fields.
  next: Value | null = null;
  /** Read freely; change only through the methods, which keep the operands' use lists. */
  args: Value[] = NO_VALUES;
  block: Block | null = null;
  /** Scratch space for whichever pass is running. `link` and `slot` mean something only under that pass's `mark`. */
  mark = 0;
  /** The same for all constants that differ only in their signedness tag or their spelling. */
  leader: Value = this;
  /** The number of operands that refer to it, those of debug instructions aside. */
  uses = 0;
  /** A constant's bits, an access's alignment, or a function's body. */
  payload: Bits | Func = 0;
  /** Indices and masks of a neutral operation. For an opaque one, its format's payload. */
  literals: readonly number[] = NO_LITERALS;
  previous: Value | null = null;
  location: Location | null = null;
  annotations: Annotation | null = null;
  /** The format's opcode, if it was read rather than built. */
  code = 0;
  /** Where in the input it began, in the format's own unit; 0 if it was built. */
  origin = 0;
  /**
   * Appended to eagerly and pruned on demand, which keeps both ends of a use constant-time. Most values have one user,
   * and then no array.
   */
  private userList: Value | Value[] = NO_VALUES;
  /** Kept for `analysis/known-bits.ts`; -1 until it is asked. */
  knownBits = -1;
  link: Value | null = null;
  slot = 0;

  constructor(
    public id: number,
    public op: Op,
    public type: Type,
    public flags: Flag,
  ) {}

  get bits(): Bits {
    return this.payload as Bits;
  }

  /** The alignment that a load or store promises, in bytes; 0 if none. */
  get alignment(): number {
    return this.payload as number;
  }

  get func(): Func {
    return this.payload as Func;
  }

  /** Undefined values count: they too are interned and belong to no block. */
  get isConstant(): boolean {
    return this.op >= Op.Const && this.op <= Op.Undef;
  }

  get isTerminator(): boolean {
    return this.op >= Op.Jump;
  }

  has(flags: Flag): boolean {
    return (this.flags & flags) !== 0;
  }

  /** Each current user once, debug instructions included. */
  get users(): readonly Value[] {
    const list = this.userList;
    if (!this.has(Flag.StaleUsers)) return Array.isArray(list) ? list : [list];
    const users: Value[] = [];
    for (const user of Array.isArray(list) ? list : [list]) {
      if (user.has(Flag.Erased | Flag.Listed) || !user.args.includes(this)) continue;
      user.flags |= Flag.Listed;
      users.push(user);
    }
    for (const user of users) user.flags &= ~Flag.Listed;
    this.flags &= ~Flag.StaleUsers;
    return (this.userList = users);
  }

  /** The instruction that has its one use, if it has just one. */
  get soleUser(): Value | null {
    if (this.uses !== 1 || this.op === Op.Const) return null;
    if (!Array.isArray(this.userList) && !this.has(Flag.StaleUsers)) return this.userList;
    return this.users.find((user) => !user.has(Flag.Debug))!;
  }

  /** Gives a new value its operands. */
  initArgs(args: readonly Value[]): void {
    this.args = args.length > 0 ? listOf(args) : NO_VALUES;
    for (let i = 0; i < args.length; i++) args[i].addUse(this);
  }

  /** Replaces all the operands. */
  setArgs(args: readonly Value[]): void {
    for (const old of this.args) old.dropUse(this);
    for (const arg of args) arg.flags |= Flag.StaleUsers;
    this.initArgs(args);
  }

  setArg(index: number, value: Value): void {
    this.args[index].dropUse(this);
    this.args[index] = value;
    value.addUse(this);
    value.flags |= Flag.StaleUsers;
  }

  addArg(value: Value): void {
    if (this.args === NO_VALUES) this.args = emptyList();
    this.args.push(value);
    this.flags &= ~Flag.Settled;
    value.addUse(this);
    value.flags |= Flag.StaleUsers;
  }

  /** Moves the last operand into the gap. */
  removeArg(index: number): void {
    this.args[index].dropUse(this);
    const last = this.args.pop()!;
    if (index < this.args.length) this.args[index] = last;
  }

  replaceUsesWith(value: Value): void {
    const list = this.userList;
    this.userList = NO_VALUES;
    if (Array.isArray(list)) for (const user of list) user.replaceArg(this, value);
    else list.replaceArg(this, value);
  }

  /** Takes it out of the program. Debug instructions that spoke of it then say that it is gone. */
  erase(): void {
    const block = this.block;
    this.flags |= Flag.Erased;
    for (let i = 0; i < this.args.length; i++) this.args[i].dropUse(this);
    if (block === null) return;
    block.unlink(this);
    if (!block.func.module.hasDebugValues) return;
    for (const user of this.users) {
      if (user.op === Op.DebugDeclare) user.erase();
      else if (user.has(Flag.Debug)) user.setArg(user.args.indexOf(this), block.func.module.optimizedOut());
    }
  }

  private replaceArg(old: Value, value: Value): void {
    if (this.has(Flag.Erased)) return;
    for (let i = 0; i < this.args.length; i++) if (this.args[i] === old) this.setArg(i, value);
  }

  private addUse(user: Value): void {
    if (!user.has(Flag.Debug)) this.uses++;
    // Nothing asks who uses a scalar constant, and they are the most used values by far.
    if (this.op === Op.Const) return;
    const list = this.userList;
    if (!Array.isArray(list)) this.userList = list === user ? list : [list, user];
    else if (list.length === 0) this.userList = user;
    else if (list[list.length - 1] !== user) list.push(user);
  }

  private dropUse(user: Value): void {
    if (!user.has(Flag.Debug) && --this.uses === 1) this.flags &= ~Flag.Settled;
    this.flags |= Flag.StaleUsers;
    user.flags &= ~Flag.Settled;
  }
}

export function sameValue(a: Value, b: Value): boolean {
  return a.leader === b.leader;
}

export function sameLiterals(a: readonly number[], b: readonly number[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}
