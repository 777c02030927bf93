// What every report begins with.
import { hash } from "node:crypto";
import type { Heading } from "./analysis-report.js";
import type { Format, Source } from "./formats.js";
import type { ResolvedOptions } from "./options.js";
import type { Report } from "./report.js";
import { engineVersion } from "./version.js";

export function headingOf(bytes: Uint8Array, format: Format, source: Source, options: ResolvedOptions): Heading {
  const input = { sha256: hash("sha256", bytes), bytes: source.binary.length, instructions: source.instructions };
  return { schemaVersion: 1, engine: engineVersion, format, options, input };
}

export function summaryOf({ bytes, instructions }: { bytes: Uint8Array; instructions: number }): Report["output"] {
  return { sha256: hash("sha256", bytes), bytes: bytes.length, instructions };
}
