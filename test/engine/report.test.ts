import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { engineVersion, optimize, passCatalogue, type Options } from "../../src/engine/index.js";
import { reportSchema } from "../../src/engine/report.js";
import { compute } from "../spirv/modules.js";
import { count, describeWith, loadCase } from "../support/index.js";

it("has the version of its package", () => {
  expect(engineVersion).toBe(JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version);
});

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

describeWith(["glslang"], "the report", () => {
  const input = compute(
    `${Array.from({ length: 120 }, (_, n) => `words[${n}] = i * 1 + ${n};`).join("\n")}
     floats[i] = float(uint(uint8_t(i)));`,
    "",
    { flags: ["-gV"] },
  );

  it("fits its schema, as JSON too", () => {
    const { report } = optimize(input);
    expect(reportSchema.parse(JSON.parse(JSON.stringify(report)))).toEqual(report);
  });

  it("measures the input and the output", () => {
    const { module, report } = optimize(input);
    const measure = (bytes: Uint8Array) => ({
      sha256: createHash("sha256").update(bytes).digest("hex"),
      bytes: bytes.length,
      instructions: count(bytes).instructions,
    });
    expect(report).toMatchObject({ input: measure(input), output: measure(module) });
  });

  it("counts every rewrite, and lists 100 with the bit-level ones first", () => {
    const { passes, rewrites, rewritesOmitted } = optimize(input).report;
    const full = optimize(input, { detail: "full" }).report;
    expect(rewrites).toHaveLength(100);
    expect(rewrites).toEqual(full.rewrites.slice(0, 100));
    expect(rewrites[0]).toMatchObject({
      pass: "shorten-conversions",
      function: "main",
      before: [expect.stringContaining("OpUConvert"), expect.stringContaining("OpConvertUToF")],
      after: [expect.stringContaining("OpConvertUToF %float")],
    });
    expect([full.rewrites.length, full.rewritesOmitted]).toEqual([100 + rewritesOmitted, 0]);
    expect(sum(passes.map((pass) => pass.rewrites))).toBe(full.rewrites.length);
    expect(sum(passes.flatMap((pass) => Object.values(pass.rules)))).toBe(full.rewrites.length);
  });

  it("names the passes that ran", () => {
    const ran = (options: Options) =>
      optimize(input, options)
        .report.passes.map(({ name }) => name)
        .sort();
    const all = passCatalogue.map(({ name }) => name).sort();
    expect(ran({})).toEqual(all);
    expect(ran({ skip: "inline" })).toEqual(all.filter((name) => name !== "inline"));
    expect(ran({ passes: "inline,dead-code", skip: "inline" })).toEqual(["dead-code"]);
    expect(ran({ preset: "none" })).toEqual([]);
  });

  it("is the same each time, as the module is, whatever ran between and whatever the detail", () => {
    const first = optimize(input);
    optimize(loadCase("philox-limbs"));
    const second = optimize(input);
    for (const { report } of [first, second]) for (const pass of report.passes) pass.ms = 0;
    expect(second).toEqual(first);
    expect(optimize(input, { detail: "full" }).module).toEqual(first.module);
  });
});
