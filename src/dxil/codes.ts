// The numbers of LLVM 3.7's bitcode, as far as DXIL uses them.

// prettier-ignore
export enum BlockId {
  Info = 0, Module = 8, Attributes = 9, AttributeGroups = 10, Constants = 11, Function = 12, Symbols = 14,
  Metadata = 15, Attachments = 16, Types = 17,
}

// prettier-ignore
export const enum ModuleCode { Version = 1, Triple = 2, Layout = 3, Section = 5, Variable = 7, Function = 8, Comdat = 12 }

// prettier-ignore
export const enum TypeCode {
  Count = 1, Void = 2, Float = 3, Double = 4, Label = 5, Opaque = 6, Integer = 7, Pointer = 8, Half = 10, Array = 11,
  Vector = 12, Metadata = 16, Struct = 18, Name = 19, NamedStruct = 20, Function = 21,
}

// prettier-ignore
export const enum ConstantCode {
  SetType = 1, Null = 2, Undef = 3, Integer = 4, Float = 6, Aggregate = 7, String = 8, CString = 9, Cast = 11, Gep = 12,
  InBoundsGep = 20, Data = 22,
}

// prettier-ignore
export const enum MetadataCode {
  String = 1, Value = 2, Tuple = 3, Name = 4, DistinctTuple = 5, Kind = 6, Named = 10, Attachment = 11,
}

// prettier-ignore
export const enum Inst {
  None = 0, DeclareBlocks = 1, Binary = 2, Cast = 3, ExtractElement = 6, InsertElement = 7, ShuffleVector = 8, Return = 10,
  Branch = 11, Switch = 12, Unreachable = 15, Phi = 16, Alloca = 19, Load = 20, ExtractValue = 26, InsertValue = 27,
  Compare = 28, Select = 29, SameLocation = 33, Call = 34, Location = 35, Fence = 36, AtomicRmw = 38, AtomicLoad = 41,
  Gep = 43, Store = 44, AtomicStore = 45, CompareExchange = 46,
}

// prettier-ignore
export const enum SymbolCode { Value = 1, Block = 2 }

// prettier-ignore
export const enum Attribute { NoUnwind = 18, ReadNone = 20, ReadOnly = 21 }

// prettier-ignore
export const enum AddressSpace { Thread = 0, Shared = 3, Limit = 16 }

/** In a call's flags: its record gives the callee's type. */
export const EXPLICIT_CALL_TYPE = 1 << 15;
/** Beside an `alloca`'s alignment: its record gives the pointee's type. */
export const EXPLICIT_ALLOCA_TYPE = 1 << 6;
/** All the fast-math flags. DXIL takes an operation without them as precise. */
export const FAST = 31;

/** Records hold an alignment as one more than its logarithm, and 0 for none. */
export function decodeAlignment(field: number): number {
  return (1 << field) >>> 1;
}

export function encodeAlignment(bytes: number): number {
  return 32 - Math.clz32(bytes);
}
