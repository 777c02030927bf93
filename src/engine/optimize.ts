import { Study } from "./analyze.js";
import { attempt } from "./attempt.js";
import { detectFormat, formats } from "./formats.js";
import { headingOf, summaryOf } from "./heading.js";
import { resolveOptions, type Options } from "./options.js";
import type { Report } from "./report.js";

export interface Result {
  module: Uint8Array;
  report: Report;
}

/** Optimizes one module. Throws `ShaderoptError`, and nothing else. */
export function optimize(bytes: Uint8Array, options: Options = {}): Result {
  const resolved = resolveOptions(options);
  const format = detectFormat(bytes);
  const source = formats[format](bytes);
  const study = resolved.detail === "full" ? new Study(format, source, resolved) : undefined;
  const { written, account } = study?.outcome ?? attempt(source, resolved);
  const report: Report = Object.assign(
    headingOf(bytes, format, source, resolved),
    { output: summaryOf(written) },
    account,
  );
  if (study !== undefined) report.analysis = study.beforeAndAfter();
  return { module: written.bytes, report };
}
