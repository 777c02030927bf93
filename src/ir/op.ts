/** The neutral operations. `operations.ts` says what each one takes and does. */
// prettier-ignore
export const enum Op {
  /** Referred to, but not yet read. */
  Forward,

  // Constants, in this order: `Value.isConstant` tests the range.
  Const, Aggregate, Zero, Undef,

  // Declarations
  TypeDeclaration, Global, Function, Parameter, EntryPoint,

  /** Anything that passes do not reason about. It is written back as it came. */
  Opaque,

  // Integers; the bitwise operations and the equalities also take booleans
  Add, Sub, Mul, UDiv, SDiv, URem, SRem, SMod, Neg, Abs, Sign, UMin, UMax, SMin, SMax, UClamp, SClamp,
  Not, And, Or, Xor, Shl, LShr, AShr,
  BitCount, BitReverse, FindLsb, FindUMsb, FindSMsb, UBitExtract, SBitExtract, BitInsert,
  AddCarry, SubBorrow, UMulWide, SMulWide, UDivRem,
  Eq, Ne, ULt, ULe, UGt, UGe, SLt, SLe, SGt, SGe,

  // Floats
  FAdd, FSub, FMul, FDiv, FRem, FMod, FNeg, FAbs, FMin, FMax, FClamp, Scale, Fma, Mix,
  Floor, Ceil, FTrunc, RoundEven, Fract, Sqrt, InverseSqrt, Pow, Exp, Exp2, Log, Log2, Sin, Cos,
  FOEq, FONe, FOLt, FOLe, FOGt, FOGe, FUEq, FUNe, FULt, FULe, FUGt, FUGe, IsNan, IsInf,

  // Conversions
  ZExt, SExt, Trunc, FConvert, UToF, SToF, FToU, FToS, Bitcast,
  PackDouble, UnpackDouble, PackHalf, UnpackHalf,
  PackUnorm8, UnpackUnorm8, PackUnorm16, UnpackUnorm16, PackSnorm8, UnpackSnorm8, PackSnorm16, UnpackSnorm16,

  // Composites and choice
  Construct, Extract, Insert, Shuffle, ExtractDynamic, InsertDynamic, Relayout, Any, All, Select, Copy, Phi,

  // Memory and calls
  Variable, Access, Step, Offset, Load, Store, CopyMemory, Call,

  // Debug information
  DebugDeclare, DebugValue, DebugNote,

  // Terminators, last: `Value.isTerminator` tests the range.
  Jump, Branch, Switch, Return, Unreachable, Exit,
}

export const OP_COUNT = Op.Exit + 1;

/** In a shuffle's mask: any value will do. */
export const ANY_LANE = -1;
