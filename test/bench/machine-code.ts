// Compares the AMD machine code that inputs, the peer's outputs and ours compile to.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { optimize } from "shaderopt";
import { machineInstructions } from "../support/radv.js";
import { ProgramFailed, radvManifest, run } from "../support/tools.js";
import type { CorpusSet, Query } from "./arguments.js";
import { remembered } from "./cache.js";
import { conditions } from "./measure.js";
import { formatChange, printTable } from "./table.js";

/** Null where the driver or the peer refuses the module. */
function sizeOf(key: (string | Uint8Array)[], module: () => Uint8Array) {
  return remembered(["machine code", readFileSync(radvManifest()), ...key], () => {
    try {
      return machineInstructions(module());
    } catch (error) {
      if (error instanceof ProgramFailed) return null;
      throw error;
    }
  });
}

async function measure(file: string, options: Query) {
  const module = readFileSync(file);
  const input = await sizeOf([module], () => module);
  if (input === null) return [];
  const peer = await sizeOf(["spirv-opt -O", conditions(), module], () => run("spirv-opt", ["-O", file, "-o", "-"]));
  const output = optimize(module, options).module;
  const ours = await sizeOf([output], () => output);
  if (ours === null) {
    console.error(`${file}: the driver compiles the input, but not our output`);
    process.exitCode = 1;
  }
  return peer === null || ours === null ? [] : [{ name: basename(file), input, peer, ours }];
}

const GROWN_TO_LIST = 8;

export async function compareMachineCode(sets: CorpusSet[], options: Query) {
  console.log(
    `## RDNA 2 instructions from RADV, with ${new URLSearchParams(options).toString() || "default options"}\n`,
  );
  const rows = [];
  const grown = [];
  for (const { name, files } of sets) {
    const modules: Awaited<ReturnType<typeof measure>> = [];
    for (const file of files) modules.push(...(await measure(file, options)));
    if (modules.length === 0) continue;
    const [input, peer, ours] = (["input", "peer", "ours"] as const).map((side) =>
      modules.reduce((n, m) => n + m[side], 0),
    );
    const larger = modules.filter((module) => module.ours > module.input);
    const smaller = modules.filter((module) => module.ours < module.input).length;
    const changes = { "peer to input": formatChange(peer, input), "ours to input": formatChange(ours, input) };
    rows.push({ set: name, compiled: modules.length, input, peer, ours, ...changes, smaller, larger: larger.length });
    grown.push(...larger);
  }
  if (rows.length > 0) printTable(rows);
  grown.sort((a, b) => b.ours - b.input - (a.ours - a.input));
  if (grown.length > 0)
    printTable(grown.slice(0, GROWN_TO_LIST).map(({ name, ...sizes }) => ({ "grew most": name, ...sizes })));
}
