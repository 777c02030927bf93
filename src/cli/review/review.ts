// What `analyze` concludes. The JSON format is this as it stands, and the others are views of it.
import type { AnalysisReport, Finding } from "../../engine/index.js";
import type { Failed } from "../work.js";

export interface Subject {
  /** The file, as the arguments lead to it. */
  input: string;
  /** Its path under the folder that was named, or else its own name. */
  name: string;
}

/** The reasons, besides findings, for which a module is reported. Each one fails the command. */
export const checks = {
  "module-failed": "The module could not be analyzed",
  "over-budget": "A figure is over its limit in the budget",
  "forbidden-feature": "The module needs a device feature that the budget forbids",
  regression: "The module is worse than in the baseline",
};

export interface Violation extends Pick<Finding, "function" | "location" | "message"> {
  rule: keyof typeof checks;
}

export interface Comparison {
  verdict: "helped" | "hurt" | "same" | "new";
  /** What changed by more than the tolerance, the worse first. */
  changes: string[];
}

export interface Reviewed extends Subject, Partial<Failed> {
  violations: Violation[];
  comparison?: Comparison;
  report?: AnalysisReport;
}

export interface Review {
  schemaVersion: 1;
  kind: "analyze";
  /** Doubts about the budget or the baseline. */
  warnings: string[];
  /** With a baseline: its modules that are no longer there. */
  gone?: string[];
  modules: Reviewed[];
}

export function findingsOf({ report }: Reviewed): Finding[] {
  return report?.analysis.findings ?? [];
}

export function hasFailed({ violations }: Reviewed): boolean {
  return violations.length > 0;
}
