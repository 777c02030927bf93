import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { analysisReportSchema } from "../../src/engine/analysis-report.js";
import { analyze, optimize, ShaderoptError, type Options } from "../../src/engine/index.js";
import { reportSchema } from "../../src/engine/report.js";
import { casePath, compileGlsl, describeWith, loadCase } from "../support/index.js";
import { mutate } from "../verify/mutations.js";

/** `body` begins on line 6. */
function shader(body: string, declarations = "") {
  const source = `#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(binding = 0) buffer Words { uint w[]; }; ${declarations}
    void main() {
      uint id = gl_GlobalInvocationID.x;
      ${body}
    }`;
  return compileGlsl(source, { flags: ["-g"] });
}

const found = (module: Uint8Array, wanted: string, options?: Options) =>
  analyze(module, options).analysis.findings.filter(({ rule }) => rule === wanted);
const bytes = "layout(binding = 1) buffer Bytes { uint8_t b[]; };";

describeWith(["glslang", "spirv-tools"], "findings", () => {
  it.each([
    ["emulated-wide-multiply", "w[id] = uint(uint64_t(w[0]) * uint64_t(w[1]) >> 32);"],
    ["needless-widening", "w[id] = uint(uint64_t(w[0]) + uint64_t(w[1]));"],
    ["redundant-repacking", "uint x = w[0]; w[id] = (x & 0xffffu) | (x >> 16 << 16);"],
    ["redundant-repacking", "w[id] = pack32(unpack8(w[0]).xyzw) + pack32(unpack16(w[1]).xy);"],
  ])("place %s on its line", (rule, body) => {
    const [finding, ...others] = found(shader(body), rule);
    expect(others).toEqual([]);
    expect(finding).toMatchObject({ function: "main", location: { file: "shader.comp", line: 6 }, fixable: true });
    expect(finding.instructionsSaved).toBeGreaterThan(0);
  });

  it("find products of limbs in both formats", () => {
    for (const module of [loadCase("philox-limbs"), readFileSync(casePath("philox-limbs.dxil"))])
      expect(found(module, "emulated-wide-multiply")[0].message).toContain("limbs");
  });

  it("have no warning for sound code", () => {
    const { findings } = analyze(shader("w[id] = uint(int(w[0]) * 3) + (w[1] >> 3);")).analysis;
    expect(findings.filter(({ level }) => level === "warning")).toEqual([]);
  });

  it("tell what is mended from what is missed", () => {
    const module = shader("w[id] = uint(b[4 * id]) + b[4 * id + 1] + b[4 * id + 2] + b[4 * id + 3];", bytes);
    expect(found(module, "fragmented-access")).toMatchObject([
      { fixable: false, hint: expect.stringContaining("bounds=assume") },
    ]);
    const [mended] = found(module, "fragmented-access", { bounds: "assume" });
    expect(mended).toMatchObject({ fixable: true, instruction: expect.stringContaining("OpLoad %uchar") });
    expect(optimize(module).report.missed[0].instruction).toBe(mended.instruction);
  });

  it("name the function that held the code before it was inlined", () => {
    const module = shader(
      "w[id] = high(w[0], w[1]);",
      "uint high(uint a, uint b) { return uint(uint64_t(a) * uint64_t(b) >> 32); }",
    );
    expect(found(module, "emulated-wide-multiply")).toMatchObject([{ function: "high(u1;u1;", location: { line: 3 } }]);
  });

  it("tell of bindings that nothing uses, or only dead code, but not of a second view", () => {
    const declarations = [0, 1, 2].map((i) => `layout(binding = ${i}) buffer B${i} { uint x${i}; };`).join(" ");
    const module = shader("uint unread = x2; w[id] = 1;", declarations);
    expect(
      found(module, "unused-binding")
        .map(({ message, fixable }) => [message, fixable])
        .sort(),
    ).toEqual([
      ["B1 (set 0, binding 1) is never used.", false],
      ["B2 (set 0, binding 2) is used only by code that has no effect.", false],
    ]);
    expect(found(module, "unused-binding", { interface: "trim" })).toMatchObject([
      { fixable: true },
      { fixable: true },
    ]);
  });

  it("are limited for each rule, unless all are asked for", () => {
    const module = shader(
      "w[id] = 1;",
      Array.from({ length: 105 }, (_, i) => `layout(binding = ${i + 1}) uniform sampler s${i};`).join(" "),
    );
    expect(analyze(module).analysis.findingsOmitted).toBe(5);
    expect(found(module, "unused-binding", { detail: "full" })).toHaveLength(105);
  });

  it("say what optimizing would save, and are gone once it has", () => {
    const module = loadCase("repack");
    const { report } = optimize(module, { detail: "full" });
    expect(reportSchema.parse(report)).toEqual(report);
    expect(analyze(module).optimized).toMatchObject(report.output);
    expect(found(module, "optimizable")[0].instructionsSaved).toBe(
      report.input.instructions - report.output.instructions,
    );
    expect(report.analysis!.after.findings).toEqual([]);
    expect(optimize(module).report.analysis).toBeUndefined();
  });

  it("credit each pass with the instructions that it removes", () => {
    const { report } = optimize(shader("uint x = w[0]; w[id] = (x & 0xffffu) | (x >> 16 << 16);"));
    const saved = Object.fromEntries(report.passes.map(({ name, instructionsSaved }) => [name, instructionsSaved]));
    expect(Object.values(saved).reduce((a, b) => a + b)).toBe(report.input.instructions - report.output.instructions);
    expect(saved).toMatchObject({ "promote-variables": 7, "unroll-loops": 0 });
    expect(
      optimize(loadCase("philox-int64")).report.passes.find(({ name }) => name === "unroll-loops")!.instructionsSaved,
    ).toBeLessThan(0);
  });

  it("come to a report or a refusal, whatever the damage", () => {
    let reports = 0;
    for (const module of [loadCase("byte-slabs"), readFileSync(casePath("repack.dxil"))]) {
      for (let seed = 0; seed < 150; seed++) {
        try {
          const { analysis } = analysisReportSchema.parse(analyze(mutate(module, seed)));
          expect(analysis.incomplete ?? "").not.toContain(" failed");
          reports++;
        } catch (error) {
          if (!(error instanceof ShaderoptError)) throw error;
        }
      }
    }
    expect(reports).toBeGreaterThan(20);
  });
});
