import { exitStatus } from "./exit.js";
import { type ModuleFlags, optionsOf } from "./flags.js";
import { fileFailure } from "./inputs.js";
import { requireOwnPlace, writeOutput, writeReport } from "./output.js";
import { type Item, planOutputs } from "./plan.js";
import { startProgress } from "./progress.js";
import { print, printableJson } from "./terminal.js";
import { type Digest, type Failed, type Outcome, perform } from "./work.js";

export interface OptimizeFlags extends ModuleFlags {
  output: string;
  report?: string;
}

type Entry = { output: string; report: Digest } | Failed;

async function save({ output }: Item, outcome: Outcome<"optimize">): Promise<Entry> {
  if ("error" in outcome) return outcome;
  return writeOutput(output, outcome.module).then(() => ({ output, report: outcome.report }), fileFailure);
}

function summarize({ input, output, unchanged }: Digest): string {
  if (unchanged) return `unchanged: ${unchanged}`;
  return `${input.instructions} -> ${output.instructions} instructions, ${input.bytes} -> ${output.bytes} bytes`;
}

/** Optimizes every module, carrying on past those that fail. Returns the exit status. */
export async function optimizeFiles(paths: string[], flags: OptimizeFlags): Promise<number> {
  optionsOf(flags);
  const { items, single } = planOutputs(paths, flags.output);
  const modulePaths = items.flatMap(({ path, output }) => [path, output]);
  requireOwnPlace(flags.report, modulePaths);
  const progress = await startProgress(items.length, flags.quiet);
  const entries = new Map<Item, Entry>();
  let failures = 0;

  async function deliver(item: Item, outcome: Outcome<"optimize">): Promise<void> {
    const entry = await save(item, outcome);
    if (flags.report !== undefined) entries.set(item, entry);
    if ("report" in entry) return progress.succeeded(item.path, summarize(entry.report));
    failures++;
    progress.failed(item.path, entry);
  }
  await perform({ kind: "optimize", inputs: items, flags, brief: flags.report === undefined, deliver, progress });

  if (!single && !flags.quiet) print(`${items.length - failures} optimized, ${failures} failed`);
  if (flags.report !== undefined) {
    const first = entries.get(items[0])!;
    const alone = "report" in first ? first.report : { schemaVersion: 1, ...first };
    const modules = items.map((item) => ({ input: item.path, ...entries.get(item) }));
    await writeReport(flags.report, printableJson(single ? alone : { schemaVersion: 1, modules }));
  }
  return failures === 0 ? exitStatus.done : exitStatus.failed;
}
