// The one table of neutral operations: name, arity, typing, effects and evaluation.
import { bitLength, exactLog2, signed, wrap } from "./bits.js";
import { Flag } from "./flags.js";
import { negate, product, quotient, realOfInteger, round, Rounding, sum, toNumber } from "./float.js";
import {
  exact,
  floatTest,
  rounded,
  signedTest,
  truncation,
  twosComplement,
  unsigned,
  unsignedTest,
  type LaneEvaluator,
} from "./lanes.js";
import { Op, OP_COUNT } from "./op.js";
import { PACKS } from "./packs.js";

/** Bit set of the scalar kinds that a lane-wise operation takes or gives. */
export const enum Domain {
  None = 0,
  Bool = 1,
  Int = 2,
  Float = 4,
  Bits = Bool | Int,
}

export interface Operation {
  readonly name: string;
  /** -1 when it varies. */
  readonly arity: number;
  readonly effects: Flag;
  /** Set for lane-wise operations, where lane `i` of the result depends only on lane `i` of each vector operand. */
  readonly evaluate: LaneEvaluator | null;
  /** The second result of a two-output operation. */
  readonly evaluateSecond: LaneEvaluator | null;
  readonly takes: Domain;
  /** `Domain.None` when the result has the first operand's type. */
  readonly gives: Domain;
  /** How many leading operands share one type. The rest are shift counts, bit positions or a scalar factor. */
  readonly uniform: number;
  /** Gives the same result with its two operands swapped: itself, if commutative. */
  readonly mirror: Op | null;
  /** The comparison that gives the opposite answer. */
  readonly inverse: Op | null;
}

const table = new Array<Operation>(OP_COUNT);
export const operations: readonly Operation[] = table;

function define(op: Op, name: string, arity: number, details: Partial<Operation> = {}): void {
  const { effects = Flag.None, evaluate = null, evaluateSecond = null, uniform = arity } = details;
  const { takes = Domain.None, gives = Domain.None, mirror = null, inverse = null } = details;
  table[op] = { name, arity, effects, evaluate, evaluateSecond, takes, gives, uniform, mirror, inverse };
}

function int(op: Op, name: string, arity: number, evaluate: LaneEvaluator, details?: Partial<Operation>): void {
  define(op, name, arity, { takes: Domain.Int, evaluate, ...details });
}

function float(op: Op, name: string, arity: number, evaluate: LaneEvaluator, details?: Partial<Operation>): void {
  define(op, name, arity, { takes: Domain.Float, evaluate, ...details });
}

function compare(op: Op, name: string, takes: Domain, mirror: Op, inverse: Op, evaluate: LaneEvaluator): void {
  define(op, name, 2, { takes, gives: Domain.Bool, mirror, inverse, evaluate });
}

function convert(op: Op, name: string, takes: Domain, gives: Domain, evaluate: LaneEvaluator): void {
  define(op, name, 1, { takes, gives, evaluate });
}

const min = <T>(a: T, b: T): T => (b < a ? b : a);
const max = <T>(a: T, b: T): T => (b > a ? b : a);
const clamp = <T>(x: T, low: T, high: T): T | undefined => (low > high ? undefined : min(max(x, low), high));
const ones = (count: bigint): bigint => (1n << count) - 1n;
const digits = (a: bigint, width: bigint): string[] => [...a.toString(2).padStart(Number(width), "0")];
const topBit = (a: bigint): bigint => BigInt(bitLength(a) - 1);
const divides = (a: bigint, b: bigint, width: bigint): boolean => b !== 0n && (b !== -1n || a !== -1n << (width - 1n));
const floorMod = (a: bigint, b: bigint): bigint => ((a % b) + b) % b;
/** A device may take either zero as the smaller. */
const ordered = (a: number, b: number): boolean => a !== b || Object.is(a, b);
const nonzero = (a: number): number | undefined => (a === 0 ? undefined : a);

function field(a: bigint, offset: bigint, count: bigint, width: bigint, isSigned: boolean): bigint | undefined {
  if (offset + count > width) return undefined;
  return isSigned ? BigInt.asIntN(Number(count), a >> offset) : (a >> offset) & ones(count);
}

function population(a: bigint): bigint {
  let count = 0n;
  for (; a !== 0n; a &= a - 1n) count++;
  return count;
}

function log2(a: number): number | undefined {
  const exponent = Math.round(Math.log2(a));
  return Number.isFinite(exponent) && 2 ** exponent === a ? exponent : undefined;
}

function squareRoot(a: number): number | undefined {
  // A root of at most 24 bits squares without rounding.
  const root = Math.sqrt(a);
  return Math.fround(root) === root && root * root === a ? root : undefined;
}

const exp2 = (a: number): number | undefined => (Number.isInteger(a) ? nonzero(2 ** a) : undefined);

// prettier-ignore
{
  define(Op.Forward, "forward", 0);
  define(Op.Const, "const", 0);
  define(Op.Aggregate, "aggregate", -1);
  define(Op.Zero, "zero", 0);
  define(Op.Undef, "undef", 0);
  define(Op.TypeDeclaration, "type", -1);
  define(Op.Global, "global", -1);
  define(Op.Function, "function", 0);
  define(Op.Parameter, "parameter", 0);
  define(Op.EntryPoint, "entry", -1, { effects: Flag.Pinned });
  define(Op.Opaque, "opaque", -1);

  int(Op.Add, "add", 2, unsigned((a, b) => a + b, (a, b) => a + b), { mirror: Op.Add });
  int(Op.Sub, "sub", 2, unsigned((a, b) => a - b, (a, b) => a - b));
  int(Op.Mul, "mul", 2, unsigned((a, b) => a * b, Math.imul), { mirror: Op.Mul });
  int(Op.UDiv, "udiv", 2, unsigned((a, b) => (b ? a / b : undefined)));
  int(Op.URem, "urem", 2, unsigned((a, b) => (b ? a % b : undefined)));
  int(Op.SDiv, "sdiv", 2, twosComplement((a, b, width) => (divides(a, b, width) ? a / b : undefined)));
  int(Op.SRem, "srem", 2, twosComplement((a, b, width) => (divides(a, b, width) ? a % b : undefined)));
  int(Op.SMod, "smod", 2, twosComplement((a, b, width) => (divides(a, b, width) ? floorMod(a, b) : undefined)));
  int(Op.Neg, "neg", 1, unsigned((a) => -a));
  int(Op.Abs, "abs", 1, twosComplement((a) => max(a, -a)));
  int(Op.Sign, "sign", 1, twosComplement((a) => clamp(a, -1n, 1n)));
  int(Op.UMin, "umin", 2, unsigned(min), { mirror: Op.UMin });
  int(Op.UMax, "umax", 2, unsigned(max), { mirror: Op.UMax });
  int(Op.SMin, "smin", 2, twosComplement(min), { mirror: Op.SMin });
  int(Op.SMax, "smax", 2, twosComplement(max), { mirror: Op.SMax });
  int(Op.UClamp, "uclamp", 3, unsigned((x, low, _, high) => clamp(x, low, high)));
  int(Op.SClamp, "sclamp", 3, twosComplement((x, low, _, high) => clamp(x, low, high)));

  int(Op.Not, "not", 1, unsigned((a) => ~a, (a) => ~a), { takes: Domain.Bits });
  int(Op.And, "and", 2, unsigned((a, b) => a & b, (a, b) => a & b), { takes: Domain.Bits, mirror: Op.And });
  int(Op.Or, "or", 2, unsigned((a, b) => a | b, (a, b) => a | b), { takes: Domain.Bits, mirror: Op.Or });
  int(Op.Xor, "xor", 2, unsigned((a, b) => a ^ b, (a, b) => a ^ b), { takes: Domain.Bits, mirror: Op.Xor });
  int(Op.Shl, "shl", 2, unsigned((a, n, w) => (n < w ? a << n : undefined), (a, n, w) => (n < w ? a << n : undefined)), { uniform: 1 });
  int(Op.LShr, "lshr", 2, unsigned((a, n, w) => (n < w ? a >> n : undefined), (a, n, w) => (n < w ? a >>> n : undefined)), { uniform: 1 });
  int(Op.AShr, "ashr", 2, unsigned((a, n, w) => (n < w ? BigInt.asIntN(Number(w), a) >> n : undefined)), { uniform: 1 });

  int(Op.BitCount, "bitcount", 1, unsigned(population), { gives: Domain.Int });
  int(Op.BitReverse, "bitreverse", 1, unsigned((a, _, w) => BigInt(`0b${digits(a, w).reverse().join("")}`)));
  int(Op.FindLsb, "findlsb", 1, unsigned((a) => BigInt(exactLog2(a & -a))), { gives: Domain.Int });
  int(Op.FindUMsb, "findumsb", 1, unsigned(topBit), { gives: Domain.Int });
  int(Op.FindSMsb, "findsmsb", 1, twosComplement((a) => topBit(max(a, ~a))), { gives: Domain.Int });
  int(Op.UBitExtract, "ubitextract", 3, unsigned((a, offset, w, count) => field(a, offset, count, w, false)), { uniform: 1 });
  int(Op.SBitExtract, "sbitextract", 3, unsigned((a, offset, w, count) => field(a, offset, count, w, true)), { uniform: 1 });
  int(Op.BitInsert, "bitinsert", 4, unsigned((base, insert, w, offset, count) =>
    offset + count > w ? undefined : base ^ ((base ^ (insert << offset)) & (ones(count) << offset))), { uniform: 2 });

  // Each gives a pair: the low word, then the carry, the borrow or the high word.
  int(Op.AddCarry, "addcarry", 2, table[Op.Add].evaluate!, { evaluateSecond: unsigned((a, b, w) => (a + b) >> w), mirror: Op.AddCarry });
  int(Op.SubBorrow, "subborrow", 2, table[Op.Sub].evaluate!, { evaluateSecond: unsigned((a, b) => BigInt(a < b)) });
  int(Op.UMulWide, "umulwide", 2, table[Op.Mul].evaluate!, { evaluateSecond: unsigned((a, b, w) => (a * b) >> w), mirror: Op.UMulWide });
  int(Op.SMulWide, "smulwide", 2, table[Op.Mul].evaluate!, { evaluateSecond: twosComplement((a, b, w) => (a * b) >> w), mirror: Op.SMulWide });

  // The quotient, then the remainder.
  int(Op.UDivRem, "udivrem", 2, table[Op.UDiv].evaluate!, { evaluateSecond: table[Op.URem].evaluate });

  compare(Op.Eq, "eq", Domain.Bits, Op.Eq, Op.Ne, unsignedTest((a, b) => a === b));
  compare(Op.Ne, "ne", Domain.Bits, Op.Ne, Op.Eq, unsignedTest((a, b) => a !== b));
  compare(Op.ULt, "ult", Domain.Int, Op.UGt, Op.UGe, unsignedTest((a, b) => a < b));
  compare(Op.ULe, "ule", Domain.Int, Op.UGe, Op.UGt, unsignedTest((a, b) => a <= b));
  compare(Op.UGt, "ugt", Domain.Int, Op.ULt, Op.ULe, unsignedTest((a, b) => a > b));
  compare(Op.UGe, "uge", Domain.Int, Op.ULe, Op.ULt, unsignedTest((a, b) => a >= b));
  compare(Op.SLt, "slt", Domain.Int, Op.SGt, Op.SGe, signedTest((a, b) => a < b));
  compare(Op.SLe, "sle", Domain.Int, Op.SGe, Op.SGt, signedTest((a, b) => a <= b));
  compare(Op.SGt, "sgt", Domain.Int, Op.SLt, Op.SLe, signedTest((a, b) => a > b));
  compare(Op.SGe, "sge", Domain.Int, Op.SLe, Op.SLt, signedTest((a, b) => a >= b));

  float(Op.FAdd, "fadd", 2, rounded(sum), { mirror: Op.FAdd });
  float(Op.FSub, "fsub", 2, rounded((a, b) => sum(a, negate(b))));
  float(Op.FMul, "fmul", 2, rounded(product), { mirror: Op.FMul });
  float(Op.Scale, "scale", 2, rounded(product), { uniform: 1 });
  float(Op.FDiv, "fdiv", 2, rounded(quotient, Rounding.Exact));
  // Devices compute a remainder from an approximate quotient, which is sure only for a power-of-two divisor.
  float(Op.FRem, "frem", 2, exact((a, b) => (a > 0 && log2(b) !== undefined && a / b < 2 ** 10 ? a % b : undefined)));
  float(Op.FMod, "fmod", 2, table[Op.FRem].evaluate!);
  float(Op.FNeg, "fneg", 1, rounded(negate));
  float(Op.FAbs, "fabs", 1, exact(Math.abs));
  float(Op.FMin, "fmin", 2, exact((a, b) => (ordered(a, b) ? min(a, b) : undefined)));
  float(Op.FMax, "fmax", 2, exact((a, b) => (ordered(a, b) ? max(a, b) : undefined)));
  float(Op.FClamp, "fclamp", 3, exact((x, low, high) => (ordered(x, low) && ordered(max(x, low), high) ? clamp(x, low, high) : undefined)));
  // Fused or not, the result is the same when the product needs no rounding.
  float(Op.Fma, "fma", 3, (format, [a, b, c]) => {
    const unrounded = rounded(product, Rounding.Exact)(format, [a, b]);
    return unrounded === undefined ? undefined : rounded(sum)(format, [unrounded, c]);
  });
  // Devices expand it in several ways, which agree at the start of the range.
  float(Op.Mix, "mix", 3, exact((a, b, t) => (t === 0 && Math.abs(a) + Math.abs(b) < 2 ** 15 ? nonzero(a) : undefined)));
  float(Op.Floor, "floor", 1, exact(Math.floor));
  float(Op.Ceil, "ceil", 1, exact(Math.ceil));
  float(Op.FTrunc, "ftrunc", 1, exact(Math.trunc));
  float(Op.RoundEven, "roundeven", 1, exact((a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a))));
  float(Op.Fract, "fract", 1, exact((a) => (a > 0 ? a % 1 : undefined)));
  float(Op.Sqrt, "sqrt", 1, exact(squareRoot));
  float(Op.InverseSqrt, "inversesqrt", 1, exact((a) => exp2((log2(a) ?? NaN) / -2)));
  float(Op.Pow, "pow", 2, exact((a, b) => (Number.isInteger(b) ? exp2((log2(a) ?? NaN) * b) : undefined)));
  float(Op.Exp, "exp", 1, exact((a) => (a === 0 ? 1 : undefined)));
  float(Op.Exp2, "exp2", 1, exact(exp2));
  float(Op.Log, "log", 1, exact((a) => (a === 1 ? 0 : undefined)));
  float(Op.Log2, "log2", 1, exact(log2));
  float(Op.Sin, "sin", 1, exact((a) => (Object.is(a, 0) ? 0 : undefined)));
  float(Op.Cos, "cos", 1, exact((a) => (a === 0 ? 1 : undefined)));

  compare(Op.FOEq, "foeq", Domain.Float, Op.FOEq, Op.FUNe, floatTest((a, b) => a === b));
  compare(Op.FONe, "fone", Domain.Float, Op.FONe, Op.FUEq, floatTest((a, b) => a !== b));
  compare(Op.FOLt, "folt", Domain.Float, Op.FOGt, Op.FUGe, floatTest((a, b) => a < b));
  compare(Op.FOLe, "fole", Domain.Float, Op.FOGe, Op.FUGt, floatTest((a, b) => a <= b));
  compare(Op.FOGt, "fogt", Domain.Float, Op.FOLt, Op.FULe, floatTest((a, b) => a > b));
  compare(Op.FOGe, "foge", Domain.Float, Op.FOLe, Op.FULt, floatTest((a, b) => a >= b));
  // Ordered and unordered comparisons differ only on NaNs, which are never evaluated.
  compare(Op.FUEq, "fueq", Domain.Float, Op.FUEq, Op.FONe, table[Op.FOEq].evaluate!);
  compare(Op.FUNe, "fune", Domain.Float, Op.FUNe, Op.FOEq, table[Op.FONe].evaluate!);
  compare(Op.FULt, "fult", Domain.Float, Op.FUGt, Op.FOGe, table[Op.FOLt].evaluate!);
  compare(Op.FULe, "fule", Domain.Float, Op.FUGe, Op.FOGt, table[Op.FOLe].evaluate!);
  compare(Op.FUGt, "fugt", Domain.Float, Op.FULt, Op.FOLe, table[Op.FOGt].evaluate!);
  compare(Op.FUGe, "fuge", Domain.Float, Op.FULe, Op.FOLt, table[Op.FOGe].evaluate!);
  convert(Op.IsNan, "isnan", Domain.Float, Domain.Bool, ({ from }, [a]) => (Number.isNaN(toNumber(a, from)) ? undefined : 0));
  convert(Op.IsInf, "isinf", Domain.Float, Domain.Bool, floatTest((a) => !Number.isFinite(a)));

  convert(Op.ZExt, "zext", Domain.Bits, Domain.Int, ({ to }, [a]) => wrap(a, to));
  convert(Op.SExt, "sext", Domain.Bits, Domain.Int, ({ from, to }, [a]) => wrap(signed(a, from), to));
  convert(Op.Trunc, "trunc", Domain.Int, Domain.Bits, table[Op.ZExt].evaluate!);
  convert(Op.FConvert, "fconvert", Domain.Float, Domain.Float, rounded((a) => a));
  convert(Op.UToF, "utof", Domain.Bits, Domain.Float, ({ to, rounding }, [a]) => round(realOfInteger(a), to, rounding));
  convert(Op.SToF, "stof", Domain.Bits, Domain.Float, ({ from, to, rounding }, [a]) => round(realOfInteger(signed(a, from)), to, rounding));
  convert(Op.FToU, "ftou", Domain.Float, Domain.Int, truncation(false));
  convert(Op.FToS, "ftos", Domain.Float, Domain.Int, truncation(true));
  define(Op.Bitcast, "bitcast", 1);
  // Each pack is a conversion and then a bitcast, which `packs.ts` spells out. Its unpack comes next.
  for (const [pack, { name }] of PACKS) {
    define(pack, `pack${name}`, 1);
    define(pack + 1, `unpack${name}`, 1);
  }

  // `literals` holds the path of an extract or insert (part, then whole), and the mask of a shuffle.
  define(Op.Construct, "construct", -1);
  define(Op.Extract, "extract", 1);
  define(Op.Insert, "insert", 2);
  define(Op.Shuffle, "shuffle", 2);
  define(Op.ExtractDynamic, "extractdynamic", 2);
  define(Op.InsertDynamic, "insertdynamic", 3);
  // The same parts, as another struct or array type.
  define(Op.Relayout, "relayout", 1);
  define(Op.Any, "any", 1);
  define(Op.All, "all", 1);
  define(Op.Select, "select", 3);
  define(Op.Copy, "copy", 1);
  // One operand for each of its block's `predecessors`, in their order.
  define(Op.Phi, "phi", -1);

  // A variable's operand, if any, is its initializer. Stores and copies name their destination first.
  define(Op.Variable, "variable", -1);
  define(Op.Access, "access", -1);
  // As an access, but its first index steps over whole pointees, as in an array of them.
  define(Op.Step, "step", -1);
  // A pointer to any type, so many bytes after its first operand.
  define(Op.Offset, "offset", 2);
  define(Op.Load, "load", 1, { effects: Flag.Reads });
  define(Op.Store, "store", 2, { effects: Flag.Writes | Flag.Effect });
  define(Op.CopyMemory, "copymemory", 2, { effects: Flag.Reads | Flag.Writes | Flag.Effect });
  define(Op.Call, "call", -1, { effects: Flag.Unknown });

  // A source variable lives at a pointer; it now has a value; and any other remark about the function that holds it.
  define(Op.DebugDeclare, "debugdeclare", -1, { effects: Flag.Debug });
  define(Op.DebugValue, "debugvalue", -1, { effects: Flag.Debug });
  define(Op.DebugNote, "debugnote", -1, { effects: Flag.Debug });

  // Targets are the block's `successors`: true then false; or the default, then one for each of the block's `cases`.
  define(Op.Jump, "jump", 0, { effects: Flag.Effect });
  define(Op.Branch, "branch", 1, { effects: Flag.Effect });
  define(Op.Switch, "switch", 1, { effects: Flag.Effect });
  define(Op.Return, "return", -1, { effects: Flag.Effect });
  define(Op.Unreachable, "unreachable", 0, { effects: Flag.Effect });
  // An opaque terminator that ends the invocation, such as a discard.
  define(Op.Exit, "exit", -1, { effects: Flag.Unknown });
}

export const opsByName: ReadonlyMap<string, Op> = new Map(table.map((operation, op) => [operation.name, op]));
