import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import * as library from "../../src/engine/index.js";
import { Spv } from "../../src/spirv/grammar/generated/enums.js";
import { times } from "../random/random.js";
import { assembled, positionsOf, WASTEFUL, withWord, wordsOf } from "../spirv/modules.js";
import { describeWith } from "../support/index.js";
import { isClean, mutate, optionsFor, outcomeOf } from "../verify/mutations.js";
import { soundModules } from "../verify/sound-modules.js";

const { maxModuleBytes, optimize } = library;

/** Bad input is the caller's to mend, so `onError` must not hide it. */
function expectRefusal(bytes: Uint8Array, code: string, message: string, place = {}) {
  expect(() => optimize(bytes, { onError: "original" })).toThrow(
    expect.objectContaining({ code, message: expect.stringContaining(message), place }),
  );
}

describe("what is not a module", () => {
  it.each([
    ["empty", ""],
    ["GLSL", "#version 460\nvoid main() {}"],
    ["GLSL", Buffer.from("\ufeff#version 460", "utf16le")],
    ["HLSL", "[numthreads(1, 1, 1)] void main() {}"],
    ["WGSL", "@compute fn main() {}"],
    ["starts with something else", "$ spirv-dis a.spv\nOpCapability Shader"],
    ["line breaks", `; SPIR-V; Version: 1.0${" OpCapability Shader".repeat(5000)}`],
    ["glslang's listing", "a.comp\n// Module Version 10000\n"],
    ["LLVM IR", ";\n; Input signature:\n; SV_Position\n%struct = type { i32 }"],
    ["saved as text", Buffer.from("\ufeff\x03\x02#\x07", "utf16le")],
    ["04022307", "\x04\x02#\x07\0\0\x01\0gl_Position #version 460"],
    ["44584244", "DXBD\x01\0\0\0SV_Position"],
    ["Shader Model 5", "DXBC\x01\x02SHEX"],
    ["Git LFS", "version https://git-lfs.github.com/spec/v1\n"],
    ["Content-Encoding: gzip", gzipSync("module")],
    ["/v1/batches", "PK\x03\x04"],
    ["base64", "AwIjBwAAAQA="],
    ["source code", "const uint32_t code[] = { 0x07230203,"],
    ["@ before it", "shaders/a.spv"],
    ["03022306", Buffer.of(3, 2, 0x23, 6, 0, 0, 1, 0)],
    ["00000000", Buffer.alloc(20)],
  ])("is told apart by %j", (message, content) => {
    expectRefusal(Buffer.from(content), "not-a-module", message);
  });
});

describeWith(["spirv-tools"], "a malformed module", () => {
  const sound = assembled({ body: WASTEFUL });
  const words = wordsOf(sound);
  const [add] = positionsOf(sound, Spv.OpIAdd);
  const [struct] = positionsOf(sound, Spv.OpTypeStruct);
  const [float] = positionsOf(sound, Spv.OpTypeFloat);
  const spare = withWord(sound, 3, words[3] + 1);

  it.each([
    ["cut in its header", sound.subarray(0, 12), "cut short", 3, "header"],
    ["cut after its header", sound.subarray(0, 20), "cut short", 5, "end of module"],
    ["cut in an instruction", sound.subarray(0, 4 * add + 8), "cut short", add, "OpIAdd"],
    ["cut in a function", sound.subarray(0, 4 * add), "cut short", add, "end of module"],
    ["with a stray byte", Buffer.concat([sound, Buffer.of(10)]), "part of a word", words.length, "end of module"],
    ["with a word count of zero", withWord(sound, add, Spv.OpIAdd), "zero", add, "OpIAdd"],
    ["with an id past the bound", withWord(sound, add + 3, words[3]), "bound", add, "OpIAdd"],
    ["with an undefined id", withWord(spare, add + 3, words[3]), "before any definition", add, "OpIAdd"],
    ["with an id defined twice", withWord(sound, add + 2, words[add + 3]), "twice", add, "OpIAdd"],
    ["with a value that uses itself", withWord(sound, add + 3, words[add + 2]), "before any definition", add, "OpIAdd"],
    [
      "with a type that holds itself",
      withWord(sound, struct + 2, words[struct + 1]),
      "before any definition",
      struct,
      "OpTypeStruct",
    ],
    ["with a value for a type", withWord(sound, add + 1, words[add + 3]), "not a type", add, "OpIAdd"],
    ["with the wrong type", withWord(sound, add + 1, words[float + 1]), "types", add, "OpIAdd"],
  ])("%s is refused with its place", (_, bytes, message, word, instruction) => {
    expectRefusal(bytes, "malformed-module", message, { byteOffset: 4 * word, instruction });
  });

  it("is refused when a declaration refers to a value of a function", () => {
    const input = assembled({ notes: "OpExecutionModeId %main LocalSizeId %in %one %one" });
    expectRefusal(input, "malformed-module", "belongs to a function", expect.anything());
  });

  const levels = (depth: number, line: (level: number) => string) =>
    Array.from({ length: depth }, (_, i) => line(i)).join("\n");
  const nestedTypes = (depth: number) => ({
    declarations: levels(depth, (i) => `%t${i} = OpTypeStruct ${i ? `%t${i - 1}` : "%uint"}`),
  });
  const nestedBranches = (depth: number) => ({
    body: `%c = OpIEqual %bool %in %one
      ${levels(depth, (i) => `OpSelectionMerge %m${i} None\nOpBranchConditional %c %b${i} %m${i}\n%b${i} = OpLabel`)}
      OpStore %out %zero
      ${levels(depth, (i) => `OpBranch %m${depth - 1 - i}\n%m${depth - 1 - i} = OpLabel`)}`,
  });

  it.each([
    ["types", nestedTypes, 255],
    ["control flow", nestedBranches, 1023],
  ])("may nest its %s up to the limit, and no deeper", (what, nested, limit) => {
    expect(optimize(assembled(nested(limit))).report.unchanged).toBeUndefined();
    expectRefusal(assembled(nested(limit + 1)), "limit-exceeded", `${what} is ${limit + 1}`);
  });

  it("is refused for an absurd bound or size", () => {
    expectRefusal(withWord(sound, 3, 0xffffffff), "limit-exceeded", "id bound");
    expectRefusal(Buffer.concat([sound], maxModuleBytes + 4), "limit-exceeded", "size in bytes");
  });
});

describeWith(["spirv-tools", "glslang"], "a damaged module", () => {
  const modules = Object.entries(soundModules());

  it.each(modules.filter(([name]) => !name.endsWith(".dxil")))("%s is refused when cut at any word", (_, module) => {
    // Non-semantic instructions may follow the last function, and the module is whole without them.
    const length = positionsOf(module, Spv.OpFunctionEnd).at(-1)!;
    const outcomes = times(length, (i) => outcomeOf(library, module.subarray(0, 4 * (i + 1))));
    expect(new Set(outcomes)).toEqual(new Set(["malformed-module"]));
  });

  // `npm run check:long` does the same 200,000 times.
  it.each(modules)("%s is optimized or refused, whatever the damage", (_, module) => {
    const outcomes = times(200, (seed) => outcomeOf(library, mutate(module, seed), optionsFor(seed)));
    expect(outcomes.filter((outcome) => !isClean(outcome))).toEqual([]);
    expect(outcomes).toEqual(expect.arrayContaining(["optimized", "malformed-module"]));
  });
});
