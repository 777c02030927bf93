// The library's entry point.
import { detectFormat, formats } from "./formats.js";

export { ShaderoptError, type ErrorCode, type ErrorPlace } from "../ir/errors.js";
export { MAX_MODULE_BYTES as maxModuleBytes } from "../ir/limits.js";
export { passCatalogue } from "../passes/registry.js";
export type { Analysis, AnalysisReport, Finding } from "./analysis-report.js";
export { analyze } from "./analyze.js";
export { findingRules, type FindingRule, type FindingRuleId } from "./finding-rules.js";
export { detectFormat, type Format } from "./formats.js";
export { optimize, type Result } from "./optimize.js";
export type { Options, ResolvedOptions } from "./options.js";
export type { Report } from "./report.js";
export { engineVersion } from "./version.js";

/** The module as assembly text, one instruction a line. */
export function disassemble(bytes: Uint8Array): string {
  return formats[detectFormat(bytes)](bytes).disassemble();
}
