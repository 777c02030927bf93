import { resolve } from "node:path";
import { exitStatus, UsageError } from "./exit.js";
import { type ModuleFlags, optionsOf } from "./flags.js";
import { findInputs, type Input, withSlashes } from "./inputs.js";
import { requireOwnPlace, writeReport, writeStandardOutput } from "./output.js";
import { failureText, startProgress } from "./progress.js";
import type { Budget } from "./review/budget.js";
import { destinationsOf, render } from "./review/formats/index.js";
import { figures, remarkLine, totals } from "./review/formats/wording.js";
import { hasFailed, type Review, type Reviewed } from "./review/review.js";
import { print } from "./terminal.js";
import { type Outcome, perform } from "./work.js";

export interface AnalyzeFlags extends ModuleFlags {
  format?: string[];
  output?: string;
  budget?: string;
  baseline?: string;
  tolerance?: number;
}

async function analyzeEach(inputs: Input[], flags: ModuleFlags, budget: Budget | undefined): Promise<Reviewed[]> {
  const progress = await startProgress(inputs.length, flags.quiet || inputs.length === 1);
  const modules = new Map<Input, Reviewed>();

  function deliver(input: Input, outcome: Outcome<"analyze">): void {
    const subject = { input: withSlashes(input.path), name: input.name };
    if ("error" in outcome) {
      const violations = [{ rule: "module-failed" as const, message: failureText(outcome) }];
      modules.set(input, { ...subject, violations, ...outcome });
      progress.failed(input.path, outcome);
    } else {
      modules.set(input, { ...subject, violations: budget?.check(subject, outcome.report) ?? [], ...outcome });
      progress.succeeded(input.path, figures(outcome.report));
    }
  }
  await perform({ kind: "analyze", inputs, flags, deliver, progress });
  return inputs.map((input) => modules.get(input)!);
}

/** So that a log says why the command failed, wherever the reports went. */
function printVerdict(review: Review, quiet = false): void {
  for (const { input, violations } of review.modules.filter(({ report }) => report)) {
    for (const violation of violations) print(`${input}: ${remarkLine(violation)}`);
  }
  if (!quiet) print(totals(review));
}

/** Analyzes every module, holds it to the budget and the baseline, and writes the reports. Returns the exit status. */
export async function analyzeFiles(paths: string[], flags: AnalyzeFlags): Promise<number> {
  optionsOf(flags);
  if (flags.tolerance !== undefined && flags.baseline === undefined)
    throw new UsageError("--tolerance needs --baseline");
  const destinations = destinationsOf(flags.format, flags.output);
  const budget = flags.budget === undefined ? undefined : (await import("./review/budget.js")).readBudget(flags.budget);
  const baseline =
    flags.baseline === undefined
      ? undefined
      : (await import("./review/baseline.js")).readBaseline(flags.baseline, flags.tolerance ?? 0);
  const inputs = [...new Map(findInputs(paths).map((input) => [resolve(input.path), input])).values()];
  const modulePaths = inputs.map(({ path }) => path);
  for (const { path } of destinations) requireOwnPlace(path, modulePaths);

  const modules = await analyzeEach(inputs, budget?.countsFindings ? { ...flags, detail: "full" } : flags, budget);
  const review: Review = { schemaVersion: 1, kind: "analyze", warnings: budget?.doubts(modules) ?? [], modules };
  baseline?.judge(review);

  for (const { format, path } of destinations) {
    const text = await render(review, format);
    await (path === undefined ? writeStandardOutput(text) : writeReport(path, text));
  }
  for (const warning of review.warnings) print(`warning: ${warning}`);
  if (!destinations.some(({ format, path }) => format === "text" && path === undefined))
    printVerdict(review, flags.quiet);
  return modules.some(hasFailed) ? exitStatus.failed : exitStatus.done;
}
