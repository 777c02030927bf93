import type { Func } from "../../../ir/function.js";
import { Op } from "../../../ir/op.js";
import type { Value } from "../../../ir/value.js";
import { substitute, type Context } from "../../context.js";
import { pruneBlocks } from "../../flow/prune.js";
import type { ModulePass } from "../../pass.js";
import { hasTwoOutputs } from "../two-outputs.js";
import { isWide, substituteParts, twoWords } from "./halves.js";
import { isWideAtOffset, splitAccess, splitVariables } from "./memory.js";
import { findObstacles } from "./obstacles.js";
import { hasWordForm, opaqueOnWords } from "./opaque.js";
import { retype } from "./retype.js";
import { Splitter } from "./splitter.js";
import { Substitutes } from "./substitutes.js";
import { plainOutputs } from "./two-outputs.js";
import { isSplittable, websOf, wideInstructions } from "./webs.js";

/** The rule by which an opaque operation becomes others. */
export const ON_WORDS = "on-words";

export const lowerInt64: ModulePass = {
  name: "lower-int64",
  summary: "Rewrites all 64-bit integer arithmetic on pairs of 32-bit words",
  headline: true,
  scope: "module",
  run(context) {
    const { module } = context;
    if (!module.types.all.some(isWide)) return;
    if (twoWords(context) === null) splitVariables(context);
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
  for (const value of wideInstructions(func, () => true)) if (value.block !== null) expand(value, context);
  const members = wideInstructions(func, (value) => isSplittable(value, context));
  for (const web of websOf(members)) new Splitter(web, context).commit("pairs");
}

/** Spells what the splitter does not know with the plain 64-bit instructions that it does. */
function expand(value: Value, context: Context): void {
  const { builder } = context;
  const rewrite = (rule: string, change: () => void): void =>
    context.rewriting(rule, [value], () => {
      const built: Value[] = (builder.before(value).log = []);
      change();
      builder.log = null;
      return built.filter(({ block }) => block !== null);
    });

  if (hasTwoOutputs(value)) {
    rewrite("two-outputs", () => {
      substituteParts(value, plainOutputs(value, builder), context);
      value.erase();
    });
  } else if (value.op === Op.Opaque && hasWordForm(value, context)) {
    rewrite(ON_WORDS, () => {
      substitute(value, opaqueOnWords(value, context));
      value.erase();
    });
  } else if (twoWords(context) === null && isWideAtOffset(value)) {
    rewrite("access", () => splitAccess(value, context));
  }
}
