import type { Func } from "../../../ir/function.js";
import type { Context } from "../../context.js";
import { pruneBlocks } from "../../flow/prune.js";
import type { ModulePass } from "../../pass.js";
import { isWide } from "./halves.js";
import { findObstacles } from "./obstacles.js";
import { retype } from "./retype.js";
import { Splitter } from "./splitter.js";
import { Substitutes } from "./substitutes.js";
import { isSplittable, websOf, wideInstructions } from "./webs.js";

export const lowerInt64: ModulePass = {
  name: "lower-int64",
  summary: "Rewrites all 64-bit integer arithmetic on pairs of 32-bit words",
  headline: true,
  scope: "module",
  run(context) {
    const { module } = context;
    if (!module.types.all.some(isWide)) return;
    for (const func of module.functions) if (func.blocks.length > 0) lowerArithmetic(func, context);

    // What is left only holds 64-bit values. To give it other types is of use only if the last of them then goes.
    const substitutes = new Substitutes(context);
    const obstacles = findObstacles(substitutes, context);
    for (const { func, value, reason, hint } of obstacles) {
      context.func = func;
      context.missed(value, reason, hint);
    }
    if (obstacles.length === 0) retype(substitutes, context);
  },
};

function lowerArithmetic(func: Func, context: Context): void {
  context.func = func;
  pruneBlocks(func, context);
  const members = wideInstructions(func, (value) => isSplittable(value, context));
  for (const web of websOf(members)) new Splitter(web, context).commit("pairs");
}
