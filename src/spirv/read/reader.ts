import { Flag } from "../../ir/flags.js";
import { Module } from "../../ir/module.js";
import { Op } from "../../ir/op.js";
import type { Type } from "../../ir/types.js";
import { NO_VALUES, Value, type Location } from "../../ir/value.js";
import { listOfWords } from "../../ir/lists.js";
import { HEADER_WORDS, malformed, type Binary } from "../binary.js";
import { Spv } from "../grammar/generated/enums.js";
import { Form, type InstructionSpec } from "../grammar/index.js";
import { instructionSpec, OperandDecoder } from "../operands.js";
import { holeFor, Marker, withMarker } from "../payload.js";
import { SpirvTarget } from "../target.js";

/** A cursor over the instructions, and the table of ids. What each instruction means is for its callers. */
export class Reader {
  readonly module = new Module();
  readonly target: SpirvTarget;
  readonly words: Uint32Array;
  readonly decoder: OperandDecoder;
  /** An id that is named before its definition gets its value at once, with `Op.Forward` for the time being. */
  readonly values: (Value | undefined)[];
  /** The `OpTypeForwardPointer` of each pointer type that has one. */
  readonly promises = new Map<Value, Value>();

  /** The current instruction. */
  opcode = Spv.OpNop;
  at = HEADER_WORDS;
  end = HEADER_WORDS;
  location: Location | null = null;

  /** Each forward reference, with the instruction that made it. */
  private readonly forwardReferences: { value: Value; at: number; toFunction: boolean }[] = [];

  constructor(binary: Binary) {
    this.words = binary.words;
    this.decoder = new OperandDecoder(binary.words);
    this.values = new Array<Value | undefined>(binary.bound);
    this.module.nextId = binary.bound;
    this.module.target = this.target = new SpirvTarget(this.module, binary, this.decoder.sets);
  }

  /** Moves to the next instruction, if there is one. */
  advance(): boolean {
    this.at = this.end;
    if (this.at === this.words.length) return false;
    const first = this.words[this.at];
    this.opcode = first & 0xffff;
    this.end = this.at + (first >>> 16);
    return true;
  }

  /** The current instruction's word count. */
  get length(): number {
    return this.end - this.at;
  }

  fail(reason: string, at = this.at): never {
    throw malformed(this.words, at, reason);
  }

  word(offset: number): number {
    if (this.at + offset >= this.end) this.fail("it is too short for its operands");
    return this.words[this.at + offset];
  }

  /** The words from `offset` on. */
  rest(offset: number): number[] {
    return listOfWords(this.words, this.at + offset, this.end);
  }

  id(offset: number): number {
    const id = this.word(offset);
    if (id === 0 || id >= this.values.length)
      this.fail(`id ${id} is outside the module's bound of ${this.values.length}`);
    return id;
  }

  /** An operand that must have been defined already. */
  value(offset: number): Value {
    const value = this.values[this.word(offset)];
    if (value === undefined || value.op === Op.Forward) this.fail(`%${this.id(offset)} is used before any definition`);
    return value;
  }

  valuesFrom(offset: number): Value[] {
    // Literal arrays are exact in size, and all of one layout.
    const count = this.length - offset;
    if (count === 2) return [this.value(offset), this.value(offset + 1)];
    if (count === 3) return [this.value(offset), this.value(offset + 1), this.value(offset + 2)];
    if (count <= 0) return NO_VALUES;
    const values = [this.value(offset)];
    for (let i = 1; i < count; i++) values.push(this.value(offset + i));
    return values;
  }

  /** An operand that may be defined later. */
  forward(offset: number, toFunction = false): Value {
    const id = this.id(offset);
    let value = this.values[id];
    if (value === undefined) value = this.values[id] = new Value(id, Op.Forward, this.module.types.void, Flag.None);
    if (value.op === Op.Forward) this.forwardReferences.push({ value, at: this.at, toFunction });
    return value;
  }

  type(offset: number): Type {
    const declaration = this.value(offset);
    if (declaration.op !== Op.TypeDeclaration) this.fail(`%${declaration.id} is not a type`);
    return declaration.type;
  }

  /** The flags that annotations have given to the id at `offset`. */
  flagsAhead(offset: number): Flag {
    return this.values[this.id(offset)]?.flags ?? Flag.None;
  }

  /** The current instruction's value, whose id is at `offset`; with an offset of 0 it has none. */
  define(offset: number, op: Op, type: Type, flags: Flag): Value {
    const id = offset === 0 ? 0 : this.id(offset);
    let value = this.values[id];
    if (value === undefined) {
      value = new Value(id, op, type, flags);
      if (id !== 0) this.values[id] = value;
    } else {
      if (value.op !== Op.Forward) this.fail(`%${id} is defined twice`);
      value.op = op;
      value.type = type;
      value.flags |= flags;
    }
    value.code = this.opcode;
    value.origin = this.at;
    value.location = this.location;
    return value;
  }

  /** Reads the current instruction by its grammar alone. */
  opaque(op: Op, flags: Flag, mayReferAhead = false, spec: InstructionSpec = instructionSpec(this.opcode)): Value {
    const { args, literals } = this.operands(spec, 0, mayReferAhead);
    const type = spec.hasType ? this.type(1) : this.module.types.void;
    const value = this.define(spec.hasResult ? 1 + Number(spec.hasType) : 0, op, type, flags);
    value.literals = literals;
    value.initArgs(args);
    return value;
  }

  /** The ids from operand `first` on, and all those operands' words with holes for the ids. */
  operands(spec: InstructionSpec, first: number, mayReferAhead: boolean): { args: Value[]; literals: number[] } {
    const { decoder, words } = this;
    decoder.decode(this.at, spec);
    const { count, specs, starts } = decoder;
    const literals = listOfWords(words, starts[first], this.end);

    let args = NO_VALUES;
    for (let i = first; i < count; i++) {
      if (specs[i].form !== Form.Id) continue;
      const arg = this.forward(starts[i] - this.at, !mayReferAhead);
      if (args.length === 0) args = [arg];
      else if (args.length === 1) args = [args[0], arg];
      else args.push(arg);
      literals[starts[i] - starts[first]] = holeFor(arg.type);
    }
    return { args, literals };
  }

  /** Reads a marker, or the instruction that ends one, into the location of what follows. */
  mark(slot: Marker, begins: boolean): void {
    const step = this.opaque(Op.Opaque, Flag.Debug);
    step.location = null;
    this.location = withMarker(this.location, slot, begins ? step : null, step);
  }

  /** Once all is read: was every id that was named also defined? `isLabel` vouches for those that are not values. */
  checkForwardReferences(isLabel: (id: number) => boolean): void {
    for (const { value, at, toFunction } of this.forwardReferences) {
      if (value.op === Op.Forward && (!isLabel(value.id) || value.users.length > 0))
        this.fail(`%${value.id} is never defined`, at);
      if (toFunction && value.op !== Op.Function) this.fail(`%${value.id} is used before its definition`, at);
    }
  }
}
