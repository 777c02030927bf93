import { expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { describeWith, expectSameBehaviour, expectSameInterface } from "../support/index.js";
import { compute, optimized } from "./modules.js";

describeWith(["spirv-tools", "glslang", "lavapipe"], "specialization constants", () => {
  const declarations = (length: number, fast: boolean) => `
    layout(constant_id = 0) const int LENGTH = ${length};
    layout(constant_id = 1) const bool FAST = ${fast};
    layout(constant_id = 2) const uint MASK = 3;
    layout(constant_id = 3) const float SCALE = 1.0;
    layout(constant_id = 4) const int64_t WIDE = 1;
    layout(constant_id = 5) const int OFFSET = 0;
    const int TWICE = 2 * LENGTH;`;
  const BODY = `
    uint table[TWICE];
    [[unroll]] for (int n = 0; n < TWICE; n++) table[n] = words[i] >> n;
    if (FAST) words[i] = table[TWICE - 1] & MASK; else words[i] = bitCount(table[0]);
    floats[i] = float(int(WIDE >> i) + OFFSET) * SCALE;`;
  const input = compute(BODY, declarations(1, false));

  it("treats them as unknown", () => {
    const { module, text } = optimized(input);
    expectSameInterface(input, module);
    for (const kept of ["OpBitCount", "OpBitwiseAnd", "OpFMul", "OpLoopMerge"]) expect(text).toContain(kept);
  });

  it("fixes them by id or name, with array lengths, and removes what is then dead", () => {
    const { module, text } = optimized(input, { spec: "0:3,FAST:true" });
    expect(text).not.toMatch(/SpecId [01]\b|OpBitCount|OpLoopMerge|OpVariable \S+ Function/);
    expect(text).toContain("SpecId 2");
    expectSameBehaviour(compute(BODY, declarations(3, true)), module);
  });

  it.each([
    ["FAST=TRUE", "OpConstantTrue"],
    ["FAST : 0", "OpConstantFalse"],
    ["MASK:0xFFu", "OpConstant %uint 255"],
    ["MASK:4294967295", "OpConstant %uint 4294967295"],
    ["OFFSET:-7", "OpConstant %int -7"],
    ["OFFSET:+7", "OpConstant %int 7"],
    ["OFFSET:0xfffffffe", "OpConstant %int -2"],
    ["SCALE:.5f", "OpConstant %float 0.5"],
    ["SCALE:-2e3", "OpConstant %float -2000"],
    ["WIDE:9007199254740993", "OpConstant %long 9007199254740993"],
  ])("reads %s", (spec, constant) => {
    expect(optimized(input, { preset: "none", spec }).text).toContain(`%${/\w+/.exec(spec)![0]} = ${constant}`);
  });

  it.each([
    ["9:1", /no specialization constant "9".*0 \(LENGTH\)/],
    ["length:1", /no specialization constant "length"/],
    ["FAST:2", /true or false/],
    ["MASK:-1", /32-bit unsigned/],
    ["MASK:1.5", /32-bit unsigned/],
    ["OFFSET:2147483648", /32-bit signed/],
    ["SCALE:1e39", /32-bit float/],
    ["SCALE:fast", /32-bit float/],
    ["LENGTH:0", /positive length/],
    ["LENGTH:-1", /positive length/],
    ["0:1,LENGTH:2", /two different values/],
  ])("refuses %s, whatever onError says", (spec, message) => {
    expect(() => optimize(input, { spec, onError: "original" })).toThrow(
      expect.objectContaining({ code: "invalid-option", message: expect.stringMatching(message) }),
    );
  });

  it.each([
    ["vulkan1.2", "BuiltIn WorkgroupSize"],
    ["vulkan1.3", "LocalSizeId"],
  ])("keeps a specialized workgroup size for %s, as %s", (env, spelling) => {
    const sized = (size: string) => compute("words[i] = i;", `layout(${size}) in;`, { env });
    const unsized = sized("local_size_x_id = 7");
    expectSameInterface(unsized, optimized(unsized).module);
    const { module, text } = optimized(unsized, { spec: { 7: 24 } });
    expect(text).toContain(spelling);
    expect(text).not.toContain("SpecId");
    expectSameBehaviour(sized("local_size_x = 24"), module);
    expect(() => optimize(unsized, { spec: { 7: 0 } })).toThrow(expect.objectContaining({ code: "invalid-option" }));
  });
});
