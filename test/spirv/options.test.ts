import { expect, it } from "vitest";
import { compileGlsl, describeWith, expectSameInterface } from "../support/index.js";
import { assembled, compute, optimized } from "./modules.js";

describeWith(["spirv-tools", "glslang"], "interface", () => {
  const input = compute(
    "if (i > i) floats[0] = unused; words[i] = i;",
    "layout(push_constant) uniform Push { float unused; }; layout(binding = 2) uniform sampler2D image;",
  );

  it("keeps unused resources", () => {
    expectSameInterface(input, optimized(input).module);
  });

  it("trims those that nothing live uses", () => {
    const { text } = optimized(input, { interface: "trim" });
    expect(text.match(/Binding \d|PushConstant/g)).toEqual(["Binding 0"]);
  });
});

describeWith(["spirv-tools", "glslang"], "math", () => {
  const relaxed = (input: Uint8Array) => optimized(input, { math: "relaxed" }).text;

  it("takes shortcuts only when relaxed, and not where precise", () => {
    const input = compute("words[i] = uint(float(i) / 3.0); precise float exact = floats[0] + 0.0; floats[1] = exact;");
    expect(optimized(input).text).toContain("OpFDiv");
    expect(relaxed(input)).not.toContain("OpFDiv");
    expect(relaxed(input)).toContain("OpFAdd");
  });

  it.each([
    ["vert", "invariant gl_Position; layout(location = 0) in vec4 at;", "gl_Position = at / 3.0;"],
    ["vert", "layout(location = 0) invariant out float level;", "level = float(gl_VertexIndex) / 3.0;"],
    [
      "tesc",
      "layout(vertices = 3) out; out gl_PerVertex { invariant vec4 gl_Position; } gl_out[];",
      "gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position / 3.0;",
    ],
  ])("stays exact in a %s shader with %s", (stage, declarations, body) => {
    expect(relaxed(compileGlsl(`#version 460\n${declarations}\nvoid main() { ${body} }`, { stage }))).toContain(
      "OpFDiv",
    );
  });

  /** Stores the float `%r`, computed from the word `%in` and the float `%x`. */
  function underMode(mode: string, instruction: string) {
    return assembled({
      head: `OpCapability Shader\nOpCapability ${mode}\nOpExtension "SPV_KHR_float_controls"`,
      notes: `OpExecutionMode %main ${mode} 32`,
      declarations: "%most = OpConstant %uint 0xffffffff\n%f0 = OpConstant %float 0\n%f1 = OpConstant %float 1",
      body: `%x = OpBitcast %float %in\n%r = ${instruction}\n%bits = OpBitcast %uint %r\nOpStore %out %bits`,
    });
  }

  it.each([
    ["RoundingModeRTE", "OpConvertUToF %float %most", `%uint_${0x4f800000}`],
    ["RoundingModeRTZ", "OpConvertUToF %float %most", `%uint_${0x4f7fffff}`],
    ["DenormFlushToZero", "OpFMul %float %x %f1", "OpFMul"],
    ["SignedZeroInfNanPreserve", "OpFMul %float %x %f0", "OpFMul"],
  ])("obeys %s", (mode, instruction, expected) => {
    expect(relaxed(underMode(mode, instruction))).toContain(expected);
  });
});
