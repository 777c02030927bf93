// The instructions that compute and access memory.
import { pathTo } from "../../ir/builder.js";
import { Flag } from "../../ir/flags.js";
import type { Module } from "../../ir/module.js";
import { Op } from "../../ir/op.js";
import { Domain, operations } from "../../ir/operations.js";
import { Kind, type Type } from "../../ir/types.js";
import { domainOf } from "../../ir/typing.js";
import { NO_LITERALS, type Value } from "../../ir/value.js";
import type { Records } from "../bitstream/records.js";
import { AddressSpace, decodeAlignment, EXPLICIT_ALLOCA_TYPE, EXPLICIT_CALL_TYPE, Inst, TypeCode } from "../codes.js";
import {
  CASTS,
  FIRST_INTEGER_PREDICATE,
  FLOAT_BINARIES,
  INTEGER_BINARIES,
  marksFor,
  PREDICATES,
} from "../instructions.js";
import { addNote } from "../notes.js";
import { VariableField } from "../program.js";
import { isNativeVector, typeCodeOf } from "../types.js";
import type { Scope } from "./scope.js";

const MAX_ALIGNMENT_FIELD = 30;

export class InstructionReader {
  records!: Records;
  private readonly module: Module;
  /** What stands in for the values that have been used and not yet defined, by number. */
  private readonly forward = new Map<number, Value>();
  private readonly hasNative16Bits: boolean;

  constructor(private readonly scope: Scope) {
    this.module = scope.module;
    this.hasNative16Bits = scope.program.hasNative16Bits;
  }

  /** Gives the next number to `value`. */
  define(value: Value): void {
    const number = this.scope.values.push(value) - 1;
    const placeholder = this.forward.size > 0 ? this.forward.get(number) : undefined;
    if (placeholder === undefined) return;
    if (placeholder.type !== value.type) this.records.fail("its result was used earlier as another type");
    placeholder.replaceUsesWith(value);
    this.forward.delete(number);
  }

  checkForwardReferences(): void {
    for (const [number, { origin }] of this.forward) {
      this.records.seek(origin);
      this.records.fail(`it refers to value ${number}, which is never defined`);
    }
  }

  /** Operands count back from the instruction's own number. */
  private number(): number {
    return (this.scope.values.length - this.records.next()) >>> 0;
  }

  /** An operand whose type follows it if it is defined later. */
  operand(): Value {
    const number = this.number();
    const { values } = this.scope;
    return number < values.length ? values[number] : this.placeholder(number, this.scope.type(this.records));
  }

  operandOf(type: Type): Value {
    const number = this.number();
    const { scope } = this;
    return number < scope.values.length ? scope.value(this.records, number, type) : this.placeholder(number, type);
  }

  private placeholder(number: number, type: Type): Value {
    let placeholder = this.forward.get(number);
    if (placeholder === undefined) {
      this.forward.set(number, (placeholder = this.module.create(Op.Forward, type, null)));
      placeholder.origin = this.records.index;
    }
    return placeholder.type === type ? placeholder : this.records.fail(`value ${number} is used as two types`);
  }

  read(isInEntry: boolean): Value {
    const { records, scope, module } = this;
    const code: Inst = records.code;
    switch (code) {
      case Inst.Call:
        return this.call();
      case Inst.Binary:
      case Inst.Compare:
        return this.binary(code);
      case Inst.Cast:
        return this.cast();
      case Inst.Select: {
        const whenTrue = this.operand();
        const whenFalse = this.operandOf(whenTrue.type);
        const args = [this.operand(), whenTrue, whenFalse];
        const { type } = whenTrue;
        return isNativeVector(args[0].type) ? scope.opaque(code, type, args) : module.create(Op.Select, type, args);
      }
      case Inst.ExtractValue: {
        const whole = this.operand();
        const path = records.left === 1 ? pathTo(records.next()) : records.rest();
        const extract = module.create(Op.Extract, this.partAt(whole, path), [whole]);
        extract.literals = path;
        return extract;
      }
      case Inst.InsertValue: {
        const args = [this.operand(), this.operand()];
        const path = records.rest();
        if (this.partAt(args[0], path) !== args[1].type) records.fail("the part has another type");
        return scope.opaque(code, args[0].type, args, path);
      }
      case Inst.Gep: {
        const isInBounds = records.next() !== 0;
        const pointee = scope.type(records);
        const args = [this.operand()];
        while (records.left > 0) args.push(this.operand());
        if (this.pointeeOf(args[0]) !== pointee) records.fail("its base points to another type");
        return scope.gep(records, args, isInBounds);
      }
      case Inst.Alloca:
        return this.alloca(isInEntry);
      case Inst.Load:
      case Inst.AtomicLoad:
      case Inst.Store:
      case Inst.AtomicStore:
        return this.access(code);
      case Inst.AtomicRmw: {
        const pointer = this.operand();
        const args = [pointer, this.operandOf(this.pointeeOf(pointer))];
        return scope.opaque(code, args[1].type, args, this.fields(4), Flag.Unknown);
      }
      case Inst.CompareExchange: {
        const pointer = this.operand();
        const args = [pointer, this.operand(), this.operandOf(this.pointeeOf(pointer))];
        const type = scope.program.types.struct([args[2].type, module.types.bool]);
        return scope.opaque(code, type, args, this.fields(5), Flag.Unknown);
      }
      case Inst.Fence:
        return scope.opaque(code, module.types.void, [], this.fields(2), Flag.Unknown);
      case Inst.ExtractElement:
      case Inst.InsertElement:
      case Inst.ShuffleVector:
        return this.vectorMove(code);
      default:
        return records.fail("DXIL has no such instruction");
    }
  }

  /** The rest of the record. */
  private fields(count: number): number[] {
    return this.records.left === count ? this.records.rest() : this.records.fail("it has the wrong number of operands");
  }

  private pointeeOf({ type }: Value): Type {
    return type.kind === Kind.Pointer ? type.element! : this.records.fail("its address is not a pointer");
  }

  private partAt(whole: Value, path: readonly number[]): Type {
    return (path.length > 0 ? whole.type.partAt(path) : null) ?? this.records.fail("its indices lead to no part");
  }

  /** A minimum-precision value may have more bits than its type says, so nothing is deduced about it. */
  private isExact({ bits }: Type): boolean {
    return bits > 0 && (bits !== 16 || this.hasNative16Bits);
  }

  private binary(code: Inst): Value {
    const { records, module } = this;
    const first = this.operand();
    const from = first.type;
    const args = [first, this.operandOf(from)];
    const selector = records.next();
    const flags = records.left > 0 ? records.next() : 0;
    const { isFloat } = isNativeVector(from) ? from.element! : from;
    const rows = code === Inst.Compare ? PREDICATES : isFloat ? FLOAT_BINARIES : INTEGER_BINARIES;
    const op = records.lookUp(rows, selector, "operation")![1];

    let type = from;
    if (code === Inst.Compare) {
      if (isFloat !== selector < FIRST_INTEGER_PREDICATE) records.fail("its predicate does not suit its operands");
      type = isNativeVector(from) ? this.scope.program.types.vector(module.types.bool, from.count) : module.types.bool;
    } else if (from.bits === 0 && !isNativeVector(from)) {
      records.fail("its operands are not numbers");
    }
    const marks = marksFor(flags, isFloat);
    if (op !== undefined && marks !== undefined && this.isExact(from) && (operations[op].takes & domainOf(from)) !== 0)
      return module.create(op, type, args, marks);
    return this.scope.opaque(code, type, args, [selector, flags]);
  }

  private cast(): Value {
    const { records, scope } = this;
    const source = this.operand();
    const type = scope.type(records);
    const selector = records.next();
    const op = records.lookUp(CASTS, selector, "cast")[1];
    const isNeutral = op !== undefined && this.isExact(source.type) && this.isExact(type);
    // The neutral conversions from floats give no booleans.
    if (isNeutral && (op === Op.Trunc || domainOf(type) !== Domain.Bool)) return this.module.create(op, type, [source]);
    return scope.opaque(Inst.Cast, type, [source], [selector]);
  }

  private alloca(isInEntry: boolean): Value {
    const { records, scope, module } = this;
    const type = scope.program.types.pointer(scope.type(records));
    const countType = scope.type(records);
    const count = scope.value(records, records.next(), countType);
    const field = records.next() ^ EXPLICIT_ALLOCA_TYPE;
    if (field > MAX_ALIGNMENT_FIELD) records.fail("it is not an alloca that DXIL can have");
    // Two opaque ones are never the same memory.
    if (!isInEntry || count !== module.constants.index(1))
      return scope.opaque(Inst.Alloca, type, [count], [field], Flag.Decorated);
    const variable = module.create(Op.Variable, type, null);
    variable.payload = decodeAlignment(field);
    return variable;
  }

  /** Aggregates stay opaque, since DXIL cannot build one. So do node records, which other threads may share. */
  private access(code: Inst): Value {
    const { records, scope, module } = this;
    const isLoad = code === Inst.Load || code === Inst.AtomicLoad;
    const pointer = this.operand();
    const args = isLoad ? [pointer] : [pointer, this.operand()];
    const held = isLoad ? scope.type(records) : args[1].type;
    if (held !== this.pointeeOf(pointer)) records.fail("its address points to another type");
    const type = isLoad ? held : module.types.void;
    const isAtomic = code !== Inst.Load && code !== Inst.Store;
    const fields = this.fields(isAtomic ? 4 : 2);
    const [alignment, volatile] = fields;
    if (alignment > MAX_ALIGNMENT_FIELD) records.fail("its alignment is too large");

    const { storage } = pointer.type;
    if (isAtomic || volatile !== 0 || (storage !== AddressSpace.Thread && storage !== AddressSpace.Shared))
      return scope.opaque(code, type, args, fields, Flag.Unknown);
    if (held.isComposite) {
      const isConstant = pointer.op === Op.Global && (pointer.literals[VariableField.Flags] & 1) !== 0;
      return scope.opaque(code, type, args, fields, !isLoad ? Flag.Unknown : isConstant ? Flag.None : Flag.Reads);
    }
    const access = module.create(isLoad ? Op.Load : Op.Store, type, args);
    access.payload = decodeAlignment(alignment);
    return access;
  }

  private vectorMove(code: Inst): Value {
    const { scope } = this;
    const vector = this.operand();
    const { type } = vector;
    if (!isNativeVector(type)) this.records.fail("its operand is not a vector");
    if (code === Inst.ExtractElement) return scope.opaque(code, type.element!, [vector, this.operand()]);
    const args = [vector, this.operandOf(code === Inst.InsertElement ? type.element! : type), this.operand()];
    const result = code === Inst.InsertElement ? type : scope.program.types.vector(type.element!, args[2].type.count);
    return scope.opaque(code, result, args);
  }

  private call(): Value {
    const { records, scope } = this;
    const attributes = records.next();
    const flags = records.next();
    const signature = (flags & EXPLICIT_CALL_TYPE) !== 0 ? scope.type(records) : null;
    const callee = this.operand();
    if (callee.op !== Op.Function || (signature ?? callee.type) !== callee.type)
      records.fail("it does not call a function of its type");
    const { members, element } = callee.type;
    if (records.left !== members.length) records.fail("it has the wrong number of arguments");
    if (attributes > scope.program.attributeLists.length) records.fail("its attributes are not defined");

    const isDebug = members.length > 0 && typeCodeOf(members[0]) === TypeCode.Metadata;
    const call = isDebug
      ? this.debugCall(callee)
      : scope.opaque(Inst.Call, element!, this.arguments(callee), NO_LITERALS, Flag.Unknown);
    if (attributes !== 0 || (flags & ~EXPLICIT_CALL_TYPE) !== 0) addNote(call, { kind: "call", attributes, flags });
    return call;
  }

  private arguments(callee: Value): Value[] {
    const { members } = callee.type;
    const args = new Array<Value>(members.length + 1).fill(callee);
    for (let i = 0; i < members.length; i++) args[i + 1] = this.operandOf(members[i]);
    return args;
  }

  private debugCall(callee: Value): Value {
    const { records, scope } = this;
    const args = [callee];
    const operands = [];
    for (const type of callee.type.members) {
      if (typeCodeOf(type) === TypeCode.Metadata)
        operands.push(records.lookUp(scope.metadata, this.number(), "metadata"));
      else args.push(this.operandOf(type));
    }
    if (callee.type.element!.kind !== Kind.Void) records.fail("a debug intrinsic cannot have a result");
    const call = scope.opaque(Inst.Call, callee.type.element!, args, NO_LITERALS, Flag.Debug);
    scope.program.hasDebugCode = true;
    addNote(call, { kind: "debug", operands });
    return call;
  }
}
