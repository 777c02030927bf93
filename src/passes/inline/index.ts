import { rootOf } from "../../analysis/aliasing.js";
import type { Block } from "../../ir/block.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { MAX_CONTROL_DEPTH } from "../../ir/limits.js";
import { Op } from "../../ir/op.js";
import { Kind } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { pruneBlocks } from "../flow/prune.js";
import { Change, type FunctionPass } from "../pass.js";
import { canUnifyReturns, returningBlocks, returnsEarly, unifyReturns } from "./returns.js";
import { expandCall } from "./splice.js";

export const inline: FunctionPass = {
  name: "inline",
  summary: "Inlines every function not marked DontInline; with preset=size, only where that adds no code",
  scope: "function",
  needs: Change.None,
  makes: Change.All,
  run(func, context) {
    if (context.module.functions.length === 1) return;
    const callees = new Map<Func, Callee>();
    // Taken last first, so that splitting a block at each of its calls moves each instruction once.
    const pending = callsIn(func);
    for (let site = pending.pop(); site !== undefined; site = pending.pop()) {
      const callee = site.call.args[0].func;
      if (callee.blocks.length === 0 || callee.value.has(Flag.DontInline) || callee === func) continue;
      if (!callees.has(callee)) callees.set(callee, prepare(callee, context));
      const summary = callees.get(callee)!;
      const moves = willBeMoved(callee);
      if (!moves && context.settings.preset === "size" && summary.size > site.call.args.length) continue;
      const obstacle = obstacleTo(site, summary, moves ? 0 : summary.size, context);
      if (obstacle !== undefined) {
        context.missed(site.call, obstacle, "The call stays, for the driver to inline.");
        continue;
      }

      if (!moves) context.growthLeft -= summary.size;
      context.rewrote("inline", [site.call]);
      const counterpart = expandCall(site.call, summary.blocks, moves, context);
      for (const { call, depth, underContinue } of summary.calls) {
        pending.push({
          call: counterpart(call),
          depth: site.depth + depth,
          underContinue: site.underContinue || underContinue,
        });
      }
    }
  },
};

/** It has one use left, a call, so that inlining can take its body rather than copy it. */
export function willBeMoved({ value }: Func): boolean {
  return value.uses === 1 && !value.has(Flag.Pinned | Flag.DontInline) && value.users.some(({ op }) => op === Op.Call);
}

interface Site {
  readonly call: Value;
  /** How many constructs are around it. */
  readonly depth: number;
  readonly underContinue: boolean;
}

interface Callee {
  readonly blocks: readonly Block[];
  readonly calls: readonly Site[];
  readonly size: number;
  readonly depth: number;
  /** Some path through it never returns. */
  readonly mayNotReturn: boolean;
  readonly canReturnByBranch: boolean;
}

function callsIn(func: Func): Site[] {
  const constructs = func.module.target.structured ? func.constructs : null;
  const sites: Site[] = [];
  for (const block of func.flow.order) {
    for (let call = block.first; call !== null; call = call.next) {
      if (call.op !== Op.Call) continue;
      const around = block.isLoopHeader ? constructs?.within(block) : constructs?.around(block);
      sites.push({ call, depth: around?.depth ?? 0, underContinue: around?.underContinue ?? false });
    }
  }
  return sites;
}

function prepare(func: Func, context: Context): Callee {
  const { target } = context;
  pruneBlocks(func, context);
  let canReturnByBranch =
    returningBlocks(func).length <= 1 || func.returnType.kind === Kind.Void || target.supports(Op.Phi, func.returnType);
  if (returnsEarly(func) && (canReturnByBranch = canUnifyReturns(func))) {
    context.rewrote(
      "single-return",
      returningBlocks(func).map(({ terminator }) => terminator),
    );
    unifyReturns(func, context);
  }

  const blocks = func.flow.order;
  let [size, depth] = [0, 0];
  for (const block of blocks) {
    for (let value = block.first; value !== null; value = value.next) if (!value.has(Flag.Debug)) size++;
    if (target.structured) depth = Math.max(depth, func.constructs.within(block)?.depth ?? 0);
  }
  const ends = ({ reachable, terminator }: Block): boolean => reachable && terminator.op >= Op.Unreachable;
  const mayNotReturn = blocks.some(ends) || returningBlocks(func).length === 0;
  return { blocks, calls: callsIn(func), size, depth, mayNotReturn, canReturnByBranch };
}

function obstacleTo(
  { call, depth, underContinue }: Site,
  callee: Callee,
  growth: number,
  context: Context,
): string | undefined {
  if (underContinue && callee.mayNotReturn)
    return "the callee may end the invocation, which a loop's continue construct may not";
  if (!callee.canReturnByBranch)
    return "the callee returns early with a value in flight that cannot pass through a phi";
  if (depth + callee.depth > MAX_CONTROL_DEPTH) return `control flow would nest deeper than ${MAX_CONTROL_DEPTH}`;
  if (growth > context.growthLeft) return "inlining and unrolling have reached their limit on the module's growth";

  const { header, successors, terminator, isLoopHeader } = call.block!;
  if (
    isLoopHeader &&
    terminator.op === Op.Branch &&
    !successors.some((next) => next === header!.merge || next === header!.continueTarget)
  ) {
    return "the call is in a loop header that also selects";
  }
  const losesVolatility = (parameter: Value, i: number): boolean =>
    parameter.has(Flag.Volatile) && !rootOf(call.args[i + 1]).has(Flag.Volatile);
  return call.args[0].func.parameters.some(losesVolatility)
    ? "a parameter is volatile or coherent and its argument is not"
    : undefined;
}
