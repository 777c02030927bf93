// Optimizes and judges one module of a corpus, in a process of the pool that check-corpus.ts starts.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { interfaceFault, interfaceOf, type Leave } from "../support/interface.js";
import { firstDifference, runOnLavapipe, untouchedBuffers } from "../support/lavapipe.js";
import type { Fault } from "../support/listing.js";
import { roundTripFault } from "../support/round-trip.js";
import { lavapipeManifest, ProgramFailed, run, vulkanRunner } from "../support/tools.js";
import { strictestValidation, validationError } from "../support/validation.js";
import { commaList, type Query } from "./arguments.js";
import { digestOf, remembered } from "./cache.js";

export type CheckName = "round-trip" | "valid" | "interface" | "run";

export interface Task {
  file: string;
  checks: CheckName[];
  options: Query;
  server?: string;
  /** Only learn what the checks need to know about the input. */
  prepare?: boolean;
  /** Where outputs that fail are written, less the extension. */
  keepAs: string;
}

/** "unjudged" when the input gives nothing to go by: it is invalid itself, or does not run repeatably. */
export type Verdict = Fault | "passed" | "unjudged";
export type Verdicts = Partial<Record<CheckName, Verdict>>;

// Remembered results are keyed by the judges that gave them as well.
const sourceOf = (...names: string[]) =>
  digestOf(names.map((name) => readFileSync(join(import.meta.dirname, `../support/${name}.ts`), "utf8")).join());
const spirvTools = digestOf(run("spirv-val", ["--version"]));
const validator = spirvTools + sourceOf("validation");
const comparer = spirvTools + sourceOf("binary", "listing", "round-trip", "interface");

const runFlags = ["--fill", "half", "--groups", "1"];
/** The output gets longer than the input, so that a shader near the limit does not fail by chance. */
const cpuSeconds = { input: 2, output: 10 };
/** A shader that reads uninitialized memory may agree with itself, so it is rerun over other leftovers. */
const scribblesBeforeBlame = [0, 31, 62, 93, 124, 155, 186, 217];
const runner = () => [readFileSync(lavapipeManifest()), vulkanRunner(), ...runFlags];

function flagsFor(input: Uint8Array) {
  return remembered(["flags", validator, input], () => strictestValidation(input));
}

function interfaceFor(input: Uint8Array, leave: Leave = {}) {
  return remembered(["declared", comparer, leave.strip ?? "none", input], () => interfaceOf(input, leave));
}

/** The digest of what the input leaves, if it runs in time, writes something and agrees with itself. */
async function referenceFor(input: Uint8Array) {
  if (!(await flagsFor(input))?.[1].startsWith("vulkan")) return undefined;
  return remembered(["reference", ...runner(), String(cpuSeconds.input), input], () => {
    const limit = { cpuSeconds: cpuSeconds.input };
    try {
      const buffers = runOnLavapipe(input, runFlags, limit);
      if (buffers.equals(untouchedBuffers(input, runFlags, limit))) return undefined;
      return buffers.equals(runOnLavapipe(input, runFlags, limit)) ? digestOf(buffers) : undefined;
    } catch (error) {
      if (error instanceof ProgramFailed) return undefined;
      throw error;
    }
  });
}

/** Numbers and quoted ids are blanked in `what`, so that messages about different modules group together. */
export function faultFrom(message: string): Fault {
  const what = message
    .split("\n", 1)[0]
    .replace(/^error: (line )?\d+: /, "")
    .replace(/'?\d+\[%\w+\]'?|%\w+/g, "%id")
    .replace(/(?<![\w-])(0x[\da-f]+|\d+)\b/g, "N");
  return { what, where: message };
}

const judges: Record<CheckName, (input: Uint8Array, output: Uint8Array, options: Query) => Promise<Verdict>> = {
  "round-trip": (input, output) =>
    remembered(["round-trip", comparer, input, output], () => roundTripFault(input, output) ?? "passed"),

  interface(input, output, options) {
    const leave = { allow: commaList(options.allow ?? ""), strip: options.strip, interface: options.interface };
    return remembered(
      ["interface", comparer, JSON.stringify(leave), input, output],
      async () => interfaceFault(await interfaceFor(input, leave), interfaceOf(output, leave), leave) ?? "passed",
    );
  },

  async valid(input, output) {
    const flags = await flagsFor(input);
    if (!flags) return "unjudged";
    const error = await remembered(["valid", validator, ...flags, output], () => validationError(output, flags));
    return error ? faultFrom(`${error}\n(spirv-val ${flags.join(" ")})`) : "passed";
  },

  async run(input, output) {
    const reference = await referenceFor(input);
    if (!reference) return "unjudged";
    return remembered(["run", ...runner(), scribblesBeforeBlame.join(), reference, output], () => {
      const rerun = (module: Uint8Array, scribble?: number) =>
        runOnLavapipe(module, runFlags, { cpuSeconds: cpuSeconds.output, scribble });
      const actual = rerun(output);
      if (digestOf(actual) === reference) return "passed";
      const alwaysAgrees = (module: Uint8Array) =>
        scribblesBeforeBlame.every((scribble) => digestOf(rerun(module, scribble)) === reference);
      if (!alwaysAgrees(input) || alwaysAgrees(output)) return "unjudged";
      return { what: "leaves other bytes", where: firstDifference(rerun(input), actual)! };
    });
  },
};

export async function optimized(input: Uint8Array<ArrayBuffer>, options: Query, server?: string): Promise<Uint8Array> {
  if (!server) return (await import("shaderopt")).optimize(input, options).module;
  const response = await fetch(new URL(`/v1/optimize?${new URLSearchParams(options)}`, server), {
    method: "POST",
    headers: { accept: "application/octet-stream" },
    body: input,
  });
  if (!response.ok) throw new Error(`HTTP ${response.statusText}: ${await response.text()}`);
  return new Uint8Array(await response.arrayBuffer());
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause ? `${error.message}\n${messageOf(error.cause)}` : error.message;
}

export default async function checkModule({ file, checks, options, server, prepare, keepAs }: Task) {
  const input = readFileSync(file);
  const verdicts: Verdicts = {};
  if (prepare) {
    if (checks.includes("valid")) await flagsFor(input);
    if (checks.includes("interface")) await interfaceFor(input);
    if (checks.includes("run")) await referenceFor(input);
    return verdicts;
  }

  let shared: Promise<Uint8Array> | undefined;
  for (const check of checks) {
    const isRoundTrip = check === "round-trip";
    let output: Uint8Array | undefined;
    try {
      output = await (isRoundTrip
        ? optimized(input, { preset: "none" }, server)
        : (shared ??= optimized(input, options, server)));
      verdicts[check] = await judges[check](input, output, options);
    } catch (error) {
      verdicts[check] = faultFrom(output ? messageOf(error) : `no output: ${messageOf(error)}`);
    }
    if (output && typeof verdicts[check] === "object") {
      mkdirSync(dirname(keepAs), { recursive: true });
      writeFileSync(`${keepAs}${isRoundTrip ? ".round-trip" : ""}.spv`, output);
    }
  }
  return verdicts;
}
