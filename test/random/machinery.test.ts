// A hunt that finds nothing counts only if it could have found something.
import { expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { assemble, compileGlsl, describeWith, spirvDis } from "../support/index.js";
import { render } from "./code.js";
import { generateProgram } from "./generator/program.js";
import { Judge, UnusableInput, type Optimizer } from "./judge.js";
import { reduceProgram } from "./reduce.js";

const build = { env: "vulkan1.2", glslangFlags: [], spirvOptFlags: [] };
const sourceOf = (seed: number) => render(generateProgram(seed).tree).source;

it("gives each seed a program of its own, the same every time", () => {
  expect(sourceOf(1)).toBe(sourceOf(1));
  expect(sourceOf(1)).not.toBe(sourceOf(2));
});

describeWith(["spirv-tools", "glslang", "lavapipe"], "the judge of random programs", () => {
  const source = `#version 460
    layout(constant_id = 0) const uint K = 3;
    layout(binding = 0) buffer Words { uint words[]; };
    void main() { words[gl_GlobalInvocationID.x] *= K; }`;
  const specConstants = [{ id: 0, value: "3", decoy: "4" }];
  const faultOf = (optimizer: Optimizer) =>
    new Judge(source, build, specConstants, optimizer).faultOf([{ spec: { 0: 3 } }]);
  const replacing =
    (from: string, to: string): Optimizer =>
    (input, options) => {
      const { module, report } = optimize(input, options);
      return { module: assemble(spirvDis(module).replace(from, to)), report };
    };

  it.each<[string, string | undefined, Optimizer]>([
    ["a right output", undefined, optimize],
    ["a wrong operation", "differs", replacing("OpIMul", "OpIAdd")],
    ["an ignored request", "differs", (input) => optimize(input)],
    ["an operation on the wrong type", "invalid", replacing("OpIMul", "OpFMul")],
    ["a refusal", "throws", (input) => optimize(input.subarray(0, 30))],
  ])("judges %s", (_, kind, optimizer) => {
    expect(faultOf(optimizer)?.kind).toBe(kind);
  });

  it("does not suspect the driver because spirv-opt drops an unused buffer", () => {
    const withUnused = `${source}\nlayout(binding = 1) buffer Unused { uint unused; };`;
    expect(new Judge(withUnused, build, []).peerDiffers()).toBe(false);
  });

  it("does not blame the optimizer for a program that does not compile", () => {
    expect(() => new Judge(`${source} }`, build, [])).toThrow(UnusableInput);
  });
});

describeWith(["glslang"], "the reducer", () => {
  it.each(["while", "switch", " * "])("keeps %j, little else, and a program that compiles", (wanted) => {
    const { tree } = generateProgram(1);
    const lines = (source: string) => source.slice(source.indexOf("tile;")).split("\n").length;
    expect(lines(render(tree).source)).toBeGreaterThan(100);
    const reduced = reduceProgram(tree, (source) => source.includes(wanted));
    expect(reduced).toContain(wanted);
    expect(lines(reduced)).toBeLessThan(20);
    expect(() => compileGlsl(reduced)).not.toThrow();
  });
});
