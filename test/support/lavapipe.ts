import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withTempFolder } from "./folders.js";
import { lavapipeManifest, runWithin, vulkanRunner } from "./tools.js";

export interface RunOptions {
  /** Bytes laid over the start of the first buffer. */
  input?: NodeJS.ArrayBufferView;
  cpuSeconds?: number;
  /**
   * A byte with which to scribble on the driver's heap, where uninitialized shared memory comes from. The shader is then
   * compiled afresh, because a run from the driver's cache finds the same leftovers each time.
   */
  scribble?: number;
}

/** Runs a compute shader on seeded buffers and returns them all, by set then binding. `vkrun.c` lists the flags. */
export function runOnLavapipe(
  module: Uint8Array,
  flags: readonly string[] = [],
  { input, cpuSeconds = 20, scribble }: RunOptions = {},
) {
  return withTempFolder((cwd) => {
    writeFileSync(join(cwd, "module"), module);
    if (input) writeFileSync(join(cwd, "input"), input);
    const command = [vulkanRunner(), "run", "module", ...flags, ...(input ? ["--input", "input"] : [])];
    return runWithin(cpuSeconds, command, {
      cwd,
      // One thread runs the workgroups in one order, so that even racing shaders mostly repeat themselves.
      env: {
        ...process.env,
        VK_ICD_FILENAMES: lavapipeManifest(),
        LP_NUM_THREADS: "0",
        ...(scribble !== undefined && { MALLOC_PERTURB_: String(scribble), MESA_SHADER_CACHE_DISABLE: "true" }),
      },
      // A driver that deadlocks spends no CPU.
      timeout: 60_000 + 20_000 * cpuSeconds,
      killSignal: "SIGKILL",
    });
  });
}

/** The buffers as they are before the shader runs. */
export function untouchedBuffers(module: Uint8Array, flags: readonly string[] = [], options?: RunOptions) {
  return runOnLavapipe(module, [...flags, "--groups", "0"], options);
}

/** The first word in which the results of two runs differ, or undefined when they agree. */
export function firstDifference(expected: Buffer, actual: Buffer) {
  if (expected.equals(actual)) return undefined;
  if (expected.length !== actual.length) return `${actual.length} bytes of buffers, expected ${expected.length}`;
  const offset = expected.findIndex((byte, i) => byte !== actual[i]) & ~3;
  const word = (buffers: Buffer) => `0x${buffers.readUint32LE(offset).toString(16).padStart(8, "0")}`;
  return `${word(actual)} at byte ${offset}, expected ${word(expected)}`;
}
