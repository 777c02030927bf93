// Verifies every module of a corpus, and measures what that costs.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { markdownTable } from "markdown-table";
import type { Options } from "../../src/engine/index.js";
import { optimize } from "./built.js";

const command = new Command("check:verify")
  .argument("<folder>", "a folder with one subfolder of modules for each set")
  .option("--sets <names>", "only these subfolders", (text) => text.split(","))
  .option("--every <n>", "only every Nth module of each set", Number, 1)
  .option("--options <query>", "the optimizer's options, as in a URL", "")
  .parse();
const [folder] = command.args;
const flags = command.opts<{ sets?: string[]; every: number; options: string }>();
const options: Options = { ...Object.fromEntries(new URLSearchParams(flags.options)), onError: "original" };

function timed<T>(work: () => T) {
  const start = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(start);
  return { result, time: user + system };
}

function measure(set: string, file: string) {
  const bytes = readFileSync(join(folder, set, file));
  try {
    const verified = timed(() => optimize(bytes, { ...options, verify: true }).report);
    // Second, so that it is the warmer of the two.
    const plain = timed(() => optimize(bytes, options));
    const { unchanged, verification } = verified.result;
    const failed = unchanged?.includes("step failed") ? unchanged : undefined;
    return { set, file, failed, ...verification!, cost: verified.time / plain.time };
  } catch (error) {
    console.log(`${set}/${file} is refused: ${(error as Error).message}`);
    return [];
  }
}

const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const sets = flags.sets ?? readdirSync(folder);
const results = sets.flatMap((set) =>
  readdirSync(join(folder, set))
    .filter((file) => /\.(spv|dxil)$/.test(file))
    .filter((_, i) => i % flags.every === 0)
    .flatMap((file) => measure(set, file)),
);

const reasons = new Map<string, string[]>();
for (const { set, file, verdict, reason, pass, failed } of results) {
  if (verdict === "differs" || failed) console.log(`${set}/${file}: ${failed ?? `${pass}: ${reason}`}`);
  const kind = verdict === "inconclusive" ? reason!.replace(/^no run .* because /, "") : undefined;
  if (kind) reasons.set(kind, [...(reasons.get(kind) ?? []), `${set}/${file}`]);
}
for (const [reason, files] of reasons) console.log(`${files.length} inconclusive, such as ${files[0]}: ${reason}`);

function row(name: string, some: typeof results) {
  const counts = ["agrees", "inconclusive", "differs"].map(
    (wanted) => some.filter(({ verdict }) => verdict === wanted).length,
  );
  const coverage = some.reduce((sum, each) => sum + each.coverage, 0) / some.length;
  const cost = median(some.map((each) => each.cost));
  return [name, some.length, ...counts, `${(100 * coverage).toFixed(1)}%`, cost?.toFixed(1)].map(String);
}
console.log(
  markdownTable([
    ["Set", "Modules", "Agrees", "Inconclusive", "Differs", "Mean coverage", "Median cost"],
    ...sets.map((name) =>
      row(
        name,
        results.filter(({ set }) => set === name),
      ),
    ),
    row("all", results),
  ]),
);
process.exitCode =
  results.length === 0 || results.some(({ verdict, failed }) => verdict === "differs" || failed) ? 1 : 0;
