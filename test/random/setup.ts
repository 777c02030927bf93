// How a program is compiled, and what is asked of the optimizer.
import { passCatalogue, type Options } from "../../src/engine/index.js";
import { DEVICES, PACKINGS } from "../../src/analysis/cost.js";
import type { SpecConstant } from "./generator/program.js";
import { Random, times } from "./random.js";

export interface Build {
  env: string;
  glslangFlags: string[];
  /** These give the input what glslang never writes, such as phis. */
  spirvOptFlags: string[];
}

/** The options of each time that the module goes through the optimizer. */
export type Request = Options[];

const preparations = [
  ["--ssa-rewrite"],
  ["--merge-blocks"],
  ["--ssa-rewrite", "--merge-blocks"],
  ["--merge-return", "--ssa-rewrite"],
  ["--merge-return", "--inline-entry-points-exhaustive", "--eliminate-dead-functions", "--ssa-rewrite"],
  ["--convert-local-access-chains", "--ssa-rewrite", "--eliminate-dead-branches", "--merge-blocks"],
];

export function chooseBuild(seed: number, leastMinor: number): Build {
  const random = new Random(seed, "build");
  return {
    env: `vulkan1.${random.between(leastMinor, 3)}`,
    glslangFlags: random.pick([[], [], [], ["-g"], ["-gVS"]]),
    spirvOptFlags: random.chance(0.35) ? random.pick(preparations) : [],
  };
}

/** The first has the default options, or those with `bounds=assume`. */
export function chooseRequests(seed: number, specConstants: readonly SpecConstant[], count: number): Request[] {
  const random = new Random(seed, "requests");
  const passes = passCatalogue.map(({ name }) => name);
  const sometimes = (probability: number, options: Options) => (random.chance(probability) ? options : {});
  const anyOptions = (): Options => ({
    ...sometimes(0.2, { preset: "size" }),
    ...sometimes(0.5, { bounds: "assume" }),
    ...sometimes(0.4, { target: random.pick(DEVICES) }),
    ...sometimes(0.4, { packing: random.pick(PACKINGS) }),
    ...sometimes(0.2, { int64: "lower" }),
    ...sometimes(0.1, { strip: "debug" }),
    ...sometimes(0.1, { allow: ["Int8", "Int16"] }),
    ...random.pick([{}, { skip: random.subset(passes, 0.15) }, { passes: random.subset(passes, 0.55) }]),
  });
  const spec = () => Object.fromEntries(random.subset(specConstants, 0.8).map(({ id, value }) => [id, value]));
  return times(count, (i) => {
    if (i === 0) return [sometimes(0.5, { bounds: "assume" })];
    const first = { ...anyOptions(), ...sometimes(0.35, { spec: spec() }) };
    return random.chance(0.35) ? [first, random.pick([{}, anyOptions()])] : [first];
  });
}
