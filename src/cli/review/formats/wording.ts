// Phrases that the formats share.
import type { AnalysisReport, Finding } from "../../../engine/index.js";
import { plural } from "../../terminal.js";
import { cost } from "../measures.js";
import { type Comparison, findingsOf, hasFailed, type Review, type Reviewed, type Violation } from "../review.js";

export function findingCount({ analysis }: AnalysisReport): number {
  return analysis.findings.length + analysis.findingsOmitted;
}

export function figures(report: AnalysisReport): string {
  const { instructions, bytes } = report.input;
  const estimate = cost.of(report) === undefined ? [] : [`estimated cost ${cost.of(report)}`];
  const parts = [plural(instructions, "instruction"), plural(bytes, "byte"), ...estimate];
  return [...parts, plural(findingCount(report), "finding")].join(", ");
}

/** Without the source line. */
export function remarkText(remark: Finding | Violation): string {
  const { count = 1, hint } = remark as Partial<Finding>;
  const where = remark.function === undefined ? "" : `in ${remark.function}: `;
  return `${where}${remark.message}${count > 1 ? ` (${count} times)` : ""}${hint === undefined ? "" : ` ${hint}`}`;
}

/** As a compiler would print it. */
export function remarkLine(remark: Finding | Violation): string {
  const place = remark.location ? `${remark.location.file}:${remark.location.line}: ` : "";
  return `${place}${"level" in remark ? remark.level : "error"}: ${remarkText(remark)} [${remark.rule}]`;
}

/** What there is to say of a module, besides its violations. */
export function noteLines(module: Reviewed): string[] {
  const { findingsOmitted = 0, incomplete } = module.report?.analysis ?? {};
  const { verdict, changes = [] } = module.comparison ?? {};
  return [
    ...(verdict === "helped" ? [`helped: ${changes.join(", ")}`] : verdict === "new" ? ["new since the baseline"] : []),
    ...findingsOf(module).map(remarkLine),
    ...(findingsOmitted > 0 ? [`and ${plural(findingsOmitted, "more finding")}, which --detail full lists`] : []),
    ...(incomplete === undefined ? [] : [`incomplete: ${incomplete}`]),
  ];
}

export function withVerdict({ modules }: Review, verdict: Comparison["verdict"]): Reviewed[] {
  return modules.filter(({ comparison }) => comparison?.verdict === verdict);
}

export function totals(review: Review): string {
  const { modules, gone } = review;
  const findings = modules.reduce((sum, { report }) => sum + (report ? findingCount(report) : 0), 0);
  const all = `${plural(modules.length, "module")}, ${modules.filter(hasFailed).length} failed, ${plural(findings, "finding")}`;
  if (!gone) return all;
  const verdicts = (["helped", "hurt", "new"] as const).map((each) => `${withVerdict(review, each).length} ${each}`);
  return `${all}; against the baseline, ${verdicts.join(", ")}, ${gone.length} gone`;
}
