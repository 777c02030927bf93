import { expect, it } from "vitest";
import { analysisReportSchema } from "../../src/engine/analysis-report.js";
import { analyze, optimize } from "../../src/engine/index.js";
import { assemble, compileGlsl, describeWith, spirvDis } from "../support/index.js";
import { disagreements } from "./facts.js";
import { needlessFault } from "./needless.js";
import { spirvCrossFacts } from "./spirv-cross.js";

const compute = `#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x_id = 3, local_size_x = 32, local_size_y = 2) in;
layout(constant_id = 0) const int COUNT = 3;
layout(constant_id = 1) const float SCALE = 0.1;
layout(constant_id = 2) const bool FOG = true;
struct Light { vec3 direction; uint kind; vec2 corners[2][3]; };
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; float weight; };
layout(set = 1, binding = 2) uniform Frame { mat4x3 view; layout(row_major) mat2x3 turn; Light sun; Light lamps[COUNT]; } frame;
layout(binding = 0) readonly buffer Bytes { uint count; uint8_t data[]; } bytes[2];
layout(binding = 1, r32f) uniform writeonly image2DArray target;
layout(binding = 2) uniform sampler2D textures[];
layout(binding = 3) uniform samplerBuffer idle;
layout(push_constant) uniform Push { layout(offset = 8) Node head; } push;
shared float tile[gl_WorkGroupSize.x * 2 + COUNT];
void main() {
  uint id = gl_LocalInvocationIndex;
  tile[id] = push.head.next.weight * frame.lamps[1].corners[1][2].x + float(uint(bytes[1].data[id]));
  double wide = double(tile[0] * SCALE) * 3.0;
  if (FOG && subgroupAll(wide > 1.0)) imageStore(target, ivec3(id), textureLod(textures[id], vec2(0), 0.0));
}`;

const fragment = `#version 460
layout(location = 0) in vec2 uv;
layout(location = 1, component = 1) flat in ivec2 ids[2];
layout(location = 3) in Block { vec3 normal; } block;
layout(location = 1) out vec4 colour;
layout(binding = 0) uniform texture2D image;
layout(binding = 1) uniform sampler filtering;
layout(binding = 2, input_attachment_index = 4) uniform subpassInput previous;
void main() { colour = texture(sampler2D(image, filtering), uv + ids[1] + gl_FragCoord.xy) + subpassLoad(previous) + block.normal.x; }`;

/** A compute shader that does nothing, around the given lines. */
function skeleton({ capabilities = "", annotations = "", declarations = "", body = "" }) {
  const text = `OpCapability Shader\n${capabilities}\nOpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"\nOpExecutionMode %main LocalSize 1 1 1\n${annotations}
    %void = OpTypeVoid\n%fn = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n${declarations}
    %main = OpFunction %void None %fn\n%entry = OpLabel\n${body}\nOpReturn\nOpFunctionEnd`;
  return assemble(text, "spv1.3");
}

describeWith(["glslang", "spirv-tools", "spirv-cross"], "the analysis of SPIR-V", () => {
  const module = compileGlsl(compute, { flags: ["-g"] });
  const report = analyze(module);
  const { reflection, features, metrics } = report.analysis;

  it("fits its schema, with nothing more", () => {
    expect(analysisReportSchema.parse(report)).toStrictEqual(report);
  });

  it.each([
    ["compute", compute, "comp", "vulkan1.2"],
    ["compute for Vulkan 1.1", compute, "comp", "vulkan1.1"],
    ["fragment", fragment, "frag", "vulkan1.0"],
  ])("reflects a %s shader as spirv-cross does", (_, source, stage, env) => {
    const module = compileGlsl(source, { stage, env });
    const facts = spirvCrossFacts(module, analyze(module).analysis.reflection);
    expect(facts.theirs.length).toBeGreaterThan(7);
    expect(disagreements(facts)).toEqual([]);
  });

  it("gives specialization constants with their defaults, and what they size", () => {
    expect(reflection.entryPoints).toEqual([
      { name: "main", stage: "compute", workgroupSize: [32, 2, 1], workgroupSizeSpecIds: [3, null, null] },
    ]);
    expect(reflection.specializationConstants).toContainEqual({
      id: 1,
      name: "SCALE",
      type: "float32",
      default: "0.1",
    });
    const frame = reflection.bindings.find(({ name }) => name === "frame")!;
    expect(reflection.structs[frame.struct!].members[3]).toMatchObject({
      type: "Light[3]",
      array: [{ length: 3, specId: 0, stride: 112 }],
    });
    expect(metrics!.sharedMemoryBytes).toBe(4 * (32 * 2 + 3));
  });

  it("follows a pointer back to its own struct", () => {
    const [head] = reflection.structs[reflection.pushConstants[0].struct!].members;
    expect(head).toMatchObject({ type: "Node*", offset: 8, size: 8 });
    expect(reflection.structs[head.struct!].members[0].struct).toBe(head.struct);
  });

  it("counts descriptors, and tells which are used", () => {
    expect(
      Object.fromEntries(reflection.bindings.map(({ name, count, access, used }) => [name, [count, access, used]])),
    ).toEqual({
      frame: [1, "read", true],
      bytes: [2, "read", true],
      target: [1, "write", true],
      textures: [undefined, "read", true],
      idle: [1, "read", false],
    });
  });

  it("names each feature in Vulkan's terms, with what demands it", () => {
    const named = Object.fromEntries(features.map((feature) => [feature.name, feature]));
    expect(named["SPIR-V 1.5"].requires).toEqual(["Vulkan 1.2"]);
    expect(named.Float64).toMatchObject({ requires: ["shaderFloat64"], used: true });
    expect(named.Float64.demandedBy[0]).toMatchObject({
      what: expect.stringContaining("OpFConvert"),
      function: "main",
      location: { file: "shader.comp", line: 24 },
    });
    expect(named.GroupNonUniformVote).toMatchObject({ requires: ["VK_SUBGROUP_FEATURE_VOTE_BIT"], demands: 1 });
    expect(named.StorageBuffer8BitAccess).toMatchObject({
      used: true,
      providedBy: ["Vulkan 1.2", "VK_KHR_8bit_storage"],
    });
    expect(named.RuntimeDescriptorArray.demandedBy[0].what).toContain("OpTypeRuntimeArray");
  });

  it("calls a feature unused only where it knows every use", () => {
    const capabilities = ["Int64", "GroupNonUniformVote", "VariablePointers"]
      .map((name) => `OpCapability ${name}\n`)
      .join("");
    const module = skeleton({ capabilities });
    const { analysis } = analyze(module);
    expect(analysis.features.slice(2).map(({ used }) => used)).toEqual([false, false, undefined]);
    expect(analysis.findings.filter(({ rule }) => rule === "unused-feature").map(({ fixable }) => fixable)).toEqual([
      true,
      false,
    ]);
    expect(needlessFault(module, analysis)).toBeUndefined();
  });

  it("keeps a capability that is used only for one that it brings along", () => {
    const declarations = "%bool = OpTypeBool\n%subgroup = OpConstant %uint 3";
    const module = skeleton({
      capabilities: "OpCapability GroupNonUniformVote",
      declarations,
      body: "%first = OpGroupNonUniformElect %bool %subgroup",
    });
    const { analysis } = analyze(module);
    expect(analysis.features[2]).toMatchObject({ name: "GroupNonUniformVote", used: true });
    const wrong = { ...analysis, features: [{ ...analysis.features[2], used: false }] };
    expect(needlessFault(module, wrong)).toContain("GroupNonUniform");
  });

  it("does not blame reading an input attachment for a capability of storage images", () => {
    const name = "StorageImageReadWithoutFormat";
    const text = spirvDis(compileGlsl(fragment, { stage: "frag" }));
    const module = assemble(text.replace("OpCapability Shader", `$&\nOpCapability ${name}`), "vulkan1.2");
    expect(analyze(module).analysis.features.find((feature) => feature.name === name)).toMatchObject({ demands: 0 });
  });

  it("lists a struct once, however often it is nested", () => {
    const levels = Array.from({ length: 100 }, (_, i) => `%s${i + 1} = OpTypeStruct %s${i} %s${i}`);
    const declarations = `%s0 = OpTypeStruct %uint\n${levels.join("\n")}\n%pointer = OpTypePointer Uniform %s100\n%block = OpVariable %pointer Uniform
      %shared = OpTypePointer Workgroup %s100\n%tile = OpVariable %shared Workgroup`;
    const { analysis } = analysisReportSchema.parse(analyze(skeleton({ declarations })));
    expect(analysis.reflection.structs).toHaveLength(101);
    expect(analysis.incomplete).toBeUndefined();
  });

  it("sees through decoration groups", () => {
    const annotations =
      "OpDecorate %group DescriptorSet 5\n%group = OpDecorationGroup\nOpGroupDecorate %group %s\nOpDecorate %s Binding 6";
    const declarations =
      "%sampler = OpTypeSampler\n%pointer = OpTypePointer UniformConstant %sampler\n%s = OpVariable %pointer UniformConstant";
    expect(analyze(skeleton({ annotations, declarations })).analysis.reflection.bindings).toMatchObject([
      { kind: "sampler", set: 5, binding: 6 },
    ]);
  });

  it("reflects a module that is too new to optimize", () => {
    const future = Buffer.from(module);
    future[5] = 9;
    const { analysis, optimized } = analyze(future);
    expect(optimized.unchanged).toContain("SPIR-V 1.9");
    expect(analysis.incomplete).toContain("SPIR-V 1.9");
    expect(analysis.metrics).toBeUndefined();
    expect(analysis.reflection).toEqual(reflection);
    expect(analysis.features.find(({ name }) => name === "Float64")!.used).toBe(true);
  });

  it("gives the same interface after optimizing", () => {
    const { before, after } = optimize(module, { detail: "full" }).report.analysis!;
    expect(before).toEqual(report.analysis);
    expect(after.reflection).toEqual(reflection);
    expect(after.metrics!.estimatedCost).toBe(report.optimized.estimatedCost);
  });
});
