// npm run bench -- FOLDER. See docs/testing.md.
import { readFileSync } from "node:fs";
import { optimize } from "shaderopt";
import { count, type Counts } from "../support/binary.js";
import { requireTools } from "../support/install.js";
import {
  commaList,
  corpusCommand,
  isDxilSet,
  listOf,
  selectedSets,
  type CorpusFlags,
  type CorpusSet,
  type Query,
} from "./arguments.js";
import { remembered } from "./cache.js";
import { compareDxil } from "./dxil.js";
import { compareMachineCode } from "./machine-code.js";
import { conditions, warmCpuMs } from "./measure.js";
import { runPeer } from "./peer.js";
import { formatChange, printTable } from "./table.js";

const modeNames = ["none", "optimize", "machine-code"] as const;

interface Flags extends CorpusFlags {
  modes: (typeof modeNames)[number][];
  together: string[];
  reusePeer?: boolean;
}

const command = corpusCommand("bench")
  .description("Measures CPU time and output size beside spirv-opt, or for DXIL beside LLVM's opt.")
  .option(
    "--modes <names>",
    "none: against no passes; optimize: against -O; machine-code: AMD code size",
    listOf(modeNames),
    ["none", "optimize"],
  )
  .option(
    "--together <sets>",
    "add a row that sums these sets, if all were measured",
    commaList,
    commaList("glsl,hlsl,slang,lumos"),
  )
  .option("--reuse-peer", "take the peer's results from an earlier run on the same modules, where there was one")
  .parse();
const flags = command.opts<Flags>();

interface Mode {
  options: Query;
  peerFlags: string[];
}

/** One set, or several. Counts and times cover only the modules that both sides optimized. */
interface Measurement {
  name: string;
  modules: { input: Counts; peer: Counts; ours: Counts }[];
  peerFailed: number;
  weFailed: number;
  peerMs: number;
  ourMs: number;
}

const sum = <T>(items: readonly T[], valueOf: (item: T) => number) => items.reduce((n, item) => n + valueOf(item), 0);

function ourOutput(file: string, input: Uint8Array, options: Query) {
  try {
    return count(optimize(input, options).module);
  } catch (error) {
    console.error(`${file}: ${(error as Error).message}`);
    process.exitCode = 1;
    return null;
  }
}

/** Optimizes a set once, for its counts and to warm the engine. The function returned does the timing. */
function warmUp({ name, files }: CorpusSet, { options, peerFlags }: Mode) {
  const inputs = files.map((file) => readFileSync(file));
  const ours = inputs.map((input, i) => ourOutput(files[i], input, options));

  return async (): Promise<Measurement> => {
    const key = ["spirv-opt", conditions(), ...peerFlags, ...inputs];
    const peer = await remembered(key, () => runPeer(files, peerFlags), !flags.reusePeer);
    const compared = [...files.keys()].filter((i) => ours[i] && peer[i].output);
    return {
      name,
      modules: compared.map((i) => ({ input: count(inputs[i]), peer: peer[i].output!, ours: ours[i]! })),
      peerFailed: peer.filter(({ output }) => !output).length,
      weFailed: ours.filter((output) => !output).length,
      peerMs: sum(compared, (i) => peer[i].cpuMs),
      ourMs: warmCpuMs(() => compared.forEach((i) => optimize(inputs[i], options))),
    };
  };
}

function combined(parts: Measurement[]): Measurement {
  return {
    name: parts.map(({ name }) => name).join("+"),
    modules: parts.flatMap(({ modules }) => modules),
    peerFailed: sum(parts, (part) => part.peerFailed),
    weFailed: sum(parts, (part) => part.weFailed),
    peerMs: sum(parts, (part) => part.peerMs),
    ourMs: sum(parts, (part) => part.ourMs),
  };
}

function timeRow({ name, modules, peerFailed, weFailed, peerMs, ourMs }: Measurement) {
  return {
    set: name,
    compared: modules.length,
    "peer failed": peerFailed,
    "we failed": weFailed,
    "peer CPU ms": peerMs.toFixed(1),
    "our CPU ms": ourMs.toFixed(1),
    "peer / ours": modules.length > 0 ? (peerMs / ourMs).toFixed(2) : "-",
  };
}

function sizeRow({ name, modules }: Measurement, what: "instructions" | "bytes") {
  const [input, peer, ours] = (["input", "peer", "ours"] as const).map((side) => sum(modules, (m) => m[side][what]));
  return {
    [what]: name,
    input,
    peer,
    ours,
    "ours to peer": formatChange(ours, peer),
    "modules larger": modules.filter((module) => module.ours[what] > module.peer[what]).length,
  };
}

function leftRow({ name, modules }: Measurement) {
  return {
    "left in": name,
    "peer calls": sum(modules, ({ peer }) => peer.calls),
    "our calls": sum(modules, ({ ours }) => ours.calls),
    "peer loops": sum(modules, ({ peer }) => peer.loops),
    "our loops": sum(modules, ({ ours }) => ours.loops),
  };
}

async function compare(sets: CorpusSet[], mode: Mode) {
  const ourOptions = new URLSearchParams(mode.options).toString() || "Default options";
  console.log(`## ${ourOptions} against spirv-opt ${mode.peerFlags.join(" ") || "with no passes"}\n`);

  const rows: Measurement[] = [];
  for (const measure of sets.map((set) => warmUp(set, mode))) rows.push(await measure());
  const together = rows.filter(({ name }) => flags.together.includes(name));
  if (together.length === flags.together.length) rows.push(combined(together));

  printTable(rows.map(timeRow));
  if (mode.peerFlags.length === 0) return;
  printTable(rows.map((row) => sizeRow(row, "instructions")));
  printTable(rows.map((row) => sizeRow(row, "bytes")));
  printTable(rows.map(leftRow));
}

const selected = selectedSets(command);
const sets = selected.filter((set) => !isDxilSet(set));
const dxilSets = flags.modes.includes("optimize") ? selected.filter(isDxilSet) : [];
await requireTools(flags.modes.includes("machine-code") ? ["spirv-tools", "lavapipe", "radv"] : ["spirv-tools"]);
console.log(`${conditions()}${flags.reusePeer ? ". The peer's figures may be from an earlier run" : ""}\n`);
if (sets.length > 0) {
  if (flags.modes.includes("none")) await compare(sets, { options: { preset: "none" }, peerFlags: [] });
  if (flags.modes.includes("optimize")) await compare(sets, { options: flags.options, peerFlags: ["-O"] });
  if (flags.modes.includes("machine-code")) await compareMachineCode(sets, flags.options);
}
if (dxilSets.length > 0) await compareDxil(dxilSets, flags.options);
