// Turns the `dx.op` calls that passes can reason about into neutral operations, and gives the rest their effects.
// `lower.ts` undoes each step. Lifting leaves nothing to simplify, so that every rewrite in a report is a real one.
import { Builder } from "../ir/builder.js";
import { isZeroConstant } from "../ir/constants.js";
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import { Op } from "../ir/op.js";
import { Domain, operations } from "../ir/operations.js";
import { Space, type Type } from "../ir/types.js";
import { domainOf } from "../ir/typing.js";
import type { Value } from "../ir/value.js";
import { nameOf } from "./notes.js";
import {
  BUFFER_BASE,
  BUFFER_STORAGE,
  Dx,
  EFFECTS,
  FIRST_OPERAND,
  intrinsicsByOpcode,
  isBitfield,
  opcodeOf,
  type Intrinsic,
} from "./operations.js";
import type { Program } from "./program.js";
import { noteCheckedOperands, type CheckedOperand } from "./ranges.js";
import { Shape, type Resources } from "./resources.js";
import { morph, negativeZero, swapHalves } from "./rewriting.js";

/** DXC branches on this constant to keep a loop's exits, and the wave operations in them, inside the loop. */
const BREAK_CONDITION = "dx.break.cond";

/** Returns what `lower` must look at again. */
export function lift(program: Program, resources: Resources): CheckedOperand[] {
  for (const variable of program.variables) {
    if (nameOf(variable) === BREAK_CONDITION) variable.flags |= Flag.Volatile;
    // Another library may read it.
    if (program.isLibrary && variable.type.space === Space.Shared) variable.flags |= Flag.Pinned;
  }
  const lifter = new Lifter(program, resources);
  for (const func of program.module.functions) lifter.run(func);
  return lifter.checked;
}

class Lifter {
  readonly checked: CheckedOperand[] = [];
  private readonly builder: Builder;
  private readonly word: Type;
  private readonly hasNative16Bits: boolean;
  /** The latest of the pointers and vectors that have been made, by a hash of their operands. */
  private readonly made = new Map<number, Value>();

  constructor(
    private readonly program: Program,
    private readonly resources: Resources,
  ) {
    this.builder = new Builder(program.module);
    this.word = program.module.types.int(32);
    this.hasNative16Bits = program.hasNative16Bits;
  }

  run(func: Func): void {
    const { order } = func.flow;
    // Lowering follows the flow, and would miss a user in a block that nothing reaches.
    const mayLift = order.length === func.blocks.length;
    this.made.clear();
    for (const block of order) {
      for (let value = block.first; value !== null; value = value.next) {
        if (value.block === null) continue;
        const opcode = opcodeOf(value);
        if (opcode === Dx.None) {
          this.liftIdiom(value);
        } else {
          value.flags = (value.flags & ~Flag.Unknown) | this.effectsOf(value, opcode);
          noteCheckedOperands(value, opcode, this.checked);
          if (mayLift) this.liftCall(value, opcode);
        }
      }
    }
  }

  private effectsOf(call: Value, opcode: Dx): Flag {
    const isLoad = opcode === Dx.BufferLoad || opcode === Dx.RawBufferLoad || opcode === Dx.TextureLoad;
    const mayBeShared = isLoad && this.resources.of(call.args[FIRST_OPERAND])?.isShared !== false;
    return mayBeShared ? Flag.Unknown | Flag.Volatile : EFFECTS[opcode];
  }

  /** LLVM has no operations of one operand. */
  private liftIdiom(value: Value): void {
    const { op, type, args } = value;
    const { constants } = this.builder;
    if (op === Op.Xor && args[1] === constants.splat(type, -1)) morph(value, Op.Not, [args[0]]);
    else if (op === Op.Sub && isZeroConstant(args[0])) morph(value, Op.Neg, [args[1]]);
    else if (op === Op.FSub && args[0] === negativeZero(constants, type)) morph(value, Op.FNeg, [args[1]]);
  }

  private liftCall(call: Value, opcode: Dx): void {
    const intrinsic = intrinsicsByOpcode.get(opcode);
    if (intrinsic !== undefined) return this.liftIntrinsic(call, intrinsic);
    switch (opcode) {
      case Dx.BufferLoad:
      case Dx.RawBufferLoad:
        return this.liftLoad(call, opcode === Dx.RawBufferLoad);
      case Dx.BufferStore:
      case Dx.RawBufferStore:
        return this.liftStore(call, opcode === Dx.RawBufferStore);
      case Dx.Pack4x8:
        return this.liftPack(call);
      case Dx.Unpack4x8:
        return this.liftUnpack(call);
      case Dx.MakeDouble:
      case Dx.SplitDouble:
        return this.liftDouble(call, opcode === Dx.MakeDouble);
      default:
    }
  }

  private isExact({ bits }: Type): boolean {
    return bits >= 32 || (bits === 16 && this.hasNative16Bits);
  }

  /** The call's operands from `first` on, if they are `count` defined values of `type`. */
  private operands(call: Value, first: number, count: number, type: Type): Value[] | null {
    const operands = call.args.slice(FIRST_OPERAND + first, FIRST_OPERAND + first + count);
    return operands.length === count && operands.every((each) => each.type === type && each.op !== Op.Undef)
      ? operands
      : null;
  }

  private liftIntrinsic(call: Value, { op, opcode, widths }: Intrinsic): void {
    const { arity, takes, gives, evaluateSecond } = operations[op];
    const { type } = call.args.at(-1)!;
    const args = this.operands(call, 0, arity, type);
    if (args === null || !widths.includes(type.bits) || !this.isExact(type) || domainOf(type) !== takes) return;
    if (evaluateSecond !== null) {
      // DXIL's division defines a result for a zero divisor, and the neutral one does not.
      if (op === Op.UDivRem || lanesRead(call, type, 2) < 0) return;
      swapHalves(call);
      call.type = this.builder.types.pair(type);
    } else if (gives === Domain.Bool ? !call.type.isBool : call.type !== type) {
      return;
    }
    if (isBitfield(op) && !isProperField(args[0], args[1])) return;
    morph(call, op, isBitfield(op) ? args.reverse() : args, opcode);
  }

  /** Bytes become bitfields, since DXIL computes with no 8-bit values. A library lists which functions use these. */
  private liftPack(call: Value): void {
    const bytes = this.operands(call, 1, 4, this.word);
    if (bytes === null || call.type !== this.word || modeOf(call) !== 0 || this.program.isLibrary) return;
    const field = (base: Value, byte: number): Value[] => [base, bytes[byte], ...this.byteField(byte)];
    const two = this.make(Op.BitInsert, this.word, field(bytes[0], 1), call);
    const three = this.make(Op.BitInsert, this.word, field(two, 2), call);
    two.code = three.code = Dx.Pack4x8;
    morph(call, Op.BitInsert, field(three, 3), Dx.Pack4x8);
  }

  private liftUnpack(call: Value): void {
    const [packed] = this.operands(call, 1, 1, this.word) ?? [];
    const mode = modeOf(call);
    if (packed === undefined || (mode !== 0 && mode !== 1) || this.program.isLibrary) return;
    if (lanesRead(call, this.word, 4) <= 0) return;
    for (const extract of [...call.users]) {
      const args = [packed, ...this.byteField(extract.literals[0])];
      morph(extract, mode === 0 ? Op.UBitExtract : Op.SBitExtract, args, Dx.Unpack4x8);
    }
    call.erase();
  }

  private byteField(byte: number): Value[] {
    return [this.builder.constants.index(8 * byte), this.builder.constants.index(8)];
  }

  private liftDouble(call: Value, joins: boolean): void {
    const { types } = this.builder;
    const args = this.operands(call, 0, joins ? 2 : 1, joins ? this.word : types.float(64));
    if (args === null) return;
    if (joins && call.type === types.float(64)) {
      morph(call, Op.PackDouble, [this.vectorOf(args, call)]);
    } else if (!joins && lanesRead(call, this.word, 2) >= 0) {
      call.type = types.vector(this.word, 2);
      morph(call, Op.UnpackDouble, args);
    }
  }

  /** A raw load's operands are a handle, two coordinates, a mask and an alignment. The older form lacks the last two. */
  private liftLoad(call: Value, isRaw: boolean): void {
    const scalar = call.type.members.at(0);
    if (scalar === undefined || call.args.length !== FIRST_OPERAND + (isRaw ? 5 : 3)) return;
    const most = isRaw ? lanesOfMask(call.args[FIRST_OPERAND + 3]) : 4;
    const read = lanesRead(call, scalar, most);
    if (read <= 0) return;
    const type = this.builder.types.vector(scalar, isRaw ? most : read);
    const pointer = this.pointerOf(call, type, isRaw);
    if (pointer === null) return;
    for (const extract of type === scalar ? [...call.users] : []) {
      extract.replaceUsesWith(call);
      extract.erase();
    }
    call.type = type;
    morph(call, Op.Load, [pointer]);
  }

  /** A store has four values between its coordinates and its mask. */
  private liftStore(call: Value, isRaw: boolean): void {
    if (call.args.length !== FIRST_OPERAND + (isRaw ? 9 : 8) || call.type !== this.builder.types.void) return;
    const { type } = call.args[FIRST_OPERAND + 3];
    const lanes = this.operands(call, 3, lanesOfMask(call.args[FIRST_OPERAND + 7]), type);
    if (lanes === null || lanes.length === 0) return;
    const pointer = this.pointerOf(call, this.builder.types.vector(type, lanes.length), isRaw);
    if (pointer === null) return;
    morph(call, Op.Store, [pointer, this.vectorOf(lanes, call)]);
    for (const lane of lanes) if (lane.uses === 0 && lane.op === Op.Extract && lane.block !== null) lane.erase();
  }

  /** Where a plain access to a raw or structured buffer points, which is given its alignment. Null for any other. */
  private pointerOf(call: Value, pointee: Type, isRaw: boolean): Value | null {
    const { types } = this.builder;
    const handle = call.args[FIRST_OPERAND];
    const resource = this.resources.of(handle);
    if (resource === undefined || resource.isShared || isRaw !== this.program.hasRawAccesses) return null;
    const isStructured = resource.shape === Shape.StructuredBuffer;
    const coordinates = this.operands(call, 1, isStructured ? 2 : 1, this.word);
    const alignment = call.args.at(-1)!;
    if (coordinates === null || (!isStructured && resource.shape !== Shape.RawBuffer)) return null;
    if (
      isRaw ? alignment.op !== Op.Const || alignment.type !== this.word || !this.isExact(pointee) : pointee.bits !== 32
    )
      return null;

    call.payload = isRaw ? alignment.bits : 4;
    const offset = coordinates.pop()!;
    const baseType = types.pointer(this.word, Space.Buffer, BUFFER_STORAGE);
    const base = this.make(Op.Opaque, baseType, [handle, ...coordinates], call);
    base.code = BUFFER_BASE;
    return this.make(Op.Offset, types.pointerLike(baseType, pointee), [base, offset], call);
  }

  private vectorOf(lanes: Value[], user: Value): Value {
    const type = this.builder.types.vector(lanes[0].type, lanes.length);
    if (lanes.length === 1) return lanes[0];
    if (lanes.every((lane) => lane.isConstant)) return this.builder.constants.aggregate(type, lanes);
    const whole = lanes[0].args.at(0);
    const isLane = ({ op, args, literals }: Value, i: number): boolean =>
      op === Op.Extract && args[0] === whole && literals[0] === i;
    return whole?.type === type && lanes.every(isLane) ? whole : this.make(Op.Construct, type, lanes, user);
  }

  /** A pure value before `user`, unless the same one is at hand. */
  private make(op: Op, type: Type, args: Value[], user: Value): Value {
    const key = args.reduce((hash, arg) => (Math.imul(hash, 0x9e3779b1) + arg.id) & 0x3fffffff, type.id);
    const earlier = this.made.get(key);
    const isSame = earlier?.op === op && earlier.type === type && earlier.args.length === args.length;
    if (isSame && earlier.block!.dominates(user.block!) && args.every((arg, i) => arg === earlier.args[i]))
      return earlier;
    const value = this.builder.before(user).emit(op, type, args);
    this.made.set(key, value);
    return value;
  }
}

/** One more than the highest part that is read. -1 unless all users take parts of type `scalar`, of the first `most`. */
function lanesRead(call: Value, scalar: Type, most: number): number {
  let read = 0;
  for (const { op, type, literals } of call.users) {
    if (op !== Op.Extract || type !== scalar || literals.length > 1 || literals[0] >= most) return -1;
    read = Math.max(read, literals[0] + 1);
  }
  return read;
}

/** 0 unless the mask names the first few lanes. */
function lanesOfMask({ op, bits }: Value): number {
  return op === Op.Const ? [1, 3, 7, 15].indexOf(bits as number) + 1 : 0;
}

function modeOf({ args }: Value): number {
  return args[FIRST_OPERAND].op === Op.Const ? Number(args[FIRST_OPERAND].bits) : -1;
}

/** DXIL takes both numbers modulo 32, and cuts a field short at the end of the word. Here neither matters. */
function isProperField(width: Value, offset: Value): boolean {
  if (width.op !== Op.Const || offset.op !== Op.Const) return false;
  return width.bits > 0 && width.bits < 32 && Number(width.bits) + Number(offset.bits) <= 32;
}
