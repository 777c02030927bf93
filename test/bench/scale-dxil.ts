// npm run bench:scale:dxil. See docs/dxil.md.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { requireTools } from "../support/install.js";
import { optimizerOptions, userPath, type Query } from "./arguments.js";
import { dxilColumns, llvmPeer, measureDxil } from "./dxil.js";
import { compiledProgram } from "./generated.js";
import { conditions } from "./measure.js";
import { printTable } from "./table.js";

/** These give about 100 KB and 1 MB. */
const statements = [780, 7800];
const limits = { ratio: 15, ofPeer: 0.5 };

/** One second would hold too few runs to spread a full collection over. */
const leastTimedMs = 5000;

const flags = new Command("bench:scale:dxil")
  .description("Measures time on DXC's output of about 100 KB and 1 MB, beside LLVM's opt.")
  .option("--keep <folder>", "write the shaders here, laid out as a corpus", userPath)
  .addOption(optimizerOptions)
  .parse()
  .opts<{ keep?: string; options: Query }>();

async function compiled(count: number) {
  const module = await compiledProgram(1, count);
  if (flags.keep) {
    mkdirSync(join(flags.keep, "dxil"), { recursive: true });
    writeFileSync(join(flags.keep, "dxil", `${count}.dxil`), module);
  }
  return module;
}

await requireTools(["spirv-tools", "dxc", "llvm"]);
console.log(`${conditions()}\nThe peer is ${llvmPeer.join(" ")}\n`);
const modules = await Promise.all(statements.map(compiled));
// The larger goes first: a few runs of the smaller would leave the engine still being compiled.
const results = modules
  .toReversed()
  .map((module) => measureDxil([module], flags.options, leastTimedMs))
  .toReversed();
printTable(results.map((result, i) => ({ statements: statements[i], ...dxilColumns(result) })));

const ratio = results[1].ourMs / results[0].ourMs;
const within = ratio <= limits.ratio && results.every(({ ourMs, peerMs }) => ourMs <= limits.ofPeer * peerMs);
const verdict = within ? "met" : "EXCEEDED";
console.log(
  `The larger takes ${ratio.toFixed(1)} times as long. Limits of ${limits.ratio} times, and ${limits.ofPeer} of the peer: ${verdict}`,
);
if (!within) process.exitCode = 1;
