import { simplifyAlgebra } from "./algebra/index.js";
import { repackBits } from "./bits/repack.js";
import { deadLanes } from "./composites/dead-lanes.js";
import { gatherLanes } from "./composites/gather-lanes.js";
import { simplifyComposites } from "./composites/simplify.js";
import type { Settings } from "./context.js";
import { deadDeclarations } from "./declarations/dead-declarations.js";
import { deadFunctions } from "./declarations/dead-functions.js";
import { dropCapabilities } from "./declarations/drop-capabilities.js";
import { specialize, stripDebug, trimInterface } from "./declarations/options.js";
import { convertIfs } from "./flow/convert-ifs.js";
import { propagateConstants } from "./flow/propagate-constants.js";
import { simplifyBranches } from "./flow/simplify.js";
import { unrollLoops } from "./flow/unroll.js";
import { inline } from "./inline/index.js";
import { coalesceMemory } from "./memory/coalesce/index.js";
import { deadStores } from "./memory/dead-stores.js";
import { forwardLoads } from "./memory/forward-loads.js";
import { Change, type FunctionPass, type ModulePass, type Pass, type Peephole } from "./pass.js";
import { shortenConversions } from "./values/conversions.js";
import { deadCode } from "./values/dead-code.js";
import { foldConstants } from "./values/fold.js";
import { numberValues } from "./values/number.js";
import { localizeGlobals } from "./variables/localize.js";
import { promoteVariables } from "./variables/promote.js";
import { propagateCopies } from "./variables/propagate-copies.js";
import { splitAggregates } from "./variables/split.js";
import { findCarries } from "./wide/carries.js";
import { lowerInt64 } from "./wide/int64/lower.js";
import { narrowInt64 } from "./wide/int64/narrow.js";
import { joinLimbs } from "./wide/limbs/index.js";
import { shareOutputs } from "./wide/share.js";

export const openingPasses: readonly ModulePass[] = [stripDebug, specialize, deadFunctions];

/** Run on each function in this order, and again while one of them has fed another. */
export const earlyPasses: readonly (FunctionPass | Peephole)[] = [
  inline,
  localizeGlobals,
  splitAggregates,
  promoteVariables,
  simplifyBranches,

  foldConstants,
  shortenConversions,
  simplifyAlgebra,
  simplifyComposites,
  gatherLanes,
  forwardLoads,
  numberValues,

  propagateConstants,
  deadCode,
  simplifyBranches,
  convertIfs,
  unrollLoops,
];

/** Each runs once, on what the early passes have settled. They settle it again if it changes anything. */
export const latePasses: readonly FunctionPass[] = [
  propagateCopies,
  deadLanes,
  deadStores,
  narrowInt64,
  joinLimbs,
  findCarries,
  shareOutputs,
  coalesceMemory,
  repackBits,
  // The others erase what they free as they go, but not a cycle.
  { ...deadCode, needs: Change.All },
];

/** These rewrite what the function passes leave, which then run again to tidy up. */
export const loweringPasses: readonly ModulePass[] = [lowerInt64];

/** These see the module as it will be written. */
export const closingPasses: readonly ModulePass[] = [deadFunctions, trimInterface, deadDeclarations, dropCapabilities];

/** Switched on by an option of their own, and not by `preset`, `passes` or `skip`. */
export const optionPasses = new Map<Pass, (settings: Settings) => boolean>([
  [specialize, ({ spec }) => Object.keys(spec).length > 0],
  [stripDebug, ({ strip }) => strip === "debug"],
  [trimInterface, (settings) => settings.interface === "trim"],
  [lowerInt64, ({ int64 }) => int64 === "lower"],
]);

/** `int64=lower` is asked for in order to lose a capability, which takes these under any preset. */
export const passesAfterLowering: readonly string[] = [deadDeclarations.name, dropCapabilities.name];

const summaries = new Map(
  [...openingPasses, ...earlyPasses, ...latePasses, ...closingPasses]
    .filter((pass) => !optionPasses.has(pass))
    .map(({ name, summary }) => [name, summary]),
);

export const selectablePasses: readonly string[] = [...summaries.keys()];
export const passCatalogue: readonly { name: string; summary: string }[] = [...summaries].map(([name, summary]) => ({
  name,
  summary,
}));
