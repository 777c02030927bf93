import type { Block } from "../ir/block.js";
import type { Func } from "../ir/function.js";
import type { Op } from "../ir/op.js";
import type { Value } from "../ir/value.js";
import type { Context } from "./context.js";

interface Described {
  readonly name: string;
  readonly summary: string;
  /** Its rewrites are about bits and memory, and are listed first when a report must choose. */
  readonly headline?: boolean;
}

export interface ModulePass extends Described {
  readonly scope: "module";
  run(context: Context): void;
}

/** What a function pass may leave behind, or make use of. The manager reruns a pass when its needs have been fed. */
export const enum Change {
  None = 0,
  /** New instructions, or new operands for old ones. */
  Values = 1,
  /** Blocks, edges, or the conditions that choose between them. */
  Flow = 2,
  /** Fewer uses, so less keeps a variable in memory or a block from being empty. */
  Uses = 4,
  All = Values | Flow | Uses,
}

/** The function has no unreachable code when the pass starts. The pass may leave some. */
export interface FunctionPass extends Described {
  readonly scope: "function";
  readonly needs: Change;
  readonly makes: Change;
  /** May return less than `makes`, if it knows that it made less. */
  run(func: Func, context: Context): Change | void;
}

/**
 * A pass that looks at one instruction at a time. All of them share one sweep over the function, in which operands
 * come before their users, so that each sees what the others have made of those operands.
 */
export interface Peephole extends Described {
  readonly scope: "instruction";
  readonly ops: readonly Op[];
  /** What it finds depends on the rest of the function, so it sees even the instructions that have not changed. */
  readonly isContextual?: boolean;
  start(func: Func, context: Context): Visitor;
}

export interface Visitor {
  enter?(block: Block): void;
  /** Either changes nothing, or builds at the context's builder and calls `context.replace` or `context.remove`. */
  visit(value: Value): void;
}

export type Pass = ModulePass | FunctionPass | Peephole;

/** The operations from `first` to `last`. */
export function opRange(first: Op, last: Op): Op[] {
  return Array.from({ length: last - first + 1 }, (_, i) => first + i);
}
