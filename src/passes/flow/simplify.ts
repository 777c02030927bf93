import type { Func } from "../../ir/function.js";
import type { Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";
import { bypassEmptyBlocks, dropExitHeaders, mergeBlocks } from "./blocks.js";
import { foldBranches } from "./branches.js";
import { pruneBlocks } from "./prune.js";
import { removeOneTripLoops, removeTrivialSwitches } from "./structure.js";

type Step = (func: Func, context: Context) => void;

/** These remove edges, and so may simplify phis. */
const DECISIONS: Step[] = [foldBranches, removeOneTripLoops, removeTrivialSwitches];
const TIDYING: Step[] = [mergeBlocks, bypassEmptyBlocks, dropExitHeaders];
const STRUCTURED_ONLY: Step[] = [removeOneTripLoops, removeTrivialSwitches, dropExitHeaders];

export const simplifyBranches: FunctionPass = {
  name: "simplify-branches",
  summary: "Folds constant branches, merges blocks, and removes one-trip loops and default-only switches",
  scope: "function",
  needs: Change.All,
  makes: Change.All,
  run(func, context) {
    const decided = runSteps(DECISIONS, func, context);
    runSteps(TIDYING, func, context);
    return decided ? Change.All : Change.Flow;
  },
};

function runSteps(steps: readonly Step[], func: Func, context: Context): boolean {
  const { total } = context.remarks;
  for (const step of steps) {
    if (func.blocks.length === 1) break;
    if (context.target.structured || !STRUCTURED_ONLY.includes(step)) step(func, context);
    pruneBlocks(func, context);
  }
  return context.remarks.total > total;
}
