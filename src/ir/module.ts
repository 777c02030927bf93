import { Constants } from "./constants.js";
import { Flag } from "./flags.js";
import type { Func } from "./function.js";
import type { Op } from "./op.js";
import { operations } from "./operations.js";
import type { Target } from "./target.js";
import { Types, type Type } from "./types.js";
import { Value } from "./value.js";

export class Module {
  readonly types = new Types();
  readonly constants = new Constants(this);
  /** Everything declared outside a function, in the input's order. */
  globals: Value[] = [];
  functions: Func[] = [];
  /** Values and blocks keep the input's ids, so that a report and a diff speak of what the user sent. */
  nextId = 1;
  /** Some instruction has `Flag.Debug`. */
  hasDebugValues = false;
  /** Some memory is declared volatile or coherent, so a pointer of unknown origin may lead to it. */
  hasVolatile = false;
  /** Is credited with each instruction that leaves a block, and charged for each that joins one. */
  ledger = { instructionsSaved: 0 };
  /** Set by the reader, which learns what the module may do only as it reads. */
  target!: Target;

  /** A value that is in no block or list yet. */
  create(op: Op, type: Type, args: Value[] | null, flags = Flag.None): Value {
    const value = new Value(this.nextId++, op, type, operations[op].effects | flags);
    if (args !== null) value.initArgs(args);
    return value;
  }

  /** A copy of `original` with other operands, in no block yet. */
  copy(original: Value, args: Value[] | null): Value {
    const value = this.create(original.op, original.type, args, original.flags & ~Flag.Bookkeeping);
    value.literals = original.literals;
    value.code = original.code;
    value.payload = original.payload;
    value.annotations = original.annotations;
    value.location = original.location;
    return value;
  }

  /** What debug information says of a value that no longer exists. */
  optimizedOut(): Value {
    return this.constants.undef(this.types.int(32));
  }
}
