import { expect, it } from "vitest";
import type { Options } from "../../src/engine/index.js";
import { times } from "../random/random.js";
import { describeWith } from "../support/index.js";
import { expectSameBytes, trials, type Shader } from "./harness.js";
import { flagsFor, generateHlsl } from "./programs.js";

const OPTIONS: Options[] = [
  {},
  { packing: "bitfield" },
  { bounds: "assume" },
  { packing: "shift" },
  { skip: "simplify-composites" },
];

/** DXC's own passes leave ours little to do, so every other shader goes without them. */
function shaderFor(seed: number): Shader {
  const minor = [0, 2, 6][seed % 3];
  const flags = `${flagsFor(minor)} ${seed % 2 ? "-O3" : "-Od"}`;
  return { source: generateHlsl(seed, 12, minor), flags, options: OPTIONS[seed % OPTIONS.length] };
}

describeWith(["dxc", "llvm"], "random HLSL", () => {
  const seeds = times(12, (seed) => seed);
  const trial = trials(Object.fromEntries(seeds.map((seed) => [seed, shaderFor(seed)])));

  it.each(seeds)("stays valid and leaves the same bytes: seed %i", (seed) => {
    expect(trial(String(seed)).report.rewrites).not.toEqual([]);
    expectSameBytes(trial(String(seed)), seed);
  });
});
