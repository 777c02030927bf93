import type { AnalysisReport } from "../../../engine/index.js";
import { printable } from "../../terminal.js";
import type { Review, Reviewed } from "../review.js";
import { figures, noteLines, remarkLine, totals } from "./wording.js";

function outline({ analysis: { reflection, features, metrics } }: AnalysisReport): string[] {
  const entryPoints = reflection.entryPoints.map(
    ({ name, stage, workgroupSize }) =>
      `${name} (${[stage, ...(workgroupSize ? [workgroupSize.join("x")] : [])].join(", ")})`,
  );
  const lines = [
    `entry points: ${entryPoints.join(", ") || "none"}`,
    `features: ${features.map(({ name }) => name).join(", ")}`,
  ];
  if (!metrics) return lines;
  const { loopDepth, sharedMemoryBytes, peakLiveValues, peakLiveWords } = metrics;
  const live = `live values ${peakLiveValues} (${peakLiveWords} words)`;
  const resources = `bindings ${reflection.bindings.length}, shared memory ${sharedMemoryBytes} bytes`;
  return [...lines, `${resources}, ${live}, loop depth ${loopDepth}`];
}

function linesOf(module: Reviewed): string[] {
  const { input, report, violations } = module;
  const details = [...(report ? outline(report) : []), ...violations.map(remarkLine), ...noteLines(module)];
  return [report ? `${input}: ${figures(report)}` : `${input}:`, ...details.map((line) => `  ${line}`), ""];
}

export function render(review: Review): string {
  const gone = (review.gone ?? []).map((input) => `${input}: gone since the baseline`);
  return `${[...review.modules.flatMap(linesOf), ...gone, totals(review)].map(printable).join("\n")}\n`;
}
