import type { Func } from "../../ir/function.js";
import type { Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";
import { bypassEmptyBlocks, dropExitHeaders, mergeBlocks } from "./blocks.js";
import { foldBranches } from "./branches.js";
import { pruneBlocks } from "./prune.js";
import { removeOneTripLoops, removeTrivialSwitches } from "./structure.js";

type Step = (func: Func, context: Context) => void;

const STRUCTURED: Step[] = [
  foldBranches,
  removeOneTripLoops,
  removeTrivialSwitches,
  mergeBlocks,
  bypassEmptyBlocks,
  dropExitHeaders,
];
const UNSTRUCTURED: Step[] = [foldBranches, mergeBlocks, bypassEmptyBlocks];

export const simplifyBranches: FunctionPass = {
  name: "simplify-branches",
  summary: "Folds constant branches, merges blocks, and removes one-trip loops and default-only switches",
  scope: "function",
  needs: Change.All,
  makes: Change.All,
  run(func, context) {
    for (const step of context.target.structured ? STRUCTURED : UNSTRUCTURED) {
      if (func.blocks.length === 1) return;
      step(func, context);
      pruneBlocks(func, context);
    }
  },
};
