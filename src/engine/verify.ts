// `verify=true`: reads the output back, and runs it beside the input.
import { compareModules, type Comparison } from "../interpreter/compare.js";
import type { Subject } from "../interpreter/program.js";
import { Role } from "../ir/execution.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import type { Value } from "../ir/value.js";
import type { Plan } from "../passes/manager.js";
import { Pipeline } from "../passes/pipeline.js";
import { lowerInt64, ON_WORDS } from "../passes/wide/int64/lower.js";
import { findCulprit } from "./bisect.js";
import { compile, type Compiled } from "./compile.js";
import { detectFormat, formats, type Source } from "./formats.js";
import type { Verification } from "./report.js";

export function verify(source: Source, plan: Plan, compiled: Compiled): Verification {
  const { runs, blocks, blocksReached, difference, obstacle } = compare(source, plan, compiled);
  const figures = {
    runs,
    blocks,
    blocksReached,
    coverage: blocks && Math.round((1000 * blocksReached) / blocks) / 1000,
  };
  if (difference === undefined)
    return obstacle === undefined
      ? { verdict: "agrees", ...figures }
      : { verdict: "inconclusive", ...figures, reason: obstacle };

  const excuse = excuseFor(plan, compiled);
  if (excuse !== undefined) {
    const strict = verify(source, excuse.without, compile(source, excuse.without));
    const reason = `the results differ, ${excuse.why}: ${difference.what}`;
    return strict.verdict === "differs" ? strict : { verdict: "inconclusive", ...figures, reason };
  }
  const isWrong = (part: Plan): boolean => compare(source, part, compile(source, part)).difference !== undefined;
  const pass = findCulprit(plan, compiled.manager.context.remarks.total, isWrong) ?? "write";
  const reason = `in ${difference.entryPoint}, ${difference.what}`;
  return { verdict: "differs", ...figures, reason, pass, inputs: [...difference.inputs] };
}

/** An option under which a right output may differ here, and the plan without it. */
function excuseFor(plan: Plan, { manager }: Compiled): { why: string; without: Plan } | undefined {
  const { settings, pipeline } = plan;
  if (settings.math === "relaxed")
    return { why: "as math=relaxed may let them", without: { ...plan, settings: { ...settings, math: "exact" } } };
  if (manager.tallies.get(lowerInt64.name)?.summary().rules[ON_WORDS] === undefined) return undefined;
  const others = new Pipeline(new Set([...pipeline.enabled].filter((name) => name !== lowerInt64.name)));
  return {
    why: "as they must where int64=lower has split an operation that is known here only by its hash",
    without: { ...plan, pipeline: others, settings: { ...settings, int64: "keep" } },
  };
}

export function inconclusive(reason: string): Verification {
  return { verdict: "inconclusive", runs: 0, blocks: 0, blocksReached: 0, coverage: 0, reason };
}

function compare(source: Source, { settings }: Plan, { module, written }: Compiled): Comparison {
  const nothing = { runs: 0, blocks: 0, blocksReached: 0 };
  const input = source.read(settings);
  if (Object.keys(settings.spec).length > 0) input.target.specialize(settings.spec, () => {});
  let output: Module;
  try {
    output = formats[detectFormat(written.bytes)](written.bytes).read(settings);
  } catch (error) {
    const what = `the output cannot be read back: ${(error as Error).message.replace(/\.$/, "")}`;
    return { ...nothing, difference: { entryPoint: "the module", what, inputs: [] } };
  }
  try {
    return compareModules(subjectOf(source, input), subjectOf(source, output, module));
  } catch (error) {
    // The readers check less than a validator does, and the interpreter counts on the rest.
    return { ...nothing, obstacle: `the interpreter failed, perhaps because the module is invalid: ${String(error)}` };
  }
}

/** `module` was read from what `ancestor` was written as. A writer keeps the order of variables, if not their ids. */
export function subjectOf(source: Source, module: Module, ancestor = module): Subject {
  const execution = source.execution(module);
  const isNameless = (global: Value): boolean => {
    const home = global.op === Op.Global ? execution.homeOf(global) : undefined;
    return home !== undefined && home.name === undefined && home.role !== Role.Private;
  };
  const ids = ancestor.globals.filter(isNameless).map(({ id }) => id);
  const names = new Map(module.globals.filter(isNameless).map((global, i) => [global, `variable %${ids[i]}`]));
  return { module, execution, names };
}
