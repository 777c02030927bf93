import { Role, type Execution, type Home, type Meaning } from "../ir/execution.js";
import type { Func } from "../ir/function.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import { Kind, Space } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { Inst } from "./codes.js";
import { nameOf } from "./notes.js";
import { BUFFER_BASE, Dx, FIRST_OPERAND, opcodeOf } from "./operations.js";
import { Callee, isInternal, type Program } from "./program.js";
import { Resources } from "./resources.js";
import type { DxilTarget } from "./target.js";

const [UDIV, IBFE, UBFE, BARRIER]: number[] = [43, 51, 52, 80];
/** The ids of a thread, of its group, and of the thread within that. */
const POSITIONS = [93, 94, 95, 96];
const ALL_ONES = 0xffffffff;

function extractField(width: number, offset: number, word: number, isSigned: boolean): number {
  const count = Math.min(width & 31, 32 - (offset & 31));
  if (count === 0) return 0;
  const top = word << (32 - count - (offset & 31));
  return isSigned ? top >> (32 - count) : top >>> (32 - count);
}

function insertField(width: number, offset: number, field: number, base: number): number {
  const mask = ((1 << width) - 1) << offset;
  return ((field << offset) & mask) | (base & ~mask);
}

/** By opcode: the operations that are lifted only for some operands, and so may be in one of two modules alone. */
const FORMULAS = new Map<number, (...words: number[]) => number | number[]>([
  [UDIV, (a, b) => (b === 0 ? [ALL_ONES, ALL_ONES] : [Math.floor(a / b), a % b])],
  [IBFE, (width, offset, word) => extractField(width, offset, word, true)],
  [UBFE, (width, offset, word) => extractField(width, offset, word, false)],
  [Dx.Bfi, insertField],
]);

export class DxilExecution implements Execution {
  private readonly program: Program;
  private readonly resources: Resources;

  constructor(private readonly module: Module) {
    this.program = (module.target as DxilTarget).program;
    this.resources = new Resources(this.program);
  }

  /** The pipeline may call any function of a library, and a hull shader has two. */
  entryPoints(): Map<string, Func> {
    return new Map(this.module.functions.map((func, index) => [nameOf(func.value) ?? `function ${index}`, func]));
  }

  homeOf(global: Value): Home {
    const name = nameOf(global);
    if (global.type.space === Space.Shared) return { name, role: Role.Shared, mayAlias: false };
    return { name, role: isInternal(global) || global.args.length > 0 ? Role.Private : Role.Data, mayAlias: false };
  }

  meaningOf(value: Value): Meaning {
    const { type, args, literals } = value;
    const neutral = (op: Op, operands = args, path?: readonly number[]): Meaning => ({
      kind: "neutral",
      op,
      args: operands,
      literals: path,
    });
    if (value.code === BUFFER_BASE) {
      const mayAlias = args.length === 1 && this.resources.of(args[0])?.isWritable === true;
      return { kind: "buffer", name: "buffer", args, mayAlias };
    }
    switch (value.code as Inst) {
      case Inst.Call:
        return this.meaningOfCall(value);
      case Inst.Load:
      case Inst.AtomicLoad:
        return neutral(Op.Load);
      case Inst.Store:
      case Inst.AtomicStore:
        return neutral(Op.Store);
      case Inst.Alloca:
        return neutral(Op.Variable, []);
      case Inst.InsertValue:
        return neutral(Op.Insert, args.toReversed(), literals);
      case Inst.Gep:
        return neutral(args.length > 1 ? Op.Step : Op.Copy);
      default:
        if (value.code === Inst.Cast && type.kind === Kind.Pointer && args[0].type.kind === Kind.Pointer)
          return neutral(Op.Copy);
        // The fields after the first are flags.
        return this.uninterpreted(`instruction ${value.code} ${literals.at(0) ?? ""}`, args, Dx.None);
    }
  }

  lengthOf(): undefined {
    return undefined;
  }

  matrixLayout(): undefined {
    return undefined;
  }

  private meaningOfCall(call: Value): Meaning {
    const [callee] = call.args;
    if (callee.code === Callee.Defined) return { kind: "neutral", op: Op.Call, args: call.args };
    const opcode = opcodeOf(call);
    const args = call.args.slice(opcode === Dx.None ? 1 : FIRST_OPERAND);
    const compute = FORMULAS.get(opcode);
    const parts = call.type.kind === Kind.Struct ? call.type.members : [call.type];
    const isOnWords = [...parts, ...args.map(({ type }) => type)].every(
      ({ kind, bits }) => kind === Kind.Int && bits === 32,
    );
    if (compute?.length === args.length && isOnWords && parts.length === (opcode === UDIV ? 2 : 1))
      return { kind: "formula", args, compute };
    return this.uninterpreted(opcode === Dx.None ? `${nameOf(callee)}` : `${nameOf(callee)} ${opcode}`, args, opcode);
  }

  private uninterpreted(name: string, args: readonly Value[], opcode: number): Meaning {
    return {
      kind: "uninterpreted",
      name,
      args: args.filter((arg) => arg.op !== Op.Undef || arg !== this.program.absent(arg.type)),
      role: POSITIONS.includes(opcode) ? Role.Position : Role.Setting,
      isBarrier: opcode === BARRIER,
    };
  }
}
