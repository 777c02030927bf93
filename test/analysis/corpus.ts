// Analyzes every module of a corpus, and holds each analysis against its schema and against outside tools.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { analysisReportSchema } from "../../src/engine/analysis-report.js";
import type * as Library from "../../src/engine/index.js";
import { corpusCommand, isDxilSet, selectedSets, type CorpusFlags } from "../bench/arguments.js";
import { printTable } from "../bench/table.js";
import { inspectDxil } from "../support/dxc.js";
import { ProgramFailed } from "../support/tools.js";
import { mutate } from "../verify/mutations.js";
import { dxcFacts } from "./dxc-listing.js";
import { disagreements, type Facts } from "./facts.js";
import { needlessFault } from "./needless.js";
import { spirvCrossFacts } from "./spirv-cross.js";

const { analyze, ShaderoptError } = (await import(
  new URL("../../dist/engine/index.js", import.meta.url).href
)) as typeof Library;

const command = corpusCommand("check:analysis")
  .option("--mutations <n>", "also analyze this many damaged copies of each module", Number, 0)
  .parse();
const { options, mutations } = command.opts<CorpusFlags & { mutations: number }>();
const findings = new Map<string, number>();
let faults = 0;

function complain(file: string, fault: string) {
  faults++;
  console.log(`${file}: ${fault}`);
}

/** Undefined if the module is refused. */
function analyzed(file: string, bytes: Uint8Array) {
  try {
    const { analysis } = analysisReportSchema.parse(analyze(bytes, options));
    if (analysis.incomplete?.includes(" failed")) complain(file, analysis.incomplete);
    return analysis;
  } catch (error) {
    if (!(error instanceof ShaderoptError)) complain(file, String(error));
    return undefined;
  }
}

function spirvFacts(module: Uint8Array, { reflection }: Library.Analysis): Facts | undefined {
  try {
    return spirvCrossFacts(module, reflection);
  } catch (error) {
    if (error instanceof ProgramFailed || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

const rows = selectedSets(command).map((set) => {
  const row = {
    Set: set.name,
    Modules: 0,
    Refused: 0,
    Incomplete: 0,
    "Peer fails": 0,
    Agree: 0,
    Differ: 0,
    Facts: 0,
    "Unused features": 0,
    Mutations: 0,
  };
  const modules = set.files.map((file) => readFileSync(file));
  const listings = isDxilSet(set) ? inspectDxil(modules) : undefined;
  modules.forEach((module, i) => {
    const file = `${set.name}/${basename(set.files[i])}`;
    row.Modules++;
    for (let seed = 0; seed < mutations; seed++, row.Mutations++)
      analyzed(`${file}, mutation ${i * mutations + seed}`, mutate(module, i * mutations + seed));
    const analysis = analyzed(file, module);
    if (analysis === undefined) return void row.Refused++;
    if (analysis.incomplete !== undefined) row.Incomplete++;
    for (const { rule } of analysis.findings) findings.set(rule, (findings.get(rule) ?? 0) + 1);
    row["Unused features"] += analysis.features.filter(({ used }) => used === false).length;
    const fault = listings ? undefined : needlessFault(module, analysis);
    if (fault !== undefined) complain(file, fault);

    const facts = listings ? dxcFacts(listings[i].listing, analysis) : spirvFacts(module, analysis);
    if (facts === undefined) return void row["Peer fails"]++;
    const differences = disagreements(facts);
    row[differences.length === 0 ? "Agree" : "Differ"]++;
    row.Facts += new Set(facts.theirs).size;
    for (const line of differences) console.log(`${file}: ${line}`);
  });
  return row;
});
printTable(rows);
if (findings.size > 0) printTable(Array.from(findings, ([Rule, Findings]) => ({ Rule, Findings })));
// The peers have quirks of their own, which docs/analysis.md lists, so a difference is only shown.
process.exitCode = faults > 0 ? 1 : 0;
