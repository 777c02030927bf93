// The helpers that need vitest. The rest of this folder also serves the benchmarks and the corpus check.
import { describe, expect, it } from "vitest";
import { adviceOnMissing } from "./install.js";
import { interfaceFault, interfaceOf, type Leave } from "./interface.js";
import { firstDifference, runOnLavapipe, untouchedBuffers, type RunOptions } from "./lavapipe.js";
import type { Fault } from "./listing.js";
import { roundTripFault } from "./round-trip.js";
import type { ToolName } from "./tools.js";
import { strictestValidation, validationError } from "./validation.js";

/** A suite that needs outside tools. Without them its body never runs, so the body may compile shaders at once. */
export function describeWith(needed: readonly ToolName[], name: string, body: () => void) {
  const advice = adviceOnMissing(needed);
  if (advice.length === 0) {
    describe(name, body);
    return;
  }
  for (const line of advice) console.warn(`Skipped "${name}", which ${line}`);
  it.skip(name);
}

/** The output is valid under the strictest flags that the input passes. */
export function expectValid(input: Uint8Array, output: Uint8Array) {
  const flags = strictestValidation(input);
  if (!flags) expect.fail(`The input itself is invalid: ${validationError(input, [])}`);
  const error = validationError(output, flags);
  if (error) expect.fail(`spirv-val ${flags.join(" ")}: ${error}`);
}

/** Both modules leave the same bytes on lavapipe, and that is not because they write nothing. */
export function expectSameBehaviour(
  input: Uint8Array,
  output: Uint8Array,
  flags: readonly string[] = [],
  options?: RunOptions,
) {
  const expected = runOnLavapipe(input, flags, options);
  if (expected.equals(untouchedBuffers(input, flags, options))) expect.fail("The input changes no buffer");
  const difference = firstDifference(expected, runOnLavapipe(output, flags, options));
  if (difference) expect.fail(`The output leaves ${difference}`);
}

function expectNoFault(fault: Fault | undefined) {
  if (fault) expect.fail(`The output ${fault.what}: ${fault.where}`);
}

/** The output keeps what a host relies on, and needs no new capability, extension or version. */
export function expectSameInterface(input: Uint8Array, output: Uint8Array, leave?: Leave) {
  expectNoFault(interfaceFault(interfaceOf(input, leave), interfaceOf(output, leave), leave));
}

/** The two differ at most in ids and in the order of declarations. */
export function expectSameModule(input: Uint8Array, output: Uint8Array) {
  expectNoFault(roundTripFault(input, output));
}
