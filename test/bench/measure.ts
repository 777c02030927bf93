import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { withTempFolder } from "../support/folders.js";
import { pathOf, run, runWithin } from "../support/tools.js";

/** User and system time of all this process's threads, the collector's and the compiler's among them. */
function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function meanCpuMs(work: () => void, leastTotalMs: number) {
  const start = cpuMs();
  let rounds = 0;
  do {
    work();
    rounds++;
  } while (cpuMs() - start < leastTotalMs);
  return (cpuMs() - start) / rounds;
}

/** The mean CPU time of the work, once the compiler has had time to settle on it. */
export function warmCpuMs(work: () => void, leastTimedMs = 1000) {
  meanCpuMs(work, 2 * leastTimedMs);
  return meanCpuMs(work, leastTimedMs);
}

/** The CPU time and peak resident memory of a fresh process. */
export function measureProcess(command: readonly string[], cpuSecondsLimit = 600) {
  return withTempFolder((folder) => {
    const usage = join(folder, "usage");
    runWithin(cpuSecondsLimit, [pathOf("time"), "-f", "%U %S %M", "-o", usage, ...command]);
    const [user, system, kibibytes] = readFileSync(usage, "utf8").split(" ").map(Number);
    return { cpuMs: (user + system) * 1000, peakMb: (kibibytes * 1024) / 1e6 };
  });
}

/** What a reader needs to know to repeat a measurement. */
export function conditions() {
  const peer = /v?\d{4}\.\d+/.exec(run("spirv-val", ["--version"]).toString())?.[0];
  return `Node ${process.version}, SPIRV-Tools ${peer}, ${cpus().length} x ${cpus()[0].model}`;
}
