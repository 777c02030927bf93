import { hash } from "node:crypto";
import type { AnalysisReport, Report } from "../../engine/index.js";
import type { Kind, Outcome } from "../work.js";
import { foreignAnswer } from "./connection.js";

export type AnyReport = Partial<Report & AnalysisReport>;

/** What a server gave for one module. A module that is not the one in its report is never written. */
export function productOf(kind: Kind, report: AnyReport | null, module: Buffer | undefined): Outcome {
  if (!report?.input || !(kind === "optimize" ? report.output : report.analysis)) throw foreignAnswer();
  if (kind === "analyze") return { report: report as AnalysisReport };
  if (module && hash("sha256", module) === report.output!.sha256) return { module, report: report as Report };
  return { error: { code: "result-lost", detail: "The module from the server does not match its report. Run again." } };
}
