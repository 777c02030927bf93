// What a value holds while a shader runs.
import type { Bits } from "../ir/bits.js";
import type { MatrixLayout } from "../ir/execution.js";
import type { Memory } from "./memory.js";

/**
 * A scalar's bits, or undefined where the program leaves them open. JavaScript's `NaN` stands for a float that is
 * some NaN, with whatever payload. A value of an opaque type is a 32-bit hash of how it came to be.
 */
export type Scalar = Bits | undefined;

/** A composite is an array of its parts. It is never undefined as a whole, and never changed. */
export type Datum = Scalar | Pointer | readonly Datum[];

export const enum Trait {
  None = 0,
  OutOfBounds = 1,
  Volatile = 2,
  /** It points to an array of bindings, each with its own memory. */
  Descriptors = 4,
}

export class Pointer {
  constructor(
    readonly memory: Memory,
    readonly offset: number,
    readonly traits: Trait = Trait.None,
    /** Stated by the struct that it points into. */
    readonly matrix: MatrixLayout | undefined = undefined,
  ) {}
}

export function partsOf(datum: Datum): readonly Datum[] {
  return datum as readonly Datum[];
}

/** A scalar is its own only lane. */
export function lanesOf(datum: Datum): readonly Scalar[] {
  return (Array.isArray(datum) ? datum : [datum]) as Scalar[];
}

export function hasKnownBits(scalar: Scalar): scalar is Bits {
  return scalar !== undefined && !Number.isNaN(scalar);
}

/** Ends a run early. It is no `Error`, since many runs end so and a stack trace costs more than most of them. */
export class Stop {
  constructor(
    readonly cause: "undefined" | "too-long" | "unsupported",
    /** Completes "the shader ...". */
    readonly reason: string,
  ) {}
}

export function stop(cause: Stop["cause"], reason: string): never {
  // eslint-disable-next-line @typescript-eslint/only-throw-error
  throw new Stop(cause, reason);
}
