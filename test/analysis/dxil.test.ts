import { expect, it } from "vitest";
import { analysisReportSchema } from "../../src/engine/analysis-report.js";
import { analyze, disassemble } from "../../src/engine/index.js";
import { samples } from "../dxil/samples.js";
import { compileHlsl, describeWith, inspectDxil } from "../support/index.js";
import { dxcFacts } from "./dxc-listing.js";
import { disagreements } from "./facts.js";

const pixel = `struct Light { float3 direction; uint kind; float2 corners[2]; };
cbuffer Frame : register(b1, space2) {
  float4x3 view; row_major float2x3 turn; Light lamps[2]; float3 tail; bool on; int grid[2][3]; double wide; float2x2 pairs[2];
};
ConstantBuffer<Light> suns[2] : register(b4);
StructuredBuffer<Light> lights : register(t1); StructuredBuffer<float3x4> bones; RWStructuredBuffer<float3> sums;
Texture2D<float4> textures[] : register(t0, space1); SamplerComparisonState shadow; RasterizerOrderedTexture2D<unorm float2> order;
float4 main(float4 at : SV_Position, nointerpolation uint2 id : TEXCOORD1, float depths[2] : DEPTHS2) : SV_Target1 {
  sums[id.x] = lights[id.y].direction + lamps[id.x].direction + suns[1].direction + bones[0][1].xyz;
  order[id] = WaveActiveSum(tail.xy) + float(wide / at.x);
  return textures[id.x].SampleCmp(shadow, at.xy, depths[1]);
}`;

const pieces = `RWByteAddressBuffer words;
groupshared float3 tile[10];
[numthreads(8, 4, 1)] void main(uint id : SV_GroupIndex) {
  tile[id] = words.Load(16 * id) ^ words.Load(16 * id + 4);
  GroupMemoryBarrierWithGroupSync();
  words.Store3(16 * id, tile[id ^ 1]);
}`;

describeWith(["dxc"], "the analysis of DXIL", () => {
  const shaders = {
    ...samples,
    pixel: { source: pixel, flags: "-T ps_6_6" },
    "pixel for 6.0": { source: pixel, flags: "-T ps_6_0" },
    stripped: { source: pixel, flags: "-T ps_6_6 -Qstrip_reflect" },
    plain: { source: pieces, flags: "-T cs_6_2" },
    debug: { source: pieces, flags: "-T cs_6_2 -Zi -Qembed_debug" },
  };
  const names = Object.keys(shaders);
  const compiled = compileHlsl(Object.values(shaders));
  const listings = inspectDxil(compiled);
  const moduleOf = (name: keyof typeof shaders) => compiled[names.indexOf(name)];

  it.each(names.map((name, i) => [name, i] as const))("agrees with DXC's listing of %s", (_, i) => {
    const report = analyze(compiled[i]);
    expect(analysisReportSchema.parse(report)).toStrictEqual(report);
    const { analysis, input } = report;
    const facts = dxcFacts(listings[i].listing, analysis);
    expect(facts.theirs.length).toBeGreaterThan(0);
    expect(disagreements(facts)).toEqual([]);
    expect(analysis.metrics!.instructions).toBe(input.instructions);
    // DXC drops the resources that are not used, and sets no flag without cause.
    expect(analysis.reflection.bindings.filter(({ used }) => !used)).toEqual([]);
    expect(analysis.features.filter(({ demands }) => demands === 0)).toEqual([]);
  });

  it("lays one struct out in rows for a constant buffer, and packed for a structured one", () => {
    const { bindings, structs } = analyze(moduleOf("pixel")).analysis.reflection;
    const membersOf = (name: string) => structs[bindings.find((each) => each.name === name)!.struct!].members;
    const [view, turn, lamps, , , grid] = membersOf("Frame");
    expect(view).toMatchObject({ type: "mat3x4<float32>", size: 48, matrixStride: 16, rowMajor: false });
    expect(turn).toMatchObject({ size: 28, rowMajor: true });
    expect(grid).toMatchObject({ type: "int32[2][3]", size: 84, array: [{ stride: 48 }, { stride: 16 }] });
    expect(structs[lamps.struct!].members[2].array).toEqual([{ length: 2, stride: 16 }]);
    expect(membersOf("lights")[2].array).toEqual([{ length: 2, stride: 8 }]);
  });

  it("names what Direct3D must support", () => {
    const { features } = analyze(moduleOf("pixel")).analysis;
    expect(features.flatMap(({ requires }) => requires)).toEqual(
      expect.arrayContaining(["D3D_SHADER_MODEL_6_6", "ROVsSupported", "WaveOps"]),
    );
    expect(features.find(({ name }) => name === "DoubleExtensions")!.demandedBy[0].what).toContain("fdiv");
  });

  it("measures accesses and shared memory", () => {
    const { memory, sharedMemoryBytes } = analyze(moduleOf("plain")).analysis.metrics!;
    expect(sharedMemoryBytes).toBe(120);
    expect(memory.filter(({ space }) => space === "buffer")).toEqual([
      { space: "buffer", access: "load", bytes: 4, count: 2 },
      { space: "buffer", access: "store", bytes: 12, count: 1 },
    ]);
  });

  it("finds, with source lines, what debug information keeps it from mending", () => {
    const fragmented = (strip: "none" | "debug") =>
      analyze(moduleOf("debug"), { strip }).analysis.findings.find(({ rule }) => rule === "fragmented-access")!;
    const found = fragmented("none");
    expect(found).toMatchObject({
      fixable: false,
      hint: expect.stringContaining("strip=debug"),
      location: { line: 4 },
    });
    expect(disassemble(moduleOf("debug"))).toContain(found.instruction);
    expect(analyze(moduleOf("debug")).analysis.findings).toContainEqual(
      expect.objectContaining({ rule: "optimizable", fixable: false }),
    );
    expect(fragmented("debug")).toMatchObject({ fixable: true, location: { line: 4 } });
  });

  it("gives the stage and the flags of a Shader Model that is too new", () => {
    const future = Buffer.from(moduleOf("pixel"));
    future[future.lastIndexOf("DXIL", future.lastIndexOf("DXIL") - 1) + 8] = 0x6f;
    const { reflection, features, incomplete } = analyze(future).analysis;
    const flagsOf = (all: typeof features) => all.slice(1).map(({ name }) => name);
    expect(incomplete).toContain("Shader Model 6.15");
    expect(reflection.entryPoints).toEqual([{ name: "", stage: "fragment" }]);
    expect(flagsOf(features)).toEqual(flagsOf(analyze(moduleOf("pixel")).analysis.features));
  });

  it("does without a damaged reflection part, and says so", () => {
    const damaged = Buffer.from(moduleOf("plain"));
    damaged.fill(0, damaged.indexOf("STAT") + 16, damaged.indexOf("STAT") + 20);
    const { reflection, incomplete } = analyze(damaged).analysis;
    expect(incomplete).toContain("STAT");
    expect(reflection.bindings).toMatchObject([{ name: "", register: "u0" }]);
  });
});
