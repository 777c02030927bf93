// What every spelling of a case is held to.
import { expect } from "vitest";
import type { Options } from "../../src/engine/index.js";
import { optimized } from "../spirv/modules.js";
import { count, expectSameBehaviour, expectSameInterface, machineInstructions } from "../support/index.js";

export const GOAL_TOOLS = ["spirv-tools", "glslang", "lavapipe", "radv"] as const;

interface Goals {
  instructions?: number;
  /** Instructions that RADV compiles the output to. */
  machine?: number;
}

export function expectGoals(input: Uint8Array, goals: Goals, options: Options = {}, runFlags: readonly string[] = []) {
  const result = optimized(input, options);
  const { module, text } = result;
  expectSameInterface(input, module);
  expectSameBehaviour(input, module, runFlags);
  if (goals.instructions) expect(count(module).instructions, text).toBeLessThanOrEqual(goals.instructions);
  if (goals.machine) expect(machineInstructions([module])[0], text).toBeLessThanOrEqual(goals.machine);
  return result;
}

/** `source` with the part that `pattern` matches replaced. */
export function respell(source: string, pattern: RegExp, replacement: string) {
  expect(source).toMatch(pattern);
  return source.replace(pattern, replacement);
}
