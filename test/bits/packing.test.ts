import { expect, it } from "vitest";
import type { Options } from "../../src/engine/index.js";
import { compute, occurrences, optimized } from "../spirv/modules.js";
import { describeWith, expectSameBehaviour, expectSameInterface } from "../support/index.js";

/** The third byte of one word, and the low halves of two, in each spelling. */
const SOURCES = {
  vector: ["uint(unpack8(a).z)", "pack32(u16vec2(a, b))"],
  split: ["uint(uint8_t(a >> 16))", "uint(uint16_t(a)) | b << 16"],
  bitfield: ["bitfieldExtract(a, 16, 8)", "bitfieldInsert(a, b, 16, 16)"],
  shift: ["a >> 16 & 255u", "a & 0xffffu | b << 16"],
};

/** What marks each spelling. Shifts and ors serve two of them. */
const MARKS = {
  vector: "OpBitcast",
  split: "OpUConvert",
  bitfield: "OpBitField\\w+",
  shift: "OpBitwiseAnd",
};

const PACKINGS = ["vector", "split", "bitfield", "shift"] as const;
const NARROW = ["Int8", "Int16"] as const;

function storing([field, halves]: string[]) {
  return compute(`uint a = words[i], b = words[i + 64u]; words[i] = ${field}; words[i + 64u] = ${halves};`);
}

describeWith(["spirv-tools", "glslang", "lavapipe"], "packing", () => {
  const inputs = Object.fromEntries(Object.entries(SOURCES).map(([name, values]) => [name, storing(values)]));

  it.each(PACKINGS.flatMap((to) => PACKINGS.map((from) => [to, from] as const)))("=%s respells %s", (packing, from) => {
    const { text } = optimized(inputs[from], { packing, allow: [...NARROW] });
    expect(occurrences(text, MARKS[packing]), text).toBeGreaterThanOrEqual(2);
    // A vector's lanes must be widened and narrowed too.
    const others = PACKINGS.filter((other) => other !== packing && (packing !== "vector" || other !== "split"));
    expect(occurrences(text, others.map((other) => MARKS[other]).join("|")), text).toBe(0);
  });

  it.each(PACKINGS)("=%s leaves the same bytes", (packing) => {
    const input = inputs[packing === "shift" ? "vector" : "shift"];
    const { module } = optimized(input, { packing, allow: [...NARROW] });
    expectSameInterface(input, module, { allow: NARROW });
    expectSameBehaviour(input, module);
  });

  it.each(["vector", "split"] as const)("=%s adds no capability unasked", (packing) => {
    expect(optimized(inputs.shift, { packing }).text).not.toMatch(/Int8|Int16/);
  });

  it("drops the capabilities that a spelling no longer needs", () => {
    expect(optimized(inputs.vector, { packing: "shift" }).report.featuresRemoved.toSorted()).toEqual(["Int16", "Int8"]);
  });

  it("=bitfield uses no bitfield on 64 or 16 bits, which Vulkan forbids", () => {
    const input = compute(`
      words[i] = uint((packUint2x32(uvec2(words[i], words[i + 1u])) * 3ul >> 20 & 0xfffffful) * 5ul >> 8);
      words[i + 64u] = uint((uint16_t(words[i + 64u]) * 3us >> 4 & 63us) * 5us);`);
    expect(optimized(input, { packing: "bitfield" }).text).not.toMatch(/OpBitField\w+ %u?(long|short)/);
  });
});

describeWith(["spirv-tools", "glslang", "lavapipe"], "packs that convert", () => {
  const packsLeft = (input: Uint8Array, options?: Options) => {
    const { module, text } = optimized(input, options);
    return { module, left: text.match(/\b(Unp|P)ack\w+/g) ?? [] };
  };
  const roundTrip = (pack: string) => compute(`words[i + 64u] = pack${pack}(unpack${pack}(words[i]));`);

  it.each(["Unorm4x8", "Unorm2x16"])("cancel when every %s code survives", (pack) => {
    const input = roundTrip(pack);
    const { module, left } = packsLeft(input);
    expect(left).toEqual([]);
    expectSameBehaviour(input, module);
  });

  it.each(["Snorm4x8", "Snorm2x16", "Half2x16"])("stay when some %s code does not", (pack) => {
    expect(packsLeft(roundTrip(pack)).left).toEqual([`Unpack${pack}`, `Pack${pack}`]);
  });

  it("cancel for halves under math=relaxed, which need not keep a NaN's bits", () => {
    expect(packsLeft(roundTrip("Half2x16"), { math: "relaxed" }).left).toEqual([]);
  });

  it.each(["Unorm4x8", "Unorm2x16", "Snorm4x8", "Snorm2x16", "Half2x16"])("stay when %s rounds a float", (pack) => {
    const input = compute(`floats[i] = unpack${pack}(pack${pack}(vec${pack.at(-1) === "8" ? 4 : 2}(floats[i]))).y;`);
    expect(packsLeft(input).left).toEqual([`Pack${pack}`, `Unpack${pack}`]);
  });

  it("stay between two formats", () => {
    const input = compute("words[i] = packSnorm4x8(unpackUnorm4x8(words[i]));");
    expect(packsLeft(input).left).toEqual(["UnpackUnorm4x8", "PackSnorm4x8"]);
  });

  it("unpack a code from where it lies", () => {
    const input = compute("floats[i] = unpackHalf2x16(words[i] >> 16).x + unpackSnorm4x8(words[i] >> 8).y;");
    const { module, text } = optimized(input);
    expect(text).not.toContain("OpShift");
    expectSameBehaviour(input, module, ["--fill", "half"]);
  });
});
