// DXIL beside LLVM's own optimizer, which is a yardstick for time only: what it writes is no longer DXIL.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { optimize } from "shaderopt";
import { inspectDxil } from "../support/dxc.js";
import { bitcodeOf, countListed } from "../support/dxil.js";
import { withTempFolder } from "../support/folders.js";
import { requireTools } from "../support/install.js";
import type { CorpusSet, Query } from "./arguments.js";
import { warmCpuMs } from "./measure.js";
import { timeEach } from "./peer.js";
import { formatChange, printTable } from "./table.js";

export const llvmPeer = ["opt-14", "-mtriple=x86_64-linux", "-O2"];

const total = (numbers: readonly number[]) => numbers.reduce((sum, number) => sum + number, 0);

/** Times and counts for a set of containers. Times cover only those that the peer can read. */
export function measureDxil(inputs: readonly Uint8Array[], options: Query, leastTimedMs?: number) {
  const peer = withTempFolder((folder) => {
    const files = inputs.map((_, i) => join(folder, `${i}.bc`));
    files.forEach((file, i) => writeFileSync(file, bitcodeOf(inputs[i])));
    return timeEach(llvmPeer, new Uint8Array(), files);
  });
  const compared = inputs.filter((_, i) => peer[i].output);
  const outputs = inputs.map((input) => optimize(input, options).module);
  const [before, after] = [inputs, outputs].map((modules) =>
    total(inspectDxil(modules).map(({ listing }) => countListed(listing))),
  );
  return {
    compared: compared.length,
    peerMs: total(peer.map(({ cpuMs, output }) => (output ? cpuMs : 0))),
    ourMs:
      compared.length > 0 ? warmCpuMs(() => compared.forEach((input) => optimize(input, options)), leastTimedMs) : 0,
    instructions: [before, after],
    bytes: [inputs, outputs].map((modules) => total(modules.map(({ length }) => length))),
  };
}

export function dxilColumns({ peerMs, ourMs, instructions, bytes }: ReturnType<typeof measureDxil>) {
  return {
    "peer CPU ms": peerMs.toFixed(1),
    "our CPU ms": ourMs.toFixed(1),
    "peer / ours": ourMs > 0 ? (peerMs / ourMs).toFixed(2) : "-",
    instructions: instructions[0],
    "instructions after": formatChange(instructions[1], instructions[0]),
    bytes: bytes[0],
    "bytes after": formatChange(bytes[1], bytes[0]),
  };
}

export async function compareDxil(sets: readonly CorpusSet[], options: Query) {
  await requireTools(["dxc", "llvm"]);
  console.log(`## DXIL against ${llvmPeer.join(" ")}\n`);
  const rows = sets.map(({ name, files }) => {
    const measured = measureDxil(
      files.map((file) => readFileSync(file)),
      options,
    );
    return {
      set: name,
      compared: measured.compared,
      "peer failed": files.length - measured.compared,
      ...dxilColumns(measured),
    };
  });
  printTable(rows);
}
