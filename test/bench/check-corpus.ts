// npm run check:corpus -- FOLDER. See docs/testing.md.
import { readdirSync, rmdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import PQueue from "p-queue";
import { Tinypool } from "tinypool";
import { makeTempFolder } from "../support/folders.js";
import { requireTools } from "../support/install.js";
import type { Fault } from "../support/listing.js";
import { corpusCommand, isDxilSet, listOf, selectedSets, type CorpusFlags } from "./arguments.js";
import { checkDxil } from "./check-dxil.js";
import type { CheckName, Task, Verdicts } from "./corpus-worker.js";
import { printTable } from "./table.js";

const allChecks: CheckName[] = ["round-trip", "valid", "interface", "run"];
const deadlineSeconds = 120;

const command = corpusCommand("check:corpus")
  .description("Optimizes each module and judges the output with outside tools.")
  .option("--checks <names>", `any of ${allChecks.join(", ")}`, listOf(allChecks), allChecks)
  .option("--server <url>", "get outputs from this server instead of the library")
  .option("--examples <n>", "modules to name for each kind of failure", Number, 3)
  .option("--prepare", "only fill the cache with what the checks need to know about the inputs")
  .parse();
const { checks, options, server, prepare, examples } = command.opts<CorpusFlags & Task & { examples: number }>();

interface Outcome {
  set: string;
  name: string;
  verdicts: Verdicts;
}

/** Child processes, so that a module on which the engine hangs or runs out of memory is one failure among others. */
async function checkAll(tasks: { set: string; file: string }[], keepIn: string) {
  const concurrency = availableParallelism();
  const pool = new Tinypool({
    filename: new URL("corpus-worker.ts", import.meta.url).href,
    runtime: "child_process",
    execArgv: ["--import", "tsx"],
    env: process.env as Record<string, string>,
    minThreads: concurrency,
    maxThreads: concurrency,
  });
  let done = 0;

  async function checkOne(set: string, file: string): Promise<Outcome> {
    const name = basename(file);
    const task: Task = { file, checks, options, server, prepare, keepAs: join(keepIn, set, basename(name, ".spv")) };
    const signal = AbortSignal.timeout(deadlineSeconds * 1000);
    const verdicts: Verdicts = await pool.run(task, { signal }).catch((error: Error) => {
      const what = signal.aborted ? `no answer in ${deadlineSeconds} s` : "the worker failed";
      return Object.fromEntries(checks.map((check) => [check, { what, where: error.message }]));
    });
    if (process.stderr.isTTY) process.stderr.write(`${++done} of ${tasks.length}\r`);
    return { set, name, verdicts };
  }

  // The pool has a queue of its own, but a deadline must not run while its module waits there.
  const outcomes = await new PQueue({ concurrency }).addAll(
    tasks.map(
      ({ set, file }) =>
        () =>
          checkOne(set, file),
    ),
  );
  await pool.destroy();
  return outcomes;
}

function tally(outcomes: Outcome[], check: CheckName) {
  const having = (verdict: string) => outcomes.filter(({ verdicts }) => verdicts[check] === verdict).length;
  const judged = outcomes.length - having("unjudged");
  const failed = judged - having("passed");
  return failed > 0 ? `${failed} FAILED of ${judged}` : `${judged} passed`;
}

/** Prints the failures, the commonest kind first, and returns how many kinds there are. */
function printFailures(outcomes: Outcome[]) {
  const groups = new Map<string, { checks: Set<string>; modules: Map<string, Fault> }>();
  for (const { set, name, verdicts } of outcomes) {
    for (const [check, verdict] of Object.entries(verdicts)) {
      if (typeof verdict === "string") continue;
      const group = groups.get(verdict.what) ?? { checks: new Set(), modules: new Map() };
      groups.set(verdict.what, group);
      group.checks.add(check);
      group.modules.set(`${set}/${name}`, verdict);
    }
  }
  for (const [what, { checks, modules }] of [...groups].sort(([, a], [, b]) => b.modules.size - a.modules.size)) {
    console.log(`${modules.size} x [${[...checks].join(", ")}] ${what}`);
    for (const [name, { where }] of [...modules].slice(0, examples)) {
      console.log(`    ${name}\n        ${where.slice(0, 600).replace(/\n\s*/g, "\n        ")}`);
    }
    console.log();
  }
  return groups.size;
}

const sets = selectedSets(command);
const spirvSets = sets.filter((set) => !isDxilSet(set));
const dxilSets = prepare ? [] : sets.filter(isDxilSet);
await requireTools(checks.includes("run") ? ["spirv-tools", "lavapipe"] : ["spirv-tools"]);
if (dxilSets.length > 0) await requireTools(["dxc", "llvm"]);
const keepIn = makeTempFolder();
const outcomes = await checkAll(
  spirvSets.flatMap(({ name, files }) => files.map((file) => ({ set: name, file }))),
  keepIn,
);
for (const { name: set, files } of dxilSets) {
  const all = await checkDxil(files, { checks, options, server }, join(keepIn, set));
  outcomes.push(...all.map((verdicts, i) => ({ set, name: basename(files[i]), verdicts })));
}

if (printFailures(outcomes) > 0) process.exitCode = 1;
if (!prepare) {
  const row = (set: string, own: Outcome[]) => ({
    set,
    modules: own.length,
    ...Object.fromEntries(checks.map((check) => [check, tally(own, check)])),
  });
  printTable([
    ...sets.map(({ name }) =>
      row(
        name,
        outcomes.filter(({ set }) => set === name),
      ),
    ),
    row("all", outcomes),
  ]);
}
if (readdirSync(keepIn).length > 0) console.log(`Outputs that failed are in ${keepIn}`);
else rmdirSync(keepIn);
