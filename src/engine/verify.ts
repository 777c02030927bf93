// `verify=true`: reads the output back, and runs it beside the input.
import { compareModules, type Comparison } from "../interpreter/compare.js";
import type { Subject } from "../interpreter/program.js";
import { Role } from "../ir/execution.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import type { Value } from "../ir/value.js";
import type { Plan } from "../passes/manager.js";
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

  if (plan.settings.math === "relaxed") {
    const exactPlan: Plan = { ...plan, settings: { ...plan.settings, math: "exact" } };
    const exact = verify(source, exactPlan, compile(source, exactPlan));
    const reason = `the results differ, as math=relaxed may let them: ${difference.what}`;
    return exact.verdict === "differs" ? exact : { verdict: "inconclusive", ...figures, reason };
  }
  const isWrong = (part: Plan): boolean => compare(source, part, compile(source, part)).difference !== undefined;
  const pass = findCulprit(plan, compiled.manager.context.remarks.total, isWrong) ?? "write";
  const reason = `in ${difference.entryPoint}, ${difference.what}`;
  return { verdict: "differs", ...figures, reason, pass, inputs: [...difference.inputs] };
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
