// What only a module's format can tell the analysis.
import { FunctionNames } from "./function-names.js";
import type { Module } from "./module.js";
import type { PackedLayout } from "./packed-layout.js";
import type { Feature, Place, Reflection } from "./reflection.js";
import type { SourceLine } from "./target.js";
import type { Type } from "./types.js";
import type { Value } from "./value.js";

export const INSTRUCTION_CLASSES = [
  "integer",
  "bitwise",
  "float",
  "transcendental",
  "comparison",
  "conversion",
  "composite",
  "address",
  "memory",
  "atomic",
  "image",
  "subgroup",
  "barrier",
  "call",
  "control",
  "other",
] as const;
export type InstructionClass = (typeof INSTRUCTION_CLASSES)[number];

export const MEMORY_SPACES = ["buffer", "shared", "constant", "output", "private", "other"] as const;
export type MemorySpace = (typeof MEMORY_SPACES)[number];

export interface MemoryAccess {
  readonly space: MemorySpace;
  readonly access: "load" | "store" | "atomic";
  readonly bytes: number;
}

export interface Behaviour {
  readonly class: InstructionClass;
  /** What it computes with, where that is neither its result's type nor its first operand's. */
  readonly type?: Type;
  readonly access?: MemoryAccess;
}

/** A module's functions, with one value for each of the input's instructions. */
export interface Code {
  readonly module: Module;
  readonly layout: PackedLayout;
  /** Of an `Op.Opaque`. Null for one that does nothing at run time. */
  behaviourOf(value: Value): Behaviour | null;
  spaceOf(pointer: Type): MemorySpace;
  sourceLine(value: Value): SourceLine | undefined;
}

export interface Inspection {
  /** Null if this build cannot read it. */
  readonly code: Code | null;
  /** What could not be read, and why, in sentences. It is complete once both methods have run. */
  readonly gaps: string[];
  reflect(): Reflection;
  features(): Feature[];
}

/** Finds instructions by where in the input they began, and says where in the source they are. */
export class Places {
  private byOrigin: Map<number, Value> | undefined;
  private readonly names = new FunctionNames();

  constructor(private readonly code: Code) {}

  at(origin: number): Value | undefined {
    if (this.byOrigin === undefined) {
      this.byOrigin = new Map();
      for (const func of this.code.module.functions)
        for (const value of func.instructions) this.byOrigin.set(value.origin, value);
    }
    return origin === 0 ? undefined : this.byOrigin.get(origin);
  }

  of(value: Value): Place {
    return { function: this.names.of(value.block!.func), location: this.code.sourceLine(value) };
  }
}
