// The shader flags that a device may lack, each with what demands it.
import { Places, type Code } from "../../ir/inspection.js";
import { addDemand, type Feature, type Reflection } from "../../ir/reflection.js";
import { Space } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import { Inst } from "../codes.js";
import { FeatureCounter, namesOf } from "../features.js";
import { byOpcode, Dx, FIRST_OPERAND, opcodeOf } from "../operations.js";
import type { Program } from "../program.js";
import { Resources, Shape } from "../resources.js";

/** Each flag's name, its bit among the shader flags and in `SFI0`, and what `CheckFeatureSupport` must answer. */
// prettier-ignore
export const FLAGS: readonly (readonly [name: string, flag: number, info: number, requires?: string])[] = [
  ["Doubles", 2, 0, "DoublePrecisionFloatShaderOps"],
  ["UavsAtEveryStage", 16, 2],
  ["64Uavs", 15, 3, "D3D_FEATURE_LEVEL_11_1"],
  ["LowPrecision", 5, 4, "MinPrecisionSupport"],
  ["DoubleExtensions", 6, 5, "DoublePrecisionFloatShaderOps"],
  ["Msad", 7, 6],
  ["TiledResources", 12, 8, "D3D12_TILED_RESOURCES_TIER_2"],
  ["StencilRef", 11, 9, "PSSpecifiedStencilRefSupported"],
  ["InnerCoverage", 10, 10, "D3D12_CONSERVATIVE_RASTERIZATION_TIER_3"],
  ["TypedUavLoadAdditionalFormats", 13, 11, "TypedUAVLoadAdditionalFormats"],
  ["RasterizerOrderedViews", 18, 12, "ROVsSupported"],
  ["ViewportAndRenderTargetArrayIndex", 9, 13, "VPAndRTArrayIndexFromAnyShaderFeedingRasterizerSupportedWithoutGSEmulation"],
  ["WaveOps", 19, 14, "WaveOps"],
  ["Int64", 20, 15, "Int64ShaderOps"],
  ["ViewId", 21, 16, "D3D12_VIEW_INSTANCING_TIER_1"],
  ["Barycentrics", 22, 17, "BarycentricsSupported"],
  ["ShadingRate", 24, 19, "D3D12_VARIABLE_SHADING_RATE_TIER_2"],
  ["Raytracing11", 25, 20, "D3D12_RAYTRACING_TIER_1_1"],
  ["SamplerFeedback", 26, 21, "D3D12_SAMPLER_FEEDBACK_TIER_0_9"],
  ["AtomicInt64OnTypedResource", 27, 22, "AtomicInt64OnTypedResourceSupported"],
  ["AtomicInt64OnGroupShared", 28, 23, "AtomicInt64OnGroupSharedSupported"],
  ["Derivatives", 29, 24, "DerivativesInMeshAndAmplificationShadersSupported"],
  ["ResourceDescriptorHeapIndexing", 30, 25, "D3D12_RESOURCE_BINDING_TIER_3"],
  ["SamplerDescriptorHeapIndexing", 31, 26, "D3D12_RESOURCE_BINDING_TIER_3"],
  ["AtomicInt64OnHeapResource", 32, 28, "AtomicInt64OnDescriptorHeapResourceSupported"],
  ["AdvancedTextureOps", 34, 29, "AdvancedTextureOpsSupported"],
  ["WriteableMsaaTextures", 35, 30, "WriteableMSAATexturesSupported"],
  ["SampleCmpGradientOrBias", 37, 31, "SampleCmpGradientAndBiasSupported"],
  ["ExtendedCommandInfo", 38, 32, "ExtendedCommandInfoSupported"],
];
/** In `SFI0`, it takes the place of minimum precision. */
const NATIVE_16_BITS = 18;

/** The flags that `FeatureCounter` leaves out, since no rewrite changes them. */
const OPERATION_FLAGS = [
  ["137", "Barycentrics"],
  ["138", "ViewId"],
  ["174-177", "SamplerFeedback"],
  ["178 213", "Raytracing11"],
];
const BY_OPCODE = byOpcode(
  -1,
  OPERATION_FLAGS.map(([opcodes], i) => [opcodes, i]),
);
const BY_SYSTEM_VALUE: Record<string, string | undefined> = {
  SV_StencilRef: "StencilRef",
  SV_InnerCoverage: "InnerCoverage",
  SV_RenderTargetArrayIndex: "ViewportAndRenderTargetArrayIndex",
  SV_ViewportArrayIndex: "ViewportAndRenderTargetArrayIndex",
  SV_Barycentrics: "Barycentrics",
  SV_ShadingRate: "ShadingRate",
};

const hasBit = (bits: bigint, bit: number): boolean => ((bits >> BigInt(bit)) & 1n) === 1n;

export function shaderModel(major: number, minor: number): Feature {
  const requires = [`D3D_SHADER_MODEL_${major}_${minor}`];
  return {
    name: `Shader Model ${major}.${minor}`,
    kind: "version",
    requires,
    demands: 1,
    demandedBy: [{ what: "the module's header" }],
  };
}

function flagsWhere(isSet: (row: (typeof FLAGS)[number]) => boolean, hasNative16Bits: boolean): Feature[] {
  return FLAGS.filter(isSet).map(([name, , , stated]) => {
    const requires = name === "LowPrecision" && hasNative16Bits ? "Native16BitShaderOpsSupported" : stated;
    return { name, kind: "flag", requires: requires === undefined ? [] : [requires], demands: 0, demandedBy: [] };
  });
}

/** From `SFI0`, for a program that cannot be read. */
export function flagsInInfo(info: bigint): Feature[] {
  const isNative = hasBit(info, NATIVE_16_BITS);
  return flagsWhere(([name, , bit]) => hasBit(info, bit) || (isNative && name === "LowPrecision"), isNative);
}

/** The validator wants the flags exact, so none is ever called unused. */
export function flagsOf(program: Program, code: Code, { bindings, inputs, outputs }: Reflection): Feature[] {
  const flags = flagsWhere(([, bit]) => hasBit(program.shaderFlags, bit), program.hasNative16Bits);
  const declare = (name: string | undefined, what: string): void => {
    const flag = flags.find((each) => each.name === name);
    if (flag !== undefined) addDemand(flag, () => ({ what }));
  };
  for (const { builtIn = "" } of [...inputs, ...outputs]) declare(BY_SYSTEM_VALUE[builtIn], builtIn);
  for (const { type, name, register, access } of bindings) {
    const what = `${type} ${name || register}`;
    if (access === "read-write") for (const flag of ["UavsAtEveryStage", "64Uavs"]) declare(flag, what);
    if (type.startsWith("RasterizerOrdered")) declare("RasterizerOrderedViews", what);
  }

  const resources = new Resources(program);
  const counter = new FeatureCounter(program, resources);
  const places = new Places(code);
  for (const func of flags.length > 0 ? program.module.functions : []) {
    for (const value of func.instructions) {
      const opcode = opcodeOf(value);
      counter.features = 0;
      counter.add(value, opcode);
      const names =
        counter.features === 0 ? [] : [...namesOf(counter.features), ...wideAtomics(value, opcode, resources)];
      if (BY_OPCODE[opcode] >= 0) names.push(OPERATION_FLAGS[BY_OPCODE[opcode]][1]);
      for (const flag of flags)
        if (names.includes(flag.name))
          addDemand(flag, () => ({ what: program.module.target.describe(value), ...places.of(value) }));
    }
  }
  return flags;
}

function wideAtomics({ code, args }: Value, opcode: Dx, resources: Resources): string[] {
  if (args.at(-1)?.type.bits !== 64) return [];
  if (opcode === Dx.AtomicBinOp || opcode === Dx.AtomicCompareExchange) {
    const handle = args[FIRST_OPERAND];
    const isTyped = (resources.of(handle)?.shape ?? 0) <= Shape.TypedBuffer;
    const isFromHeap = opcodeOf(handle?.args.at(FIRST_OPERAND) ?? args[0]) === Dx.CreateHandleFromHeap;
    return [...(isTyped ? ["AtomicInt64OnTypedResource"] : []), ...(isFromHeap ? ["AtomicInt64OnHeapResource"] : [])];
  }
  const isAtomic = code === Inst.AtomicRmw || code === Inst.CompareExchange;
  return isAtomic && args[0].type.space === Space.Shared ? ["AtomicInt64OnGroupShared"] : [];
}
