// The `dx.op` operations: which of them are neutral ones, and what the rest may do.
import { Flag } from "../ir/flags.js";
import { Op } from "../ir/op.js";
import type { Value } from "../ir/value.js";
import { Attribute, Inst } from "./codes.js";
import { Callee } from "./program.js";

/** The opcodes that are mentioned by name. */
// prettier-ignore
export const enum Dx {
  None = -1, StoreOutput = 5, IMul = 41, UMul = 42, Fma = 47, Msad = 50, Bfi = 53, CreateHandle = 57, Sample = 60,
  SampleBias = 61, SampleLevel = 62, SampleGrad = 63, SampleCmp = 64, SampleCmpLevelZero = 65, TextureLoad = 66,
  BufferLoad = 68, BufferStore = 69, CheckAccessFullyMapped = 71, AtomicBinOp = 78, AtomicCompareExchange = 79,
  InnerCoverage = 92, MakeDouble = 101, SplitDouble = 102, StorePatchConstant = 106, WaveActiveOp = 119,
  WavePrefixOp = 121, RawBufferLoad = 139,
  RawBufferStore = 140, CreateHandleForLib = 160, StoreVertexOutput = 171, StorePrimitiveOutput = 172,
  AnnotateHandle = 216, CreateHandleFromHeap = 218, Unpack4x8 = 219, Pack4x8 = 220, SampleCmpGrad = 254,
  SampleCmpBias = 255,
}

/** Shader Model 6.8 has this many. */
const OPCODE_COUNT = 258;

/** A call's operands are its callee, its opcode, and then the operation's own. */
export const FIRST_OPERAND = 2;

export function opcodeOf({ op, code, args }: Value): Dx {
  if (op !== Op.Opaque || code !== Inst.Call || args[0].code !== Callee.Operation) return Dx.None;
  return args.length > 1 && args[1].op === Op.Const && args[1].bits < OPCODE_COUNT ? Number(args[1].bits) : Dx.None;
}

/** A table by opcode. Each row gives opcodes and ranges, as in "4 6-59", and their value. */
export function byOpcode(otherwise: number, rows: readonly (readonly [string, number])[]): Int32Array {
  const table = new Int32Array(OPCODE_COUNT).fill(otherwise);
  for (const [opcodes, value] of rows) {
    for (const range of opcodes.split(" ")) {
      const [first, last = first] = range.split("-").map(Number);
      table.fill(value, first, last + 1);
    }
  }
  return table;
}

/** Votes, reductions and reads across a wave or a quad. */
export const ACROSS_LANES = "110 113-123 135-136 165-167 222";
export const DERIVATIVES = "83-86";
export const IMPLICIT_LOD = "60-61 64 81 255";

/** An operation that is not listed may do anything. */
export const EFFECTS = byOpcode(Flag.Unknown, [
  ["6-56 101-102 124-134 162-164 219-220", Flag.None], // arithmetic
  ["4 87-89 91-96 100 103 105 107-108 112 141-153 161 256-257", Flag.None], // inputs and system values
  ["57 160 216-218 239 247-251", Flag.None], // handles
  ["58-59 71-72 75-77", Flag.None], // constant buffers and descriptions of resources
  ["62-63 65-66 68 73-74 139 223-224 254", Flag.Reads], // loads, gathers, and samples at a given level
  ["104 154 184-212 214-215 221 242 252-253", Flag.Reads], // state that other operations change
  [`${DERIVATIVES} 111`, Flag.Convergent],
  [IMPLICIT_LOD, Flag.Convergent | Flag.Reads],
  // DXC moves no access across these, and shaders that share memory within a wave count on that.
  [ACROSS_LANES, Flag.Convergent | Flag.Reads | Flag.Writes],
  // To use the sample index, a vertex's attribute, the view or the geometry index is to ask for a kind of pipeline.
  ["90 137-138 213", Flag.Effect],
]);

/** What the declaration of its function says about memory. */
export function memoryAttributeOf(opcode: Dx): Attribute | null {
  const effects: Flag = EFFECTS[opcode];
  return effects === Flag.None ? Attribute.ReadNone : effects === Flag.Reads ? Attribute.ReadOnly : null;
}

/** A `dx.op` that is a neutral operation. */
export interface Intrinsic {
  readonly op: Op;
  readonly opcode: Dx;
  readonly name: string;
  /** The function that it shares with others of its shape. */
  readonly family: string;
  /** Of its first operand. */
  readonly widths: readonly number[];
}

const WORD = [32];
const SINGLE = [16, 32];
const ALL = [16, 32, 64];

// prettier-ignore
const ROWS: readonly (readonly [Op, number, string, string, number[]])[] = [
  [Op.FAbs, 6, "FAbs", "unary", ALL],
  [Op.IsNan, 8, "IsNaN", "isSpecialFloat", SINGLE],
  [Op.IsInf, 9, "IsInf", "isSpecialFloat", SINGLE],
  [Op.Cos, 12, "Cos", "unary", SINGLE],
  [Op.Sin, 13, "Sin", "unary", SINGLE],
  [Op.Exp2, 21, "Exp", "unary", SINGLE],
  [Op.Fract, 22, "Frc", "unary", SINGLE],
  [Op.Log2, 23, "Log", "unary", SINGLE],
  [Op.Sqrt, 24, "Sqrt", "unary", SINGLE],
  [Op.InverseSqrt, 25, "Rsqrt", "unary", SINGLE],
  [Op.RoundEven, 26, "Round_ne", "unary", SINGLE],
  [Op.Floor, 27, "Round_ni", "unary", SINGLE],
  [Op.Ceil, 28, "Round_pi", "unary", SINGLE],
  [Op.FTrunc, 29, "Round_z", "unary", SINGLE],
  [Op.BitReverse, 30, "Bfrev", "unary", ALL],
  [Op.BitCount, 31, "Countbits", "unaryBits", WORD],
  [Op.FindLsb, 32, "FirstbitLo", "unaryBits", WORD],
  [Op.FMax, 35, "FMax", "binary", ALL],
  [Op.FMin, 36, "FMin", "binary", ALL],
  [Op.SMax, 37, "IMax", "binary", ALL],
  [Op.SMin, 38, "IMin", "binary", ALL],
  [Op.UMax, 39, "UMax", "binary", ALL],
  [Op.UMin, 40, "UMin", "binary", ALL],
  [Op.SMulWide, Dx.IMul, "IMul", "binaryWithTwoOuts", WORD],
  [Op.UMulWide, Dx.UMul, "UMul", "binaryWithTwoOuts", WORD],
  [Op.UDivRem, 43, "UDiv", "binaryWithTwoOuts", WORD],
  [Op.Fma, 46, "FMad", "tertiary", SINGLE],
  [Op.SBitExtract, 51, "Ibfe", "tertiary", WORD],
  [Op.UBitExtract, 52, "Ubfe", "tertiary", WORD],
  [Op.BitInsert, Dx.Bfi, "Bfi", "quaternary", WORD],
];

const INTRINSICS = ROWS.map(([op, opcode, name, family, widths]): Intrinsic => ({ op, opcode, name, family, widths }));
export const intrinsicsByOp: ReadonlyMap<Op, Intrinsic> = new Map(INTRINSICS.map((each) => [each.op, each]));
export const intrinsicsByOpcode: ReadonlyMap<Dx, Intrinsic> = new Map(INTRINSICS.map((each) => [each.opcode, each]));

export function isBitfield(op: Op): boolean {
  return op >= Op.UBitExtract && op <= Op.BitInsert;
}

/** The `code` of an opaque value that points to a raw buffer or to one element of a structured one. */
export const BUFFER_BASE = 255;
/** What pointers into buffers have for an address space. No instruction of the output has such a pointer. */
export const BUFFER_STORAGE = -1;
