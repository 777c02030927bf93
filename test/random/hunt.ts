// Runs a range of seeds, and reduces the first failure of each sort.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { positiveInteger } from "../bench/arguments.js";
import { makeTempFolder } from "../support/folders.js";
import { requireTools } from "../support/install.js";
import { Judge, UnusableInput } from "./judge.js";
import { describeFailure, reduce, signatureOf, trial, type Failure } from "./trial.js";

const flags = new Command("check:random")
  .option("--from <seed>", "the first seed", positiveInteger, 1)
  .option("--count <n>", "how many seeds", positiveInteger, 1000)
  .option("--seconds <n>", "start no program after this long", positiveInteger)
  .option("--requests <n>", "sets of options for each program", positiveInteger, 3)
  .option("--no-run", "only validate, which is several times faster")
  .option("--reduce <seconds>", "the time for each reduction", positiveInteger, 120)
  .option("--no-reduce", "leave failing programs whole")
  .parse()
  .opts<{ from: number; count: number; seconds?: number; requests: number; run: boolean; reduce: number | false }>();

await requireTools(["spirv-tools", "glslang", "lavapipe"]);

const deadline = Date.now() + 1000 * (flags.seconds ?? Infinity);
const totals = { clean: 0, failed: 0, unusable: 0 };
const signatures = new Set<string>();
let folder: string | undefined;

function report(found: Failure) {
  console.log(`Seed ${found.seed} ${found.kind}: ${found.message.split("\n")[0]}`);
  // Wrong results all look alike, whatever their cause.
  if (found.kind !== "differs" && signatures.has(signatureOf(found))) return;
  signatures.add(signatureOf(found));

  const failure = flags.reduce ? reduce(found, flags.reduce) : found;
  if (flags.reduce) console.log(describeFailure(failure));
  if (failure.kind === "differs" && new Judge(failure.source, failure.build, []).peerDiffers()) {
    console.log("  The output of spirv-opt -O differs too: suspect the driver.");
  }
  const file = join((folder ??= makeTempFolder()), `${failure.seed}.comp`);
  writeFileSync(file, describeFailure(failure));
  console.log(`  Kept as ${file}`);
}

let seed = flags.from;
for (; seed < flags.from + flags.count && Date.now() < deadline; seed++) {
  try {
    const failure = trial(seed, flags);
    if (failure) report(failure);
    totals[failure ? "failed" : "clean"]++;
  } catch (error) {
    if (!(error instanceof UnusableInput)) throw error;
    console.log(`Seed ${seed} is unusable: ${error.message.split("\n").slice(0, 2).join(" ")}`);
    totals.unusable++;
  }
}
console.log(
  `Seeds ${flags.from} to ${seed - 1}: ${totals.clean} clean, ${totals.failed} failed, ${totals.unusable} unusable`,
);
process.exitCode = totals.failed > 0 || totals.clean === 0 ? 1 : 0;
