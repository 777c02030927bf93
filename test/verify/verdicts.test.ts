// What `verify=true` says of correct outputs: no false alarms, and a reason where it cannot tell.
import { expect, it } from "vitest";
import { optimize, type Options } from "../../src/engine/index.js";
import { assembled, compute } from "../spirv/modules.js";
import { caseRunFlags, describeWith, loadCase } from "../support/index.js";
import { DXIL_CASES, loadDxilCase } from "./sound-modules.js";

const verification = (input: Uint8Array, options?: Options) =>
  optimize(input, { verify: true, ...options }).report.verification!;

it.each(DXIL_CASES)("agrees on %s.dxil, and reaches all of it", (name) => {
  expect(verification(loadDxilCase(name))).toMatchObject({ verdict: "agrees", coverage: 1 });
});

it("is asked for by true or its spelling, and by nothing else", () => {
  const input = loadDxilCase("divmod");
  expect(optimize(input).report).not.toHaveProperty("verification");
  expect(optimize(input, { verify: "false" }).report).not.toHaveProperty("verification");
  expect(optimize(input, { verify: "true" }).module).toEqual(optimize(input).module);
  expect(() => optimize(input, { verify: "ture" })).toThrow('Did you mean "true"?');
});

describeWith(["spirv-tools", "glslang"], "verify=true", () => {
  it.each(Object.keys(caseRunFlags))("agrees on %s", (name) => {
    expect(verification(loadCase(name), { bounds: "assume" }).verdict).toBe("agrees");
    expect(verification(loadCase(name), { preset: "size", int64: "lower" }).verdict).toBe("agrees");
  });

  it.each<[string, string, string?, Options?]>([
    ["an uninitialized variable", "uint v; if (words[0] > 3) v = 7; words[1] = v;"],
    ["an undefined byte beside a defined one", "u8vec4 v; v.x = uint8_t(words[0]); words[1] = pack32(v) & 255;"],
    ["a division by zero", "words[1] = 0 / (words[0] & 1);"],
    ["a shift by too much", "words[1] = (words[0] << 20) << words[2];"],
    ["a load out of bounds", "uint t[2] = {5, 5}; words[1] = t[words[0] & 3];"],
    ["a store out of bounds", "uint t[2] = {1, 2}; t[words[0] & 3] = 4; words[1] = t[1];"],
    [
      "an opaque value that is made of an undefined one",
      "float v; coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> m[2]; m[i & 1] = coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(v); coopMatStore(m[i & 1], floats, 0, 16, 0);",
      "#extension GL_KHR_cooperative_matrix : require\n#extension GL_KHR_memory_scope_semantics : require",
    ],
    [
      "bytes beyond what a descriptor can reach",
      "uint at = words[0] >> 1; blocks[at].bytes[0] = uint8_t(i); blocks[at].bytes[1] = uint8_t(i >> 8); blocks[at].bytes[2] = uint8_t(i >> 16); blocks[at].bytes[3] = uint8_t(i >> 24);",
      "struct Block { uint8_t bytes[36]; }; layout(binding = 2) buffer Blocks { Block blocks[]; };",
      { bounds: "assume" },
    ],
    ["the payload of a NaN", "floats[1] = floats[0] * 1.0; floats[2] = floats[0] * -1.0;"],
    ["shared memory that nothing reads", "tile[i & 15] = i; barrier(); words[0] = 1;", "shared uint tile[16];"],
    [
      "variables with new ids",
      "b[i & 15] = i; barrier(); words[0] = b[1];",
      "shared uint a[16], b[16];",
      { preset: "size" },
    ],
    [
      "an atomic at an undefined place",
      "imageAtomicAdd(image, ivec2(floats[0] * 1e6), 1);",
      "layout(binding = 2, r32ui) uniform uimage2D image;",
    ],
    [
      "a fixed specialization constant",
      "uint t[N]; t[N - 1] = words[0]; words[1] = t[words[2] & 7];",
      "layout(constant_id = 0) const uint N = 2;",
      { spec: "0:7" },
    ],
  ])("raises no alarm over %s", (_, body, declarations, options) => {
    expect(verification(compute(body, declarations), options).verdict).toBe("agrees");
  });

  it("copies an array whose length is a specialization constant", () => {
    const input = compute(
      "uint t[N]; t[0] = words[0]; words[1] = first(t);",
      "layout(constant_id = 0) const uint N = 2; uint first(uint t[N]) { return t[0]; }",
    );
    expect(verification(input)).toMatchObject({ verdict: "agrees", coverage: 1 });
  });

  it("takes an effect with nothing reachable after it for the end", () => {
    const input = assembled({ body: "OpMemoryBarrier %one %zero\nOpUnreachable\n%after = OpLabel" });
    expect(verification(input).verdict).toBe("agrees");
  });

  it("finds the inputs that open nested paths", () => {
    const input = compute("if (words[0] == 9001) { if (words[1] > 70000) words[2] = 1; else words[3] = 1; }");
    expect(verification(input)).toMatchObject({ verdict: "agrees", coverage: 1 });
  });

  it("counts the blocks that it does not reach", () => {
    const { blocks, blocksReached, coverage } = verification(
      compute("if (words[0] * 2654435761u == 12345) words[1] = 1;"),
    );
    expect([blocks, blocksReached, coverage]).toEqual([3, 2, 0.667]);
  });

  it.each<[string, Uint8Array, Options?]>([
    ["runs for too long", compute("for (uint n = 0; n < 1000000000; n++) words[0] += n;")],
    ["branches on an undefined value", compute("bool b; if (b) words[0] = 1;")],
    ["declares unreachable", assembled({ body: "OpUnreachable\n%after = OpLabel" })],
    ["math=relaxed", compute("floats[1] = floats[0] / 3.0;"), { math: "relaxed" }],
  ])("is inconclusive, and says: %s", (reason, input, options) => {
    expect(verification(input, options)).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining(reason),
    });
  });
});
