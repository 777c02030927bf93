// The corpus check for a set of DXIL modules, which DXC judges all at once.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { inspectDxil, type Inspection } from "../support/dxc.js";
import { dxilInterfaceFault, dxilValidityFault, listingFault } from "../support/dxil.js";
import { firstDifference } from "../support/lavapipe.js";
import { bufferContents, runOnLlvm } from "../support/llvm.js";
import { forceThroughWriter } from "../support/rewrite.js";
import { ProgramFailed } from "../support/tools.js";
import {
  faultFrom,
  messageOf,
  optimized,
  type CheckName,
  type Task,
  type Verdict,
  type Verdicts,
} from "./corpus-worker.js";

interface Judged extends Inspection {
  module: Uint8Array;
}

/** Null unless it is a compute shader that the JIT can run, and that writes something. */
function referenceFor({ module, listing }: Judged) {
  try {
    const buffer = listing.includes('!{!"cs", ') ? runOnLlvm(module) : null;
    return buffer?.equals(bufferContents()) ? null : buffer;
  } catch (error) {
    if (error instanceof ProgramFailed) return null;
    throw error;
  }
}

const valid = (input: Judged, output: Judged) => dxilValidityFault(input.module, output.module, output) ?? "passed";

const judges: Record<CheckName, (input: Judged, output: Judged) => Verdict> = {
  "round-trip": (input, output) => listingFault(input.listing, output.listing) ?? valid(input, output),
  valid,
  interface: (input, output) =>
    dxilInterfaceFault([input.module, output.module], [input.listing, output.listing]) ?? "passed",
  run(input, output) {
    // Running the same bytes twice would show nothing.
    const expected = Buffer.compare(input.module, output.module) === 0 ? null : referenceFor(input);
    if (!expected) return "unjudged";
    const where = firstDifference(expected, runOnLlvm(output.module));
    return where ? { what: "leaves other bytes", where } : "passed";
  },
};

/** With a failure in place of each module that could not be made. */
async function judgedOutputs(
  inputs: readonly Buffer<ArrayBuffer>[],
  make: (input: Buffer<ArrayBuffer>) => Uint8Array | Promise<Uint8Array>,
) {
  const outputs: (Uint8Array | string)[] = [];
  for (const input of inputs) outputs.push(await Promise.resolve(input).then(make).catch(messageOf));
  const inspections = inspectDxil(outputs.filter((output) => typeof output !== "string"));
  return outputs.map((module): Judged | string =>
    typeof module === "string" ? module : { module, ...inspections.shift()! },
  );
}

export async function checkDxil(
  files: readonly string[],
  { checks, options, server }: Pick<Task, "checks" | "options" | "server">,
  keepIn: string,
) {
  const modules = files.map((file) => readFileSync(file));
  const inputs = (await judgedOutputs(modules, (module) => module)) as Judged[];
  const rewritten = await judgedOutputs(checks.includes("round-trip") ? modules : [], forceThroughWriter);
  const outputs = await judgedOutputs(modules, (module) => optimized(module, options, server));

  return inputs.map((input, i): Verdicts => {
    const verdictOf = (check: CheckName): Verdict => {
      const output = (check === "round-trip" ? rewritten : outputs)[i];
      if (input.error !== undefined) return "unjudged";
      if (typeof output === "string") return faultFrom(`no output: ${output}`);
      const verdict = judges[check](input, output);
      if (typeof verdict === "string") return verdict;
      mkdirSync(keepIn, { recursive: true });
      writeFileSync(join(keepIn, `${basename(files[i], ".dxil")}.${check}.dxil`), output.module);
      return verdict;
    };
    return Object.fromEntries(checks.map((check) => [check, verdictOf(check)]));
  });
}
