// A summary for a job's page or a comment. Those have size limits, so long tables are cut.
import { markdownTable } from "markdown-table";
import { findingRules } from "../../../engine/index.js";
import { escapeCharacter, printable } from "../../terminal.js";
import { cost, instructions } from "../measures.js";
import { findingsOf, type Review, type Reviewed } from "../review.js";
import { findingCount, remarkText, totals, withVerdict } from "./wording.js";

const maxRows = 25;
const maxCellLength = 200;

/** Only within a code span is text safe from links, mentions and emoji too. Nothing in it may end the span or the cell. */
function literal(text: string): string {
  const cut = text.length > maxCellLength ? `${text.slice(0, maxCellLength)}...` : text;
  return `\`${printable(cut).replace(/[`|]/g, escapeCharacter) || " "}\``;
}

function section(title: string, heading: string[], rows: (string | number)[][]): string[] {
  if (rows.length === 0) return [];
  const table = markdownTable([heading, ...rows.slice(0, maxRows).map((row) => row.map(String))], {
    alignDelimiters: false,
  });
  return [`### ${title}`, table, ...(rows.length > maxRows ? [`And ${rows.length - maxRows} more.`] : [])];
}

function failureRows({ input, violations }: Reviewed): string[][] {
  return violations.map((violation) => [literal(input), violation.rule, literal(remarkText(violation))]);
}

function findingRows(modules: Reviewed[]): (string | number)[][] {
  return findingRules.flatMap(({ id, summary }) => {
    const affected = modules.filter((module) => findingsOf(module).some(({ rule }) => rule === id));
    return affected.length === 0 ? [] : [[id, summary, affected.length, literal(affected[0].input)]];
  });
}

function largestRows(modules: Reviewed[]): (string | number)[][] {
  const analyzed = modules.flatMap(({ input, report }) => (report ? [{ input, report }] : []));
  return analyzed
    .sort((a, b) => b.report.input.instructions - a.report.input.instructions)
    .map(({ input, report }) => {
      const sizes = [instructions.of(report)!, report.optimized.instructions, report.input.bytes];
      return [literal(input), ...sizes, cost.of(report) ?? "", findingCount(report)];
    });
}

export function render(review: Review): string {
  const { modules, warnings, gone = [] } = review;
  const helped = withVerdict(review, "helped").map(({ input, comparison }) => [input, comparison!.changes.join(", ")]);
  const added = withVerdict(review, "new").map(({ input }) => input);
  const sizeHeading = ["Module", "Instructions", "If optimized", "Bytes", "Estimated cost", "Findings"];
  const blocks = [
    "## Shader analysis",
    `${totals(review)}.`,
    ...section(
      "Warnings",
      ["Warning"],
      warnings.map((warning) => [literal(warning)]),
    ),
    ...section("Failed", ["Module", "Check", "Reason"], modules.flatMap(failureRows)),
    ...section(
      "Helped",
      ["Module", "Change"],
      helped.map((row) => row.map(literal)),
    ),
    ...section(
      "New",
      ["Module"],
      added.map((input) => [literal(input)]),
    ),
    ...section(
      "Gone",
      ["Module"],
      gone.map((input) => [literal(input)]),
    ),
    ...section("Findings", ["Rule", "Meaning", "Modules", "First in"], findingRows(modules)),
    ...section("Largest modules", sizeHeading, largestRows(modules)),
  ];
  return `${blocks.join("\n\n")}\n`;
}
