import { markdownTable } from "markdown-table";

/** Prints rows as Markdown, ready for the docs. The first row's keys are the headings. */
export function printTable(rows: readonly Record<string, string | number>[]) {
  const headings = Object.keys(rows[0]);
  const cells = rows.map((row) => headings.map((heading) => row[heading].toLocaleString("en")));
  console.log(`${markdownTable([headings, ...cells], { align: headings.map((_, i) => (i === 0 ? "l" : "r")) })}\n`);
}

const changeFormat = new Intl.NumberFormat("en", {
  style: "percent",
  minimumFractionDigits: 2,
  signDisplay: "exceptZero",
});

export function formatChange(value: number, from: number) {
  return from > 0 ? changeFormat.format(value / from - 1) : "-";
}
