import { expect, it } from "vitest";
import { formats } from "../../src/engine/formats.js";
import { Role } from "../../src/ir/execution.js";
import { Op } from "../../src/ir/op.js";
import { assemble, compileGlsl, describeWith } from "../support/index.js";
import { assembled, assemblyOf, compute, occurrences, optimized, WASTEFUL } from "./modules.js";

/** The opcodes of the instructions that carry the decoration, once for each time that they do. */
function carriers(text: string, decoration: string) {
  const ids = [...text.matchAll(new RegExp(`OpDecorate (\\S+) ${decoration}\\b`, "g"))];
  return ids.map(([, id]) => new RegExp(`${id} = (\\w+)`).exec(text)![1]).sort();
}

describeWith(["spirv-tools", "glslang"], "decorations", () => {
  it("keeps NonUniform on each inlined copy of a descriptor's index, pointer and handle", () => {
    const source = `#version 460
      #extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 0) uniform sampler2D images[];
      layout(location = 0) flat in uvec2 which;
      layout(location = 0) out vec4 colour;
      vec4 fetch(uint n) { return texture(images[nonuniformEXT(n / 2)], vec2(0.5)); }
      void main() { colour = fetch(which.x) + fetch(which.y); }`;
    const { text } = optimized(compileGlsl(source, { stage: "frag" }));
    const each = ["OpAccessChain", "OpLoad", "OpShiftRightLogical"];
    expect(carriers(text, "NonUniform")).toEqual([...each, ...each].sort());
  });

  it("keeps NoContraction through unrolling, and gives it to nothing else", () => {
    const { text } = optimized(
      compute(`
        precise float sum = floats[0];
        [[unroll]] for (int n = 1; n < 3; n++) sum *= floats[n];
        floats[4] = sum;
        words[i] = uint(float(i) + 0.5);`),
    );
    expect(carriers(text, "NoContraction").filter((opcode) => opcode !== "OpIAdd")).toEqual(["OpFMul", "OpFMul"]);
  });

  it("keeps RelaxedPrecision on a rewritten value, and does not merge it with a precise twin", () => {
    const source = `#version 310 es
      layout(location = 0) in mediump float low;
      layout(location = 0) out highp vec2 colour;
      void main() { highp float high = low; colour.x = low / 4.0; colour.y = high / 4.0; }`;
    const { text } = optimized(compileGlsl(source, { stage: "frag" }));
    expect(occurrences(text, "OpFMul")).toBe(2);
    expect(carriers(text, "RelaxedPrecision").filter((opcode) => opcode === "OpFMul")).toHaveLength(1);
  });

  it("gives a conversion with its own rounding mode no user but its store", () => {
    const input = assembled({
      head: "OpCapability Shader\nOpCapability Float16\nOpCapability StorageBuffer16BitAccess",
      notes: `
        OpDecorate %narrowed FPRoundingMode RTZ
        OpDecorate %Halves Block
        OpMemberDecorate %Halves 0 Offset 0
        OpDecorate %halves DescriptorSet 0
        OpDecorate %halves Binding 1`,
      declarations: `
        %half = OpTypeFloat 16
        %Halves = OpTypeStruct %half
        %pHalves = OpTypePointer StorageBuffer %Halves
        %pHalf = OpTypePointer StorageBuffer %half
        %halves = OpVariable %pHalves StorageBuffer
        %third = OpConstant %float 0.3333`,
      body: `
        %at = OpAccessChain %pHalf %halves %zero
        %narrowed = OpFConvert %half %third
        OpStore %at %narrowed
        %again = OpLoad %half %at
        %whole = OpConvertFToU %uint %again
        OpStore %out %whole`,
    });
    expect(carriers(optimized(input, { bounds: "assume" }).text, "FPRoundingMode")).toEqual(["OpFConvert"]);
  });

  it.each([
    ["plain", "", "", 1],
    ["coherent", "coherent", "", 2],
    ["volatile", "volatile", "", 2],
    [
      "made visible",
      "coherent",
      "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model\n",
      2,
    ],
  ])("reads %s memory as often as it must", (_, qualifier, pragma, loads) => {
    const input = compute(
      "words[0] = flag * flag;",
      `${pragma}layout(binding = 2) ${qualifier} buffer B { uint flag; };`,
    );
    expect(occurrences(optimized(input).text, "OpLoad")).toBe(loads);
  });

  it("does not index push constants by lane in place of their copy", () => {
    const input = compute(
      "uint copy[4] = table; words[i] = copy[i & 3];",
      "layout(push_constant) uniform Push { uint table[4]; };",
    );
    expect(optimized(input).text).toMatch(/OpVariable \S+ Function/);
  });

  it("fixes a specialization constant whose id comes from a group", () => {
    const input = assembled({
      notes: "OpDecorate %group SpecId 7\n%group = OpDecorationGroup\nOpGroupDecorate %group %step",
      declarations: "%step = OpSpecConstant %uint 2",
      body: "%sum = OpIAdd %uint %step %one\nOpStore %out %sum",
    });
    const { text } = optimized(input, { spec: "7:41" });
    expect(text).toMatch(/OpStore \S+ %uint_42/);
    expect(text).not.toMatch(/OpSpecConstant|OpGroupDecorate/);
  });

  it.each(["%buffer", "%Block"])("verifies a buffer as data that may alias, when %s is in a group", (target) => {
    const notes = `%group = OpDecorationGroup\nOpGroupDecorate %group ${target}`;
    const source = formats.spirv(assembled({ notes }));
    const module = source.read({ strip: "none" });
    const buffer = module.globals.find(({ op }) => op === Op.Global)!;
    expect(source.execution(module).homeOf(buffer)).toMatchObject({ role: Role.Data, mayAlias: true });
  });

  it("keeps a function and a variable that are exported through a group", () => {
    const text = assemblyOf({
      head: "OpCapability Shader\nOpCapability Linkage",
      notes: `
        OpDecorate %code LinkageAttributes "helper" Export
        OpDecorate %data LinkageAttributes "state" Export
        %code = OpDecorationGroup
        %data = OpDecorationGroup
        OpGroupDecorate %code %helper
        OpGroupDecorate %data %state`,
      declarations: "%pState = OpTypePointer Private %uint\n%state = OpVariable %pState Private",
      body: `OpStore %state %one\n${WASTEFUL}`,
      functions: "%helper = OpFunction %void None %action\n%start = OpLabel\nOpReturn\nOpFunctionEnd",
    });
    const output = optimized(assemble(text, "spv1.3")).text;
    expect(["OpGroupDecorate", "OpStore", "OpIAdd"].map((name) => occurrences(output, name))).toEqual([2, 2, 0]);
  });
});
