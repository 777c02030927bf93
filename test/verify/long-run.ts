// Generated programs and mutated modules, by the thousand.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { times } from "../random/random.js";
import { screen } from "../random/screen.js";
import { inBatch } from "../support/batch.js";
import { makeTempFolder } from "../support/folders.js";
import { requireTools } from "../support/install.js";
import * as library from "./built.js";
import { isClean, mutate, optionsFor, outcomeOf } from "./mutations.js";
import { soundModules } from "./sound-modules.js";

const BATCH = 1000;
/** Larger modules cost more, and have no more ways to be wrong. */
const MAX_CORPUS_BYTES = 4000;

const flags = new Command("check:long")
  .option("--from <seed>", "the first seed", Number, 1)
  .option("--programs <n>", "how many programs to generate", Number, 20_000)
  .option("--mutations <n>", "how many modules to damage", Number, 200_000)
  .option("--corpus <folder>", "also damage the small modules of this folder")
  .parse()
  .opts<{ from: number; programs: number; mutations: number; corpus?: string }>();

await requireTools(["spirv-tools", "glslang"]);

const signatures = new Map<string, number>();
let folder: string | undefined;

/** Keeps the first of each sort. */
function report(file: string, content: string | Uint8Array, message: string) {
  const signature = message.replace(/0x\w+|%\w+|\d+/g, "_").slice(0, 90);
  signatures.set(signature, (signatures.get(signature) ?? 0) + 1);
  if (signatures.get(signature)! > 1) return;
  const path = join((folder ??= makeTempFolder()), file);
  writeFileSync(path, content);
  console.log(`${path}: ${message.slice(0, 400)}`);
}

function inBatches(what: string, count: number, batch: number, outcomesOf: (seeds: number[]) => string[]) {
  const totals: Record<string, number> = {};
  for (let done = 0; done < count; done += batch) {
    const seeds = times(Math.min(batch, count - done), (i) => flags.from + done + i);
    for (const outcome of outcomesOf(seeds)) totals[outcome] = (totals[outcome] ?? 0) + 1;
    console.log(`${done + seeds.length} ${what}: ${JSON.stringify(totals)}`);
  }
}

inBatches("programs", flags.programs, BATCH, (seeds) =>
  screen(seeds, library.optimize, inBatch).map(({ seed, outcome, message, source, request }) => {
    if (outcome === "fails" || outcome === "invalid")
      report(`${seed}.comp`, `// ${JSON.stringify(request)}\n${source}`, message!);
    return outcome;
  }),
);

if (flags.mutations > 0) {
  const files =
    flags.corpus === undefined ? [] : readdirSync(flags.corpus, { recursive: true, encoding: "utf8" }).sort();
  const corpus = files
    .filter((file) => /\.(spv|dxil)$/.test(file))
    .map((file) => readFileSync(join(flags.corpus!, file)));
  const modules = [...Object.values(soundModules()), ...corpus.filter(({ length }) => length <= MAX_CORPUS_BYTES)];
  const [spirv, dxil] = ["spirv", "dxil"].map((format) =>
    modules.filter((each) => library.detectFormat(each) === format),
  );
  inBatches("mutations", flags.mutations, 20 * BATCH, (seeds) =>
    seeds.map((seed) => {
      const pool = seed % 3 === 0 ? dxil : spirv;
      const module = pool[(seed >> 4) % pool.length];
      const bytes = mutate(module, seed);
      const outcome = outcomeOf(library, bytes, optionsFor(seed));
      if (!isClean(outcome)) report(`${seed}.bin`, bytes, outcome);
      return `${library.detectFormat(module)} ${isClean(outcome) ? outcome : "fault"}`;
    }),
  );
}
for (const [signature, count] of signatures) console.log(`${count} times: ${signature}`);
process.exitCode = signatures.size > 0 ? 1 : 0;
