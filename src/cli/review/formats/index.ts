// The formats of `analyze`, and where each is written.
import { extname, resolve } from "node:path";
import { unknownName } from "../../../engine/options.js";
import { UsageError } from "../../exit.js";
import { printableJson } from "../../terminal.js";
import type { Review } from "../review.js";

interface Format {
  extension: string;
  load(): Promise<{ render(review: Review): string }>;
}

const formats = {
  text: { extension: ".txt", load: () => import("./text.js") },
  json: { extension: ".json", load: async () => ({ render: printableJson }) },
  sarif: { extension: ".sarif", load: () => import("./sarif.js") },
  junit: { extension: ".xml", load: () => import("./junit.js") },
  markdown: { extension: ".md", load: () => import("./markdown.js") },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof formats;
const formatNames = Object.keys(formats) as FormatName[];

export interface Destination {
  format: FormatName;
  /** Standard output, if absent. */
  path?: string;
}

function parseDestination(typed: string, output: string | undefined): Destination {
  const [, name, path = output] = /^([^=]*)(?:=(.*))?$/s.exec(typed)!;
  const format = formatNames.find((each) => each === name.trim().toLowerCase());
  if (!format) throw new UsageError(unknownName("format", name, formatNames));
  if (path === "") throw new UsageError(`The file for ${format} has no name`);
  return { format, path: path === "-" ? undefined : path };
}

/** From `--format NAME[=FILE]` and `-o FILE`. Unless a format is left without a file, the text is written too. */
export function destinationsOf(typed: string[] = [], output?: string): Destination[] {
  const extension = extname(output ?? "").toLowerCase();
  const implied = formatNames.find((name) => formats[name].extension === extension) ?? "text";
  const all = typed.every((each) => each.includes("=") && !each.endsWith("=-")) ? [...typed, implied] : typed;
  const destinations = all.map((each) => parseDestination(each, output));
  if (new Set(destinations.map(({ path }) => path && resolve(path))).size < destinations.length) {
    throw new UsageError("Two formats would be written to one place. Give each its own: --format NAME=FILE");
  }
  return destinations;
}

export async function render(review: Review, format: FormatName): Promise<string> {
  return (await formats[format].load()).render(review);
}
