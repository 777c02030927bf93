import type { Rounding } from "./float.js";
import type { Func } from "./function.js";
import type { Op } from "./op.js";
import type { Type } from "./types.js";
import type { Location, Value } from "./value.js";

export const GRANTABLE = ["Int8", "Int16", "Float16"] as const;
export type Grantable = (typeof GRANTABLE)[number];

/** How an opaque operation on a 64-bit integer, its only one unless said otherwise, can be done on 32-bit words. */
export const enum WordForm {
  None,
  /** None, because other invocations must see both words change at once. */
  Atomic,
  /** It needs none: its 64-bit operands are constants that the device never computes with. */
  Needless,
  /** It takes or gives a vector of two words just as well. */
  TwoWords,
  /** It moves or combines the bits of several lanes, each bit by itself. */
  EachWord,
  /** A test that holds if it holds of each word. */
  AllWords,
  /** A sum over lanes. */
  Sum,
  /** A least or greatest over lanes, which all that take part receive. */
  UMin,
  UMax,
  SMin,
  SMax,
  /** The number of bits that are set. */
  Count,
  /** The distance to the first bit that is set, or that differs from the sign; -1 if there is none. */
  SearchUp,
  SearchDown,
  SearchDownSigned,
  /** `a * b + c`, of three. */
  MultiplyAdd,
}

/** Everything that a pass may know of a module's format. */
export interface Target {
  /** Control flow must keep to the constructs that headers declare. Otherwise headers are only hints. */
  readonly structured: boolean;
  /** One boolean may choose between two vectors at no extra cost. */
  readonly selectsVectorsByScalar: boolean;
  readonly debug: DebugInfo;
  readonly layout: MemoryLayout;

  /** The device has these capabilities, so `supports` may count on them and `legalize` may declare them. */
  allow(capabilities: readonly Grantable[]): void;
  /** May the module hold `op` with a result, or an operand, of this type? */
  supports(op: Op, type: Type): boolean;
  /**
   * Where the format itself makes an operation free, or several instructions: how many. See `analysis/cost.ts`.
   * An `existing` one may be a part of one of the format's instructions.
   */
  cost(op: Op, result: Type, operand: Type, existing?: Value): number | undefined;
  /** The capability that `allow` could grant, if values of this type may only be loaded, stored and resized. */
  missingCapability(type: Type): string | undefined;
  wordForm(opaque: Value): WordForm;
  /** A copy, in no block yet, of an operation that has a `WordForm`, with words in place of its 64-bit integers. */
  onWords(opaque: Value, type: Type, args: Value[]): Value;
  /** The type of a local variable that holds `pointee`. */
  localPointer(pointee: Type): Type;

  /** Each lane may index into what `pointer` points to with its own values. */
  isFreelyIndexable(pointer: Value): boolean;
  /** The device may check accesses through `pointer` against a range, dropping stores and zeroing loads outside it. */
  isBoundsChecked(pointer: Value): boolean;

  rounding(bits: number): Rounding;
  /** Float operations of this width must flush denormals, so that even a multiply by one does something. */
  flushesDenormals(bits: number): boolean;
  /** The API lets operations that are not marked precise be reassociated, and ignore NaNs and the sign of zero. */
  permitsRelaxedMath(): boolean;

  /** Fixes specialization constants, each given by id or name. Tells `onFixed` of each declaration that it replaces. */
  specialize(values: Readonly<Record<string, string>>, onFixed: (old: Value, constant: Value) => void): void;

  /** Throws `InvalidIr` if the function breaks a rule that is the format's own. */
  verify(func: Func): void;
  /** After the passes: restores the rules that they are free to ignore. */
  legalize(): void;
  /** Stops requiring the features that the module no longer uses, and names them. */
  dropUnusedFeatures(onDropped: (declaration: Value) => void): string[];

  /** One line in the format's own terms, for a report. */
  describe(value: Value): string;
  nameOf(value: Value): string | undefined;
}

/** Where things lie in memory, in bytes, and how wider accesses can reach them. Undefined where it is not known. */
export interface MemoryLayout {
  /** Between the elements of an array or vector, or the pointees that an `Op.Step` from a pointer of this type passes. */
  stride(type: Type): number | undefined;
  memberOffset(struct: Type, member: number): number | undefined;
  /** It points to an array of bindings, each with its own memory. */
  isDescriptorArray(pointer: Value): boolean;
  /** The integer that a pointer was made from, if it is one that holds a whole address. */
  integerAddress(pointer: Value): Value | null;
  /** What the address of a variable, or of a pointer of unknown origin, is known to be a multiple of. */
  rootAlignment(root: Value): number;

  /** An access through `pointer` is worth merging with its neighbours. */
  isFragment(pointer: Value): boolean;
  /** The type of one access to `bytes` bytes where `pointer` points, if there may be one at that alignment. */
  wideType(pointer: Value, bytes: number, alignment: number): Type | null;
  /** The capability, if any, for want of which there may be no such access. */
  missingCapability(pointer: Value, bytes: number): string | undefined;
  /** At the end of its range, such an access might not behave as its pieces did. */
  mayStraddleBounds(pointer: Value): boolean;
  /** It points into a descriptor's range, and that is under 4 GiB. */
  hasShortRange(pointer: Value): boolean;
  /** `Op.Offset` cannot change this pointer's type, so a wider access goes through `view`. */
  needsView(pointer: Value): boolean;
  /** A variable on the same binding, whose block is one array of `element`. */
  view(variable: Value, element: Type): Value;
}

export interface SourceLine {
  file: string;
  line: number;
}

/** How passes keep debug information true. The instructions that it returns are in no block yet. */
export interface DebugInfo {
  sourceLine(location: Location): SourceLine | undefined;
  /** Maps a callee's locations to what they become in the copy that replaces `call`. */
  inlinedAt(call: Value): (location: Location | null) => Location | null;
  /** The inlined calls that are in progress at a location, innermost first, and last null for the function itself. */
  framesAt(location: Location | null): (object | null)[];
  /** Says, at `location`, that the source variable of `declare` now holds `value`. */
  valueOf(declare: Value, value: Value, location: Location | null): Value;
  /** Makes a `DebugValue` say that its variable's value is unknown. */
  withdraw(note: Value): void;
  /** Says that part `index` of the source variable of `declare` lives at `variable`. */
  partOf(declare: Value, variable: Value, index: number): Value;
  /** Says that the source variable behind `global` lives at `local`, if the format can. */
  localized(global: Value, local: Value): Value | null;
  /** Takes a function or global that is about to go out of the debug information. */
  forget(declaration: Value): void;
  /** Removes every name, location and debug instruction. Returns how many there were. */
  strip(): number;
}
