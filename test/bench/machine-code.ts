// Compares the AMD machine code that inputs, the peer's outputs and ours compile to.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { optimize } from "shaderopt";
import { machineInstructions } from "../support/radv.js";
import { ProgramFailed, radvManifest, run } from "../support/tools.js";
import type { CorpusSet, Query } from "./arguments.js";
import { recall, remembered } from "./cache.js";
import { conditions } from "./measure.js";
import { formatChange, printTable } from "./table.js";

const BATCH = 32;

/** By module; null for one that the driver does not compile, or that is null itself. */
async function sizesOf(modules: (Uint8Array | null)[]) {
  const keyOf = (module: Uint8Array) => ["machine code", readFileSync(radvManifest()), module];
  const known = await Promise.all(modules.map((module) => module && recall<number | null>(keyOf(module))));
  const missing = modules.filter((_, i) => known[i] === undefined) as Uint8Array[];
  const sizes = missing.length > 0 ? machineInstructions(missing) : [];
  await Promise.all(missing.map((module, i) => remembered(keyOf(module), () => sizes[i])));
  return known.map((size) => (size === undefined ? sizes.shift()! : size));
}

function peerOutput(file: string) {
  try {
    return run("spirv-opt", ["-O", file, "-o", "-"]);
  } catch (error) {
    if (error instanceof ProgramFailed) return null;
    throw error;
  }
}

async function measure(files: string[], options: Query) {
  const modules = files.map((file) => readFileSync(file));
  const input = await sizesOf(modules);
  const ours = await sizesOf(modules.map((module, i) => (input[i] ? optimize(module, options).module : null)));
  const peer = await remembered(["peer's machine code", conditions(), readFileSync(radvManifest()), ...modules], () =>
    sizesOf(files.map((file, i) => (input[i] ? peerOutput(file) : null))),
  );
  return files.flatMap((file, i) => {
    if (input[i] && !ours[i]) console.error(`${file}: the driver compiles the input, but not our output`);
    return input[i] && peer[i] && ours[i]
      ? [{ name: basename(file), input: input[i], peer: peer[i], ours: ours[i] }]
      : [];
  });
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
    for (let at = 0; at < files.length; at += BATCH)
      modules.push(...(await measure(files.slice(at, at + BATCH), options)));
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
