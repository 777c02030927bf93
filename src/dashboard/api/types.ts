// The server's own types, under the names that the pages use.
import type { AnalysisReport, Report } from "../../engine/index.js";
import type { JobView } from "../../http/job-view.js";

export type { Analysis, AnalysisReport, Finding, Format, Report } from "../../engine/index.js";
export type { BatchView as Batch, ItemView as Item } from "../../http/batch-view.js";
export type { Problem } from "../../http/problem.js";
export type { OptionFacts, ServerFacts } from "../../http/routes/dashboard.js";
export type { Stats } from "../../http/stats-view.js";

export type Job = JobView;
export type JobState = Job["state"];
export type AnyReport = Report | AnalysisReport;
