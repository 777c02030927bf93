// What only a module's format can tell the interpreter.
import type { Bits } from "./bits.js";
import type { Func } from "./function.js";
import type { Op } from "./op.js";
import type { Type } from "./types.js";
import type { Value } from "./value.js";

/** What memory is for, which decides who sees it and what it is likely to hold. */
export const enum Role {
  /** No one outside the invocation sees it. */
  Private,
  /** Says which invocation this is. */
  Position,
  /** Sizes, offsets and switches. */
  Setting,
  Data,
  /** Data of a workgroup. */
  Shared,
}

export interface Home {
  /** The same in every module that has this memory. Undefined if nothing but its declaration tells it from others. */
  readonly name: string | undefined;
  readonly role: Role;
  /** The host may bind it to the same bytes as any other memory that says so. */
  readonly mayAlias: boolean;
}

export interface MatrixLayout {
  readonly stride: number;
  readonly isRowMajor: boolean;
}

/** How to run an opaque value. */
export type Meaning =
  /** As a neutral operation. Here `Op.Bitcast` also converts to and from pointers. */
  | { kind: "neutral"; op: Op; args: readonly Value[]; literals?: readonly number[] }
  /** A function of 32-bit integers, which gives a scalar or the parts of a struct. */
  | { kind: "formula"; args: readonly Value[]; compute: (...words: number[]) => number | number[] }
  /** A constant that the host may replace. */
  | { kind: "tunable"; name: string; byDefault: Bits }
  /** The start of a buffer, of which there is one for each value of `args`. */
  | { kind: "buffer"; name: string; args: readonly Value[]; mayAlias: boolean }
  /** Some function of `args`, which is the same wherever `name` is. Its flags say what else it does. */
  | { kind: "uninterpreted"; name: string; args: readonly Value[]; role: Role; isBarrier: boolean };

export interface Execution {
  /** The functions that run first, by names that survive optimization. */
  entryPoints(): Map<string, Func>;
  homeOf(global: Value): Home;
  /** Of an `Op.Opaque` or an `Op.Exit`. */
  meaningOf(value: Value): Meaning;
  /** The length of an array, where a tunable constant decides it. */
  lengthOf(array: Type): Value | undefined;
  /** Of the matrices in a struct's member, where the module states it. */
  matrixLayout(struct: Type, member: number): MatrixLayout | undefined;
}
