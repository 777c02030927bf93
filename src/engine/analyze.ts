import type { Analysis, AnalysisReport, Finding } from "./analysis-report.js";
import { attempt, type Outcome } from "./attempt.js";
import { Evidence } from "./evidence.js";
import { firstOfEachRule, savings, unusedBindings, unusedFeatures } from "./findings.js";
import { detectFormat, formats, type Format, type Source } from "./formats.js";
import { headingOf, summaryOf } from "./heading.js";
import { resolveOptions, type Options, type ResolvedOptions } from "./options.js";
import { Portrait } from "./portrait.js";

/** Describes one module, and what optimizing it with `options` would do. Throws `ShaderoptError`, and nothing else. */
export function analyze(bytes: Uint8Array, options: Options = {}): AnalysisReport {
  const resolved = resolveOptions(options);
  const format = detectFormat(bytes);
  const source = formats[format](bytes);
  // No module is handed out, so a fault in a pass is only one more thing to report.
  const study = new Study(format, source, { ...resolved, onError: "original" });
  const { written, account } = study.outcome;
  const optimized = {
    ...summaryOf(written),
    rewrites: account.rewrites.length + account.rewritesOmitted,
    featuresRemoved: account.featuresRemoved,
    estimatedCost: study.output.metrics?.estimatedCost,
    verdict: account.verification?.verdict,
    unchanged: account.unchanged,
  };
  return {
    ...headingOf(bytes, format, source, resolved),
    analysis: study.analysis(),
    optimized: withoutUndefined(optimized),
  };
}

/** One optimization of a module, watched. */
export class Study {
  readonly outcome: Outcome;
  readonly input: Portrait;
  readonly output: Portrait;
  private readonly evidence = new Evidence();

  constructor(
    private readonly format: Format,
    private readonly source: Source,
    private readonly options: ResolvedOptions,
    input?: Portrait,
  ) {
    this.outcome = attempt(source, options, this.evidence);
    const { bytes } = this.outcome.written;
    this.input = input ?? new Portrait(format, source.binary, options.target);
    this.output = Buffer.compare(bytes, source.binary) === 0 ? this.input : new Portrait(format, bytes, options.target);
  }

  analysis(): Analysis {
    const { input, output, outcome } = this;
    const features = input.features();
    const all = [
      ...savings(this.source, outcome),
      ...unusedFeatures(features, outcome.account.featuresRemoved),
      ...(output === input || output.code !== null
        ? unusedBindings(input.reflection, output.reflection, this.format)
        : []),
      ...(input.guard("Locating the findings", () => this.findingsInCode()) ?? []),
    ];
    const findings = this.options.detail === "full" ? all : firstOfEachRule(all);
    const { reflection, metrics, gaps } = input;
    const incomplete = gaps.join(" ") || undefined;
    return withoutUndefined({
      reflection,
      features,
      metrics,
      findings,
      findingsOmitted: all.length - findings.length,
      incomplete,
    });
  }

  /** The output's findings are what a second optimization would still do, or miss. */
  beforeAndAfter(): { before: Analysis; after: Analysis } {
    const { format, output } = this;
    const before = this.analysis();
    if (output === this.input) return { before, after: before };
    // The constants that `spec` names are gone from the output.
    const options: ResolvedOptions = { ...this.options, spec: {}, verify: false, onError: "original" };
    return {
      before,
      after: new Study(format, formats[format](this.outcome.written.bytes), options, output).analysis(),
    };
  }

  private findingsInCode(): Finding[] {
    const { code } = this.input;
    const { unchanged, missed } = this.outcome.account;
    if (code === null) return [];
    if (unchanged === undefined) return this.evidence.findings(code, undefined);
    // Debug information may be all that kept the passes from running.
    const evidence = new Evidence();
    const stripped = attempt(
      this.source,
      { ...this.options, strip: "debug", verify: false, onError: "original", detail: "summary" },
      evidence,
    );
    const hint = missed.at(0)?.hint ?? unchanged;
    const within = stripped.account.unchanged === undefined ? savings(this.source, stripped) : [];
    return [...within.map((saving) => ({ ...saving, fixable: false, hint })), ...evidence.findings(code, hint)];
  }
}

/** So that a caller of the library gets what one over HTTP does. */
function withoutUndefined<T>(report: T): T {
  if (typeof report !== "object" || report === null) return report;
  if (Array.isArray(report)) return report.map(withoutUndefined) as T;
  const copy = {} as T;
  for (const key in report) if (report[key] !== undefined) copy[key] = withoutUndefined(report[key]);
  return copy;
}
