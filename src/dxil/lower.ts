// Turns whatever LLVM lacks into `dx.op` calls, takes vectors apart, and mends what the validator would refuse.
import { Builder, pathTo } from "../ir/builder.js";
import { constantIndex } from "../ir/constants.js";
import type { Func } from "../ir/function.js";
import { ANY_LANE, Op } from "../ir/op.js";
import { operations } from "../ir/operations.js";
import { Kind, Space, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { Inst } from "./codes.js";
import {
  BUFFER_BASE,
  Dx,
  EFFECTS,
  intrinsicsByOp,
  isBitfield,
  memoryAttributeOf,
  type Intrinsic,
} from "./operations.js";
import type { Program } from "./program.js";
import { hideNewConstants, hideStrayIndices, hideZeroDivisor, type CheckedOperand } from "./ranges.js";
import { morph, negativeZero, swapHalves } from "./rewriting.js";

export function lower(program: Program, checked: readonly CheckedOperand[]): void {
  // Passes add their variables to the module, whose globals are variables only.
  const known = new Set(program.variables);
  for (const global of program.module.globals) if (!known.has(global)) program.variables.push(global);
  const lowerer = new Lowerer(program);
  for (const func of program.module.functions) lowerer.run(func);
  hideNewConstants(checked, new Builder(program.module));
}

function overloadName({ isFloat, bits }: Type): string {
  return `${isFloat ? "f" : "i"}${bits}`;
}

/**
 * Operands are lowered before their users. Vectors and pointers into buffers are erased at once, and their users then
 * look through them. An erased load or split has the call that replaced it as its `link`.
 */
class Lowerer {
  private readonly builder: Builder;
  private readonly word: Type;
  private readonly byte: Type;
  /** By opcode and overload. */
  private readonly callees = new Map<number, Value>();
  private readonly structs = new Map<string, Type>();
  /** The latest `unpack4x8` of each value. */
  private readonly unpacks = new Map<Value, Value>();
  private inserts: Value[] = [];

  constructor(private readonly program: Program) {
    this.builder = new Builder(program.module);
    this.word = program.module.types.int(32);
    this.byte = program.module.types.int(8);
  }

  run(func: Func): void {
    this.unpacks.clear();
    this.inserts = [];
    for (const variable of func.variables) if (variable.args.length > 0) this.storeInitializer(variable);
    for (const block of func.flow.order) {
      for (let value = block.first, next: Value | null; value !== null; value = next) {
        next = value.next;
        if (value.op !== Op.Phi) this.lower(value);
      }
    }
    // Last first, so that a chain of them is still whole when its end is met.
    for (const insert of this.inserts.reverse()) this.lowerInsert(insert);
  }

  private storeInitializer(variable: Value): void {
    this.builder.after(variable.block!.func.variables.at(-1)!).store(variable, variable.args[0]);
    variable.setArgs([]);
  }

  private lower(value: Value): void {
    const { op, type } = value;
    const { constants } = this.builder;
    if (type.space === Space.Buffer || (type.kind === Kind.Vector && op >= Op.Construct && op <= Op.Copy))
      return value.erase();
    // A store may be of an undefined value, and nothing else may take one.
    for (let i = 0; i < value.args.length; i++) {
      if (value.args[i].op === Op.Undef && (op !== Op.Store || i === 0)) value.setArg(i, this.defined(value.args[i]));
    }

    const { args } = value;
    switch (op) {
      case Op.Opaque:
        return;
      case Op.Not:
        return morph(value, Op.Xor, [args[0], constants.splat(type, -1)]);
      case Op.Neg:
        return morph(value, Op.Sub, [constants.zero(type), args[0]]);
      case Op.FNeg:
        return morph(value, Op.FSub, [negativeZero(constants, type), args[0]]);
      case Op.Shl:
      case Op.LShr:
      case Op.AShr:
        if (args[1].type !== type) value.setArg(1, this.resized(args[1], type, value));
        return;
      case Op.UDiv:
      case Op.SDiv:
        return hideZeroDivisor(value, this.builder);
      case Op.Copy:
        return replace(value, args[0]);
      case Op.Extract:
        return this.lowerExtract(value);
      case Op.Access:
        return hideStrayIndices(value, this.builder);
      case Op.Load:
      case Op.Store:
        if (args[0].type.space === Space.Buffer) this.lowerBufferAccess(value);
        return;
      case Op.PackDouble:
        return this.call(value, Dx.MakeDouble, "makeDouble", type, this.lanesOf(args[0]));
      case Op.UnpackDouble: {
        const split = this.callInstead(value, this.struct("splitdouble", this.word, 2));
        return this.call(split, Dx.SplitDouble, "splitDouble", args[0].type, [args[0]]);
      }
      case Op.BitInsert:
        this.inserts.push(value);
        return;
      default: {
        const intrinsic = intrinsicsByOp.get(op);
        if (value.code === Dx.Unpack4x8 && isBitfield(op) && this.lowerUnpack(value)) return;
        if (intrinsic !== undefined) this.lowerIntrinsic(value, intrinsic);
      }
    }
  }

  /** Any value will do for an undefined one, unless it stands for an operand that is not given. */
  private defined(value: Value): Value {
    const isUndefined = value.op === Op.Undef && value !== this.program.absent(value.type);
    return isUndefined ? this.builder.constants.zero(value.type) : value;
  }

  private resized(value: Value, type: Type, user: Value): Value {
    if (value.type.bits === type.bits) return value;
    if (value.op === Op.Const) return this.builder.constants.splat(type, value.bits);
    return this.builder.before(user).emit(value.type.bits < type.bits ? Op.ZExt : Op.Trunc, type, [value]);
  }

  /** Makes `value` a call. Its type must be the call's already. */
  private call(value: Value, opcode: Dx, family: string, overload: Type, operands: readonly Value[]): void {
    const { program } = this;
    const args = [this.builder.constants.index(opcode), ...operands];
    const key = overload.id * 512 + opcode;
    let callee = this.callees.get(key);
    if (callee === undefined) {
      const memory = memoryAttributeOf(opcode);
      const parameters = args.map((arg) => arg.type);
      const name = `dx.op.${family}.${overloadName(overload)}`;
      callee = program.declareOperation(name, program.types.signature(value.type, parameters), memory);
      this.callees.set(key, callee);
    }
    morph(value, Op.Opaque, [callee, ...args], Inst.Call);
    value.flags |= EFFECTS[opcode];
  }

  /** Erases a value whose users take lanes of it, and returns what is to become its call. */
  private callInstead(value: Value, type: Type): Value {
    const call = this.builder.before(value).insert(this.program.module.copy(value, null));
    call.type = type;
    call.origin = value.origin;
    value.link = call;
    value.erase();
    return call;
  }

  /** One of `dx.types`: `count` of `lane`, and perhaps a status. */
  private struct(name: string, lane: Type, count: number, status?: Type): Type {
    let type = this.structs.get(name);
    if (type === undefined) {
      const members = [...new Array<Type>(count).fill(lane), ...(status ? [status] : [])];
      this.structs.set(name, (type = this.program.types.struct(members, `dx.types.${name}`)));
    }
    return type;
  }

  private lowerIntrinsic(value: Value, { op, opcode, family }: Intrinsic): void {
    const overload = value.args[0].type;
    if (isBitfield(op)) return this.lowerBitfield(value, opcode, family);
    if (operations[op].evaluateSecond !== null) {
      if (op !== Op.UDivRem) swapHalves(value);
      value.type = this.struct("twoi32", this.word, 2);
    }
    this.call(value, opcode, family, overload, value.args);
  }

  /** DXIL lists the operands the other way round, and takes a width of 32 for none. */
  private lowerBitfield(value: Value, opcode: Dx, family: string): void {
    const { builder, word } = this;
    const args = value.args.map((arg) => this.resized(arg, word, value)).reverse();
    const [width, , whole] = args;
    if (width.op === Op.Const) {
      return width.bits === 32 ? replace(value, whole) : this.call(value, opcode, family, word, args);
    }
    const field = builder.before(value).emit(Op.Opaque, word, []);
    this.call(field, opcode, family, word, args);
    morph(value, Op.Select, [
      builder.emit(Op.Eq, builder.types.bool, [width, builder.constants.index(32)]),
      whole,
      field,
    ]);
  }

  /** Three bytes inserted in turn are one `pack4x8`. */
  private lowerInsert(insert: Value): void {
    if (insert.block === null) return;
    const third = insert.args[0];
    const second = third.args.at(0);
    const mayPack = this.program.minor >= 6 && !this.program.isLibrary && insert.code !== Dx.Bfi;
    if (!mayPack || byteInserted(insert) !== 3 || byteInserted(third) !== 2 || byteInserted(second!) !== 1)
      return this.lowerBitfield(insert, Dx.Bfi, intrinsicsByOp.get(Op.BitInsert)!.family);
    const bytes = [second!.args[0], second!.args[1], third.args[1], insert.args[1]];
    this.call(insert, Dx.Pack4x8, "pack4x8", this.word, [this.builder.constants.zero(this.byte), ...bytes]);
    for (const inner of [third, second!]) if (inner.uses === 0) inner.erase();
  }

  /** Bytes that came from an `unpack4x8` go back to one. Tells whether this is still such a byte. */
  private lowerUnpack(extract: Value): boolean {
    const [packed, offset, width] = extract.args;
    const byte = byteAt(offset, width);
    if (byte < 0) return false;
    const mode = this.builder.constants.splat(this.byte, Number(extract.op === Op.SBitExtract));
    let call = this.unpacks.get(packed);
    if (call === undefined || !call.args.includes(mode) || !call.block!.dominates(extract.block!)) {
      call = this.builder.before(extract).emit(Op.Opaque, this.struct("fouri32", this.word, 4), []);
      this.call(call, Dx.Unpack4x8, "unpack4x8", this.word, [mode, packed]);
      this.unpacks.set(packed, call);
    }
    morph(extract, Op.Extract, [call]);
    extract.literals = pathTo(byte);
    return true;
  }

  private lowerExtract(extract: Value): void {
    const [whole] = extract.args;
    const { constants } = this.builder;
    if (whole.isConstant)
      replace(
        extract,
        extract.literals.reduce((part, index) => constants.part(part, index), whole),
      );
    else if (whole.type.kind !== Kind.Vector) return;
    else if (whole.op === Op.Load || whole.op === Op.UnpackDouble) extract.setArg(0, whole.link!);
    else replace(extract, this.laneOf(whole, extract.literals[0]));
  }

  private lanesOf(vector: Value): Value[] {
    const lanes: Value[] = [];
    for (let lane = 0; lane < vector.type.lanes; lane++) lanes.push(this.defined(this.laneOf(vector, lane)));
    return lanes;
  }

  private laneOf(value: Value, lane: number): Value {
    const { constants } = this.builder;
    while (value.type.kind === Kind.Vector) {
      const { op, args, literals } = value;
      if (value.isConstant) return constants.part(value, lane);
      if (op === Op.Load || op === Op.UnpackDouble) return this.partOf(value.link!, lane);
      if (op === Op.Insert) {
        value = args[literals[0] === lane ? 0 : 1];
      } else if (op === Op.Construct || op === Op.Shuffle || op === Op.Copy) {
        if (op === Op.Shuffle && (lane = literals[lane]) === ANY_LANE) return constants.undef(value.type.scalar);
        let i = 0;
        for (; lane >= args[i].type.lanes; i++) lane -= args[i].type.lanes;
        value = args[i];
      } else {
        throw new Error(`DXIL has no ${operations[op].name} of vectors`);
      }
    }
    return value;
  }

  /** The parts of a call's result follow it in order, as DXC writes them. */
  private partOf(call: Value, index: number): Value {
    let next = call.next!;
    for (; next.op === Op.Extract && next.args[0] === call && next.literals[0] <= index; next = next.next!) {
      if (next.literals[0] === index) return next;
    }
    return this.builder.at(call.block!, next, call.location).extract(call, pathTo(index));
  }

  private lowerBufferAccess(access: Value): void {
    const { constants } = this.builder;
    const { hasRawAccesses } = this.program;
    const [pointer, stored] = access.args;
    const { scalar, lanes, bits } = pointer.type.element!;
    const place = this.coordinatesOf(pointer, access);
    const mask = constants.splat(this.byte, (1 << lanes) - 1);
    // A root descriptor need be aligned only to a word, whatever has been proved of an offset from it.
    const alignment = constants.index(access.origin > 0 ? access.alignment : bits / 8);

    if (access.op === Op.Store) {
      const values = this.lanesOf(stored);
      while (values.length < 4) values.push(this.program.absent(scalar));
      if (hasRawAccesses)
        this.call(access, Dx.RawBufferStore, "rawBufferStore", scalar, [...place, ...values, mask, alignment]);
      else this.call(access, Dx.BufferStore, "bufferStore", scalar, [...place, ...values, mask]);
      return;
    }
    const call = this.callInstead(access, this.struct(`ResRet.${overloadName(scalar)}`, scalar, 4, this.word));
    if (hasRawAccesses) this.call(call, Dx.RawBufferLoad, "rawBufferLoad", scalar, [...place, mask, alignment]);
    else this.call(call, Dx.BufferLoad, "bufferLoad", scalar, place);
    if (lanes === 1) access.replaceUsesWith(this.partOf(call, 0));
  }

  /** The handle, and then a byte offset alone or an element and an offset within it. */
  private coordinatesOf(pointer: Value, user: Value): Value[] {
    const { builder, word } = this;
    let offset: Value | null = null;
    for (; pointer.op === Op.Offset; pointer = pointer.args[0]) {
      const step = this.defined(pointer.args[1]);
      offset = offset === null ? step : builder.before(user).emit(Op.Add, word, [step, offset]);
    }
    if (pointer.code !== BUFFER_BASE) throw new Error("a pointer into a buffer has lost its handle");
    const [handle, element] = pointer.args;
    offset ??= builder.constants.index(0);
    return element === undefined
      ? [handle, offset, this.program.absent(word)]
      : [handle, this.defined(element), offset];
  }
}

function replace(value: Value, replacement: Value): void {
  value.replaceUsesWith(replacement);
  value.erase();
}

/** Which byte of a word a field is; -1 if none. */
function byteAt(offset: Value, width: Value): number {
  return constantIndex(width) === 8 ? [0, 8, 16, 24].indexOf(constantIndex(offset)) : -1;
}

function byteInserted({ op, args }: Value): number {
  return op === Op.BitInsert ? byteAt(args[2], args[3]) : -1;
}
