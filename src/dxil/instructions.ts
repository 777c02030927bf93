// LLVM's instructions, and the neutral operations that they are.
//
// An instruction with no neutral form is opaque: `code` is its record's, `args` are its value operands in the record's
// order, and `literals` are its other fields. A call is always opaque, with its callee first.
import { Flag } from "../ir/flags.js";
import { Op, OP_COUNT } from "../ir/op.js";
import type { Value } from "../ir/value.js";
import { FAST, Inst } from "./codes.js";

type Row = readonly [name: string, op?: Op];

// Each table is indexed by the number that records give.
// prettier-ignore
export const INTEGER_BINARIES: readonly Row[] = [
  ["add", Op.Add], ["sub", Op.Sub], ["mul", Op.Mul], ["udiv", Op.UDiv], ["sdiv", Op.SDiv], ["urem", Op.URem],
  ["srem", Op.SRem], ["shl", Op.Shl], ["lshr", Op.LShr], ["ashr", Op.AShr], ["and", Op.And], ["or", Op.Or], ["xor", Op.Xor],
];

// prettier-ignore
export const FLOAT_BINARIES: readonly (Row | undefined)[] = [
  ["fadd", Op.FAdd], ["fsub", Op.FSub], ["fmul", Op.FMul], undefined, ["fdiv", Op.FDiv], undefined, ["frem", Op.FRem],
];

// prettier-ignore
export const CASTS: readonly Row[] = [
  ["trunc", Op.Trunc], ["zext", Op.ZExt], ["sext", Op.SExt], ["fptoui", Op.FToU], ["fptosi", Op.FToS], ["uitofp", Op.UToF],
  ["sitofp", Op.SToF], ["fptrunc", Op.FConvert], ["fpext", Op.FConvert], ["ptrtoint"], ["inttoptr"], ["bitcast", Op.Bitcast],
  ["addrspacecast"],
];

export const FIRST_INTEGER_PREDICATE = 32;

// prettier-ignore
export const PREDICATES: readonly (Row | undefined)[] = [
  ["false"], ["oeq", Op.FOEq], ["ogt", Op.FOGt], ["oge", Op.FOGe], ["olt", Op.FOLt], ["ole", Op.FOLe], ["one", Op.FONe], ["ord"],
  ["uno"], ["ueq", Op.FUEq], ["ugt", Op.FUGt], ["uge", Op.FUGe], ["ult", Op.FULt], ["ule", Op.FULe], ["une", Op.FUNe], ["true"],
  ...new Array<undefined>(FIRST_INTEGER_PREDICATE - 16),
  ["eq", Op.Eq], ["ne", Op.Ne], ["ugt", Op.UGt], ["uge", Op.UGe], ["ult", Op.ULt], ["ule", Op.ULe],
  ["sgt", Op.SGt], ["sge", Op.SGe], ["slt", Op.SLt], ["sle", Op.SLe],
];

/** The `code` of an access chain. One that was built promises nothing. */
export const enum Chain {
  Plain = 1,
  InBounds,
}

const CODES = new Uint8Array(OP_COUNT);
const SELECTORS = new Uint8Array(OP_COUNT);

for (const [code, rows] of [
  [Inst.Binary, INTEGER_BINARIES],
  [Inst.Binary, FLOAT_BINARIES],
  [Inst.Cast, CASTS],
  [Inst.Compare, PREDICATES],
] as const) {
  rows.forEach((row, selector) => {
    if (row?.[1] === undefined) return;
    CODES[row[1]] = code;
    SELECTORS[row[1]] = selector;
  });
}
CODES[Op.Select] = Inst.Select;
CODES[Op.Extract] = Inst.ExtractValue;
CODES[Op.Phi] = Inst.Phi;
CODES[Op.Variable] = Inst.Alloca;
CODES[Op.Access] = Inst.Gep;
CODES[Op.Load] = Inst.Load;
CODES[Op.Store] = Inst.Store;
CODES[Op.Jump] = CODES[Op.Branch] = Inst.Branch;
CODES[Op.Switch] = Inst.Switch;
CODES[Op.Return] = Inst.Return;
CODES[Op.Unreachable] = Inst.Unreachable;

/** The instruction that a neutral operation is, if LLVM has one. */
export function instructionFor(op: Op): Inst {
  return CODES[op];
}

export function instructionOf(value: Value): Inst {
  return value.op === Op.Opaque ? value.code : CODES[value.op];
}

/** Which binary operation, cast or comparison it is. */
export function selectorOf({ op, type, args, literals }: Value): number {
  if (op === Op.Opaque) return literals[0];
  return SELECTORS[op] - Number(op === Op.FConvert && type.bits < args[0].type.bits);
}

export function isInBounds(gep: Value): boolean {
  return gep.op === Op.Access ? gep.code === Chain.InBounds : gep.literals[0] !== 0;
}

/**
 * The marks that stand for the flags of a neutral binary operation or comparison; undefined if none do. `exact` is a
 * promise that no bits are lost, as `nuw` is, and the two share a bit and a mark.
 */
export function marksFor(flags: number, isFloat: boolean): Flag | undefined {
  if (isFloat) return flags === FAST ? Flag.None : flags === 0 ? Flag.Precise : undefined;
  return (flags & 1 ? Flag.NoUnsignedWrap : 0) | (flags & 2 ? Flag.NoSignedWrap : 0);
}

export function flagsOf(value: Value): number {
  if (value.op === Op.Opaque) return value.literals[1];
  if (value.args[0].type.isFloat) return value.has(Flag.Precise) ? 0 : FAST;
  return Number(value.has(Flag.NoUnsignedWrap)) | (Number(value.has(Flag.NoSignedWrap)) << 1);
}
