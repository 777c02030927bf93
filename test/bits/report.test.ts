import { expect, it } from "vitest";
import type { Options } from "../../src/engine/index.js";
import { compute, optimized } from "../spirv/modules.js";
import { describeWith, loadCase } from "../support/index.js";
import { bufferAccesses } from "./accesses.js";
import { bufferModule, scaled, stores } from "./buffers.js";

const PASSES = ["repack-bits", "coalesce-memory", "shorten-conversions"];
const ASSUME = { bounds: "assume" } as const;

describeWith(["spirv-tools", "glslang"], "the report of bit-level rewrites", () => {
  const mentioning = (name: string) => expect.arrayContaining([expect.stringContaining(name)]);

  it.each([
    ["repack", "repack-bits", "cancel", "OpBitwiseOr", "Op"],
    ["repack", "repack-bits", "respell", "OpBitFieldInsert", "OpBitFieldUExtract"],
    ["byte-slabs", "shorten-conversions", "direct-to-float", "OpUConvert", "OpConvertUToF"],
    ["fragmented", "coalesce-memory", "merge-loads", "OpLoad", "OpLoad"],
    ["fragmented-physical", "coalesce-memory", "merge-stores", "OpStore", "OpStore"],
  ])("on %s lists every one, such as %s's %s, with before and after", (name, pass, rule, before, after) => {
    const { report } = optimized(loadCase(name));
    const listed = report.rewrites.filter((rewrite) => PASSES.includes(rewrite.pass));
    const counted = report.passes.filter((each) => PASSES.includes(each.name));
    expect(listed).toHaveLength(counted.reduce((sum, { rewrites }) => sum + rewrites, 0));
    expect(listed.filter((each) => each.before.length === 0 || each.after.length === 0)).toEqual([]);
    expect(listed).toContainEqual(
      expect.objectContaining({ pass, rule, function: "main", before: mentioning(before), after: mentioning(after) }),
    );
  });

  it("shows the four stores that one replaces", () => {
    const { rewrites } = optimized(loadCase("fragmented")).report;
    const { before, after } = rewrites.find(({ rule }) => rule === "merge-stores")!;
    expect([before, after].map((lines) => lines.filter((line) => line.includes("OpStore")).length)).toEqual([4, 1]);
  });
});

describeWith(["spirv-tools", "glslang"], "near misses", () => {
  function expectMissed(input: Uint8Array, options: Options, pass: string, reason: RegExp, hint: RegExp) {
    const { report, text } = optimized(input, options);
    expect(report.missed).toContainEqual(
      expect.objectContaining({
        pass,
        function: "main",
        reason: expect.stringMatching(reason),
        hint: expect.stringMatching(hint),
      }),
    );
    return text;
  }
  const storing = (scale: number, ...lines: string[]) => bufferModule({ body: [scaled(scale), ...lines].join("\n") });
  const OTHER_STORE = "%other = OpAccessChain %p32 %words %u32_0 %b\nOpStore %other %w";
  const BARRIER = "OpControlBarrier %u32_2 %u32_2 %u32_72";

  it.each([
    ["the end of the range", storing(4, stores([0, 1, 2, 3])), {}, /straddle/, /bounds=assume/],
    ["unproved alignment", storing(3, stores([0, 1])), ASSUME, /multiple of only 1/, /alignment/],
    ["a store between", storing(4, stores([0]), OTHER_STORE, stores([1])), ASSUME, /between/, /restrict/],
    ["a barrier between", storing(4, stores([0]), BARRIER, stores([1])), ASSUME, /barrier/, /next to each other/],
  ])("of merging name %s", (_, input, options, reason, hint) => {
    const text = expectMissed(input, options, "coalesce-memory", reason, hint);
    expect(bufferAccesses(text)).toMatch(/^store 8, .*store 8$/);
  });

  it("of merging name an index that may wrap", () => {
    const operands = ["Aligned 4", "Aligned 1", "Aligned 2", "Aligned 1"];
    const input = bufferModule({ body: `${scaled(1)}\n${stores([0, 1, 2, 3], { operands })}`, byAddress: true });
    expectMissed(input, {}, "coalesce-memory", /wrap/, /./);
  });

  it("of merging two bytes name the capability to store a short", () => {
    const declaration = "layout(binding = 2) buffer Bytes { uint8_t bytes[]; };";
    const input = compute("words[i] = uint(bytes[2 * i]) | uint(bytes[2 * i + 1]) << 8;", declaration);
    expectMissed(input, ASSUME, "coalesce-memory", /16/, /./);
  });

  it("of merging are silent once the hint is taken", () => {
    const { report, text } = optimized(storing(4, stores([0, 1, 2, 3])), ASSUME);
    expect([bufferAccesses(text), report.missed]).toEqual(["store 32", []]);
  });

  it("of a direct conversion name the capability, which allow= then adds", () => {
    const input = compute("floats[i] = dot(vec4(uvec4(words[i]) >> uvec4(0, 8, 16, 24) & 255u), vec4(floats[i]));");
    expect(expectMissed(input, { target: "nvidia" }, "repack-bits", /Int8/, /allow=Int8/)).not.toContain("Int8");
    const { text, report } = optimized(input, { target: "nvidia", allow: "Int8" });
    expect(text).toMatch(/OpCapability Int8[^]*OpBitcast %v4uchar/);
    expect(report.missed).toEqual([]);
  });

  it("of packing=vector name the capability that the spelling needs", () => {
    expectMissed(
      compute("words[i] = words[i] >> 16 & 255u;"),
      { packing: "vector" },
      "repack-bits",
      /Int8/,
      /allow=Int8/,
    );
  });
});
