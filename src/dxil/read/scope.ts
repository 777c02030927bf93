import { constantIndex } from "../../ir/constants.js";
import { Flag } from "../../ir/flags.js";
import type { Module } from "../../ir/module.js";
import { Op } from "../../ir/op.js";
import { Kind, type Type } from "../../ir/types.js";
import { NO_LITERALS, type Value } from "../../ir/value.js";
import type { Records } from "../bitstream/records.js";
import { Inst } from "../codes.js";
import { Chain } from "../instructions.js";
import type { Metadata } from "../metadata.js";
import type { Program } from "../program.js";
import { isNativeVector } from "../types.js";

/** What records can refer to by number: the module's values and metadata, and then those of the current function. */
export class Scope {
  readonly values: Value[] = [];
  readonly metadata: Metadata[] = [];
  readonly module: Module;

  constructor(readonly program: Program) {
    this.module = program.module;
  }

  /** The type that the record's next operand names. */
  type(records: Records): Type {
    return records.lookUp(this.program.types.entries, records.next(), "type").type;
  }

  /** A function's own type is its signature, and as an operand it is a pointer to that. */
  value(records: Records, number: number, type: Type): Value {
    const value = records.lookUp(this.values, number, "value");
    const expected = value.op === Op.Function && type.kind === Kind.Pointer ? type.element : type;
    return value.type === expected ? value : records.fail(`value ${number} does not have the type that is needed`);
  }

  /** The node that the record's next operand names, where 0 is none. */
  optionalNode(records: Records): Metadata | null {
    const number = records.next();
    return number === 0 ? null : records.lookUp(this.metadata, number - 1, "metadata");
  }

  opaque(code: Inst, type: Type, args: Value[], literals = NO_LITERALS, effects = Flag.None): Value {
    for (let i = 0; i < args.length; i++) if (args[i].op === Op.Undef) args[i] = this.program.absent(args[i].type);
    const value = this.module.create(Op.Opaque, type, args, effects);
    value.code = code;
    value.literals = literals;
    return value;
  }

  /** An instruction or a constant. It is an access chain unless its first index steps over the pointee. */
  gep(records: Records, args: Value[], isInBounds: boolean): Value {
    const [base, first] = args;
    if (base?.type.kind !== Kind.Pointer) records.fail("its base is not a pointer");
    let part = base.type.element!;
    for (let i = 1; i < args.length; i++) {
      if (!args[i].type.isInt) records.fail("an index is not an integer");
      if (i === 1) continue;
      if (part.kind === Kind.Struct) part = records.lookUp(part.members, constantIndex(args[i]), "member");
      else
        part = part.kind === Kind.Array || isNativeVector(part) ? part.element! : records.fail("it indexes a scalar");
    }
    const type = this.program.types.pointer(part, base.type.storage);
    if (args.length < 3 || first !== this.module.constants.index(0))
      return this.opaque(Inst.Gep, type, args, [Number(isInBounds)]);
    const chain = this.module.create(Op.Access, type, args.toSpliced(1, 1));
    chain.code = isInBounds ? Chain.InBounds : Chain.Plain;
    return chain;
  }
}
