// Which SPIR-V instructions are which neutral operations.
import { Flag } from "../ir/flags.js";
import { Op } from "../ir/op.js";
import type { Value } from "../ir/value.js";
import { Decoration, Glsl, Spv } from "./grammar/generated/enums.js";

// prettier-ignore
const CORE: [Op, Spv][] = [
  [Op.Add, Spv.OpIAdd], [Op.Sub, Spv.OpISub], [Op.Mul, Spv.OpIMul], [Op.UDiv, Spv.OpUDiv], [Op.SDiv, Spv.OpSDiv],
  [Op.URem, Spv.OpUMod], [Op.SRem, Spv.OpSRem], [Op.SMod, Spv.OpSMod], [Op.Neg, Spv.OpSNegate],
  [Op.Not, Spv.OpNot], [Op.And, Spv.OpBitwiseAnd], [Op.Or, Spv.OpBitwiseOr], [Op.Xor, Spv.OpBitwiseXor],
  [Op.Shl, Spv.OpShiftLeftLogical], [Op.LShr, Spv.OpShiftRightLogical], [Op.AShr, Spv.OpShiftRightArithmetic],
  [Op.BitCount, Spv.OpBitCount], [Op.BitReverse, Spv.OpBitReverse], [Op.BitInsert, Spv.OpBitFieldInsert],
  [Op.UBitExtract, Spv.OpBitFieldUExtract], [Op.SBitExtract, Spv.OpBitFieldSExtract],
  [Op.AddCarry, Spv.OpIAddCarry], [Op.SubBorrow, Spv.OpISubBorrow],
  [Op.UMulWide, Spv.OpUMulExtended], [Op.SMulWide, Spv.OpSMulExtended],
  [Op.Eq, Spv.OpIEqual], [Op.Ne, Spv.OpINotEqual],
  [Op.ULt, Spv.OpULessThan], [Op.ULe, Spv.OpULessThanEqual], [Op.UGt, Spv.OpUGreaterThan], [Op.UGe, Spv.OpUGreaterThanEqual],
  [Op.SLt, Spv.OpSLessThan], [Op.SLe, Spv.OpSLessThanEqual], [Op.SGt, Spv.OpSGreaterThan], [Op.SGe, Spv.OpSGreaterThanEqual],

  [Op.FAdd, Spv.OpFAdd], [Op.FSub, Spv.OpFSub], [Op.FMul, Spv.OpFMul], [Op.FDiv, Spv.OpFDiv], [Op.FRem, Spv.OpFRem],
  [Op.FMod, Spv.OpFMod], [Op.FNeg, Spv.OpFNegate], [Op.Scale, Spv.OpVectorTimesScalar],
  [Op.FOEq, Spv.OpFOrdEqual], [Op.FONe, Spv.OpFOrdNotEqual], [Op.FOLt, Spv.OpFOrdLessThan],
  [Op.FOLe, Spv.OpFOrdLessThanEqual], [Op.FOGt, Spv.OpFOrdGreaterThan], [Op.FOGe, Spv.OpFOrdGreaterThanEqual],
  [Op.FUEq, Spv.OpFUnordEqual], [Op.FUNe, Spv.OpFUnordNotEqual], [Op.FULt, Spv.OpFUnordLessThan],
  [Op.FULe, Spv.OpFUnordLessThanEqual], [Op.FUGt, Spv.OpFUnordGreaterThan], [Op.FUGe, Spv.OpFUnordGreaterThanEqual],
  [Op.IsNan, Spv.OpIsNan], [Op.IsInf, Spv.OpIsInf],

  [Op.ZExt, Spv.OpUConvert], [Op.SExt, Spv.OpSConvert], [Op.FConvert, Spv.OpFConvert], [Op.Bitcast, Spv.OpBitcast],
  [Op.UToF, Spv.OpConvertUToF], [Op.SToF, Spv.OpConvertSToF], [Op.FToU, Spv.OpConvertFToU], [Op.FToS, Spv.OpConvertFToS],

  [Op.Construct, Spv.OpCompositeConstruct], [Op.Extract, Spv.OpCompositeExtract], [Op.Insert, Spv.OpCompositeInsert],
  [Op.Shuffle, Spv.OpVectorShuffle], [Op.ExtractDynamic, Spv.OpVectorExtractDynamic],
  [Op.InsertDynamic, Spv.OpVectorInsertDynamic], [Op.Relayout, Spv.OpCopyLogical], [Op.Any, Spv.OpAny], [Op.All, Spv.OpAll],
  [Op.Select, Spv.OpSelect], [Op.Copy, Spv.OpCopyObject], [Op.Phi, Spv.OpPhi], [Op.Undef, Spv.OpUndef],

  [Op.Variable, Spv.OpVariable], [Op.Access, Spv.OpAccessChain], [Op.Load, Spv.OpLoad], [Op.Store, Spv.OpStore],
  [Op.Step, Spv.OpPtrAccessChain], [Op.CopyMemory, Spv.OpCopyMemory], [Op.Call, Spv.OpFunctionCall],
  [Op.Jump, Spv.OpBranch], [Op.Branch, Spv.OpBranchConditional], [Op.Switch, Spv.OpSwitch], [Op.Return, Spv.OpReturn],
  [Op.Unreachable, Spv.OpUnreachable],
];

// prettier-ignore
const ON_BOOLEANS: [Op, Spv][] = [
  [Op.Not, Spv.OpLogicalNot], [Op.And, Spv.OpLogicalAnd], [Op.Or, Spv.OpLogicalOr],
  [Op.Xor, Spv.OpLogicalNotEqual], [Op.Eq, Spv.OpLogicalEqual], [Op.Ne, Spv.OpLogicalNotEqual],
];

// prettier-ignore
const GLSL: [Op, Glsl][] = [
  [Op.Abs, Glsl.SAbs], [Op.Sign, Glsl.SSign],
  [Op.UMin, Glsl.UMin], [Op.UMax, Glsl.UMax], [Op.SMin, Glsl.SMin], [Op.SMax, Glsl.SMax],
  [Op.UClamp, Glsl.UClamp], [Op.SClamp, Glsl.SClamp],
  [Op.FindLsb, Glsl.FindILsb], [Op.FindUMsb, Glsl.FindUMsb], [Op.FindSMsb, Glsl.FindSMsb],
  [Op.FAbs, Glsl.FAbs], [Op.FMin, Glsl.FMin], [Op.FMax, Glsl.FMax], [Op.FClamp, Glsl.FClamp], [Op.Fma, Glsl.Fma],
  [Op.Mix, Glsl.FMix], [Op.Floor, Glsl.Floor], [Op.Ceil, Glsl.Ceil], [Op.FTrunc, Glsl.Trunc], [Op.RoundEven, Glsl.RoundEven],
  [Op.Fract, Glsl.Fract], [Op.Sqrt, Glsl.Sqrt], [Op.InverseSqrt, Glsl.InverseSqrt], [Op.Pow, Glsl.Pow], [Op.Exp, Glsl.Exp],
  [Op.Exp2, Glsl.Exp2], [Op.Log, Glsl.Log], [Op.Log2, Glsl.Log2], [Op.Sin, Glsl.Sin], [Op.Cos, Glsl.Cos],
  [Op.PackDouble, Glsl.PackDouble2x32], [Op.UnpackDouble, Glsl.UnpackDouble2x32],
  [Op.PackHalf, Glsl.PackHalf2x16], [Op.UnpackHalf, Glsl.UnpackHalf2x16],
  [Op.PackUnorm8, Glsl.PackUnorm4x8], [Op.UnpackUnorm8, Glsl.UnpackUnorm4x8],
  [Op.PackUnorm16, Glsl.PackUnorm2x16], [Op.UnpackUnorm16, Glsl.UnpackUnorm2x16],
  [Op.PackSnorm8, Glsl.PackSnorm4x8], [Op.UnpackSnorm8, Glsl.UnpackSnorm4x8],
  [Op.PackSnorm16, Glsl.PackSnorm2x16], [Op.UnpackSnorm16, Glsl.UnpackSnorm2x16],
];

const OTHER_SPELLINGS: [Op, Spv][] = [
  [Op.Access, Spv.OpInBoundsAccessChain],
  [Op.Step, Spv.OpInBoundsPtrAccessChain],
  [Op.Return, Spv.OpReturnValue],
  [Op.Exit, Spv.OpKill],
  [Op.Exit, Spv.OpTerminateInvocation],
  [Op.Exit, Spv.OpIgnoreIntersectionKHR],
  [Op.Exit, Spv.OpTerminateRayKHR],
  [Op.Exit, Spv.OpEmitMeshTasksEXT],
  [Op.Exit, Spv.OpAbortKHR],
];

/** The decorations that become flags. */
export const MARK_DECORATIONS: ReadonlyMap<Decoration, Flag> = new Map([
  [Decoration.RelaxedPrecision, Flag.RelaxedPrecision],
  [Decoration.NoContraction, Flag.Precise],
  [Decoration.NonUniform, Flag.NonUniform],
  [Decoration.NoSignedWrap, Flag.NoSignedWrap],
  [Decoration.NoUnsignedWrap, Flag.NoUnsignedWrap],
]);

function lookup(pairs: (readonly [number, number])[], size: number, absent: number): Uint16Array {
  const table = new Uint16Array(size).fill(absent);
  for (const [key, value] of pairs) table[key] = value;
  return table;
}

const flip = ([op, code]: readonly [number, number]): [number, number] => [code, op];

/** By opcode. Width conversions are listed as widening, and the reader tells which way they go. */
export const opOfCore = lookup([...CORE, ...ON_BOOLEANS, ...OTHER_SPELLINGS].map(flip), 0x10000, Op.Opaque);
export const opOfGlsl = lookup(GLSL.map(flip), 0x100, Op.Opaque);
/** By operation; 0 if it is not in GLSL.std.450. */
export const glslOf = lookup(GLSL, 0x100, 0);
const coreOf = lookup(CORE, 0x100, Spv.OpExtInst);
const logicalOf = lookup(ON_BOOLEANS, 0x100, 0);

/** The opcode with which a value is written. */
export function opcodeOf(value: Value): Spv {
  const { op, type, code, args } = value;
  // Either conversion narrows, but only the signed one may give a signed type.
  if (op === Op.Trunc) return type.signed ? Spv.OpSConvert : code || Spv.OpUConvert;
  if (op === Op.Const && type.isBool && code === 0) return value.bits ? Spv.OpConstantTrue : Spv.OpConstantFalse;
  if (code !== 0) return code;
  if (op === Op.Const) return Spv.OpConstant;
  if (op === Op.Aggregate) return Spv.OpConstantComposite;
  if (op === Op.Zero) return Spv.OpConstantNull;
  if (op === Op.Global) return Spv.OpVariable;
  if (op === Op.Offset) return Spv.OpBitcast;
  if (op === Op.Return && args.length > 0) return Spv.OpReturnValue;
  return logicalOf[op] !== 0 && args[0].type.isBool ? logicalOf[op] : coreOf[op];
}
