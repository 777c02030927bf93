import { simplifyAlgebra } from "./algebra/index.js";
import { repackBits } from "./bits/repack.js";
import { deadLanes } from "./composites/dead-lanes.js";
import { gatherLanes } from "./composites/gather-lanes.js";
import { simplifyComposites } from "./composites/simplify.js";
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
import type { FunctionPass, ModulePass, Pass, Peephole } from "./pass.js";
import { shortenConversions } from "./values/conversions.js";
import { deadCode } from "./values/dead-code.js";
import { foldConstants } from "./values/fold.js";
import { numberValues } from "./values/number.js";
import { localizeGlobals } from "./variables/localize.js";
import { promoteVariables } from "./variables/promote.js";
import { propagateCopies } from "./variables/propagate-copies.js";
import { splitAggregates } from "./variables/split.js";

export const openingPasses: readonly ModulePass[] = [stripDebug, specialize, deadFunctions];

/** Run on each function in this order, and again while one of them has fed another. */
export const functionPasses: readonly (FunctionPass | Peephole)[] = [
  inline,
  localizeGlobals,
  splitAggregates,
  promoteVariables,

  foldConstants,
  shortenConversions,
  simplifyAlgebra,
  simplifyComposites,
  gatherLanes,
  forwardLoads,
  numberValues,

  propagateCopies,
  propagateConstants,
  deadLanes,
  deadStores,
  deadCode,
  simplifyBranches,
  convertIfs,
  unrollLoops,

  coalesceMemory,
  repackBits,
];

/** These see the module as it will be written. */
export const closingPasses: readonly ModulePass[] = [deadFunctions, trimInterface, deadDeclarations, dropCapabilities];

/** Switched on by an option of their own, and not by `preset`, `passes` or `skip`. */
export const optionPasses = { spec: specialize, strip: stripDebug, interface: trimInterface };

export const selectablePasses: readonly Pass[] = [
  ...new Set([...openingPasses, ...functionPasses, ...closingPasses]),
].filter((pass) => !Object.values<Pass>(optionPasses).includes(pass));

export const passCatalogue: readonly { name: string; summary: string }[] = selectablePasses.map(
  ({ name, summary }) => ({ name, summary }),
);
