// Measures a peer, one process a module, as a build runs it.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { count, type Counts } from "../support/binary.js";
import { withTempFolder } from "../support/folders.js";
import { assemble } from "../support/shaders.js";
import { pathOf, runWithin } from "../support/tools.js";

const cpuSecondsPerModule = 120;

// Node cannot read a child's CPU time. The shell's `times` prints a line of its own, then one of its children's so far.
// A process start is timed beside each module, because it is most of a small module's cost and drifts with the load.
const timingLoop = `
  n=0
  while IFS= read -r file; do
    "$1" empty -o empty.out
    times
    "$@" "$file" -o $n >/dev/null 2>&1 || rm -f $n
    times
    n=$((n + 1))
  done`;

function sumOfTimes(line: string) {
  const times = [...line.matchAll(/(\d+)m([\d.]+)s/g)];
  return times.reduce((ms, [, minutes, seconds]) => ms + (60 * Number(minutes) + Number(seconds)) * 1000, 0);
}

export interface PeerResult {
  /** Less the peer's process start. */
  cpuMs: number;
  /** Null where the peer failed. */
  output: Counts | null;
}

const emptyModule = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450";

/** spirv-opt's result for each file. */
export function runPeer(files: readonly string[], flags: readonly string[]): PeerResult[] {
  const results = timeEach(["spirv-opt", ...flags], assemble(emptyModule, "spv1.0"), files);
  return results.map(({ cpuMs, output }) => ({ cpuMs, output: output && count(output) }));
}

/** Runs a command on each file. Its time on `empty`, without its flags, is taken off. */
export function timeEach([program, ...flags]: readonly string[], empty: Uint8Array, files: readonly string[]) {
  return withTempFolder((cwd) => {
    writeFileSync(join(cwd, "empty"), empty);
    const command = ["bash", "-ec", timingLoop, "bash", pathOf(program), ...flags];
    const options = { cwd, input: `${files.join("\n")}\n`, env: { ...process.env, LC_ALL: "C" } };
    const lines = runWithin(cpuSecondsPerModule, command, options).toString().split("\n");
    const spentSoFar = [0, ...lines.filter((_, i) => i % 2 === 1).map(sumOfTimes)];
    return files.map((_, index) => {
      const [before, afterEmpty, afterModule] = spentSoFar.slice(2 * index, 2 * index + 3);
      const output = join(cwd, String(index));
      return {
        cpuMs: afterModule - afterEmpty - (afterEmpty - before),
        output: existsSync(output) ? readFileSync(output) : null,
      };
    });
  });
}
