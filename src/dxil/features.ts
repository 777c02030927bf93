// The shader flags that follow from a function's instructions, which the validator wants to be exact.
import { Op } from "../ir/op.js";
import type { Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { Inst } from "./codes.js";
import { instructionOf, selectorOf } from "./instructions.js";
import { ACROSS_LANES, byOpcode, DERIVATIVES, Dx, FIRST_OPERAND, IMPLICIT_LOD } from "./operations.js";
import type { Program } from "./program.js";
import { Shape, type Resources } from "./resources.js";

export enum Feature {
  None = 0,
  Doubles = 1 << 0,
  DoubleExtensions = 1 << 1,
  Int64 = 1 << 2,
  Msad = 1 << 3,
  TiledResources = 1 << 4,
  TypedUavLoadAdditionalFormats = 1 << 5,
  ResourcesMayNotAlias = 1 << 6,
  // In a library, those from here on also bear on a function's least Shader Model or on its stages.
  LowPrecision = 1 << 7,
  WaveOps = 1 << 8,
  InnerCoverage = 1 << 9,
  Derivatives = 1 << 10,
  ResourceDescriptorHeapIndexing = 1 << 11,
  SamplerDescriptorHeapIndexing = 1 << 12,
  AdvancedTextureOps = 1 << 13,
  WriteableMsaaTextures = 1 << 14,
  SampleCmpGradientOrBias = 1 << 15,
  ExtendedCommandInfo = 1 << 16,
}

/** Each feature's bit among the shader flags, and its bits in `SFI0` and in a library's runtime data. */
const BITS: readonly (readonly [Feature, flag: number, ...info: number[]])[] = [
  [Feature.Doubles, 2, 0],
  [Feature.DoubleExtensions, 6, 5],
  [Feature.Int64, 20, 15],
  [Feature.Msad, 7, 6],
  [Feature.TiledResources, 12, 8],
  [Feature.TypedUavLoadAdditionalFormats, 13, 11],
  [Feature.ResourcesMayNotAlias, 33],
  [Feature.LowPrecision, 5, 4, 18],
  [Feature.WaveOps, 19, 14],
  [Feature.InnerCoverage, 10, 10],
  [Feature.Derivatives, 29, 24],
  [Feature.ResourceDescriptorHeapIndexing, 30, 25],
  [Feature.SamplerDescriptorHeapIndexing, 31, 26],
  [Feature.AdvancedTextureOps, 34, 29],
  [Feature.WriteableMsaaTextures, 35, 30],
  [Feature.SampleCmpGradientOrBias, 37, 31],
  [Feature.ExtendedCommandInfo, 38, 32],
];

const maskOf = (bits: readonly number[]): bigint => bits.reduce((mask, bit) => mask | (1n << BigInt(bit)), 0n);

export function shaderFlagsOf(features: Feature): bigint {
  return maskOf(BITS.flatMap(([feature, flag]) => (features & feature ? flag : [])));
}

export function featureInfoOf(features: Feature): bigint {
  return maskOf(BITS.flatMap(([feature, , ...info]) => (features & feature ? info : [])));
}

export function featuresIn(shaderFlags: bigint): Feature {
  return BITS.reduce(
    (all, [feature, flag]) => ((shaderFlags >> BigInt(flag)) & 1n ? all | feature : all),
    Feature.None,
  );
}

/** Of those that a device may lack. */
export function namesOf(features: Feature): string[] {
  return BITS.flatMap(([feature, , ...info]) => (features & feature && info.length > 0 ? Feature[feature] : []));
}

const BY_OPCODE = byOpcode(Feature.None, [
  [`${ACROSS_LANES} 111-112`, Feature.WaveOps],
  [`${DERIVATIVES} ${IMPLICIT_LOD}`, Feature.Derivatives],
  [`${Dx.Msad}`, Feature.Msad],
  [`${Dx.Fma}`, Feature.DoubleExtensions],
  [`${Dx.CheckAccessFullyMapped}`, Feature.TiledResources],
  [`${Dx.InnerCoverage}`, Feature.InnerCoverage],
  ["223-225", Feature.AdvancedTextureOps],
  ["256-257", Feature.ExtendedCommandInfo],
]);

const FDIV = 4;
/** The casts between floats and integers. */
const [FIRST_CONVERSION, LAST_CONVERSION] = [3, 6];
// Positions among an operation's own operands.
const SAMPLE_OFFSETS = 6;
const LOAD_OFFSETS = 5;

export function featureOfType({ bits, isFloat }: Type): Feature {
  return bits === 64 ? (isFloat ? Feature.Doubles : Feature.Int64) : bits === 16 ? Feature.LowPrecision : Feature.None;
}

/** The validator's own reckoning, quirks included. */
export class FeatureCounter {
  features = Feature.None;

  constructor(
    private readonly program: Program,
    private readonly resources: Resources,
  ) {}

  add(value: Value, opcode: Dx): void {
    const code = instructionOf(value);
    if (code === Inst.ExtractElement || code === Inst.InsertElement || (code === Inst.Call && opcode === Dx.None))
      return;
    const { args } = value;
    let used = value.type.bits === 32 ? Feature.None : featureOfType(value.type);
    for (let i = 0; i < args.length; i++) if (args[i].type.bits !== 32) used |= featureOfType(args[i].type);
    if (used & Feature.Doubles && isDoubleExtension(value, code)) used |= Feature.DoubleExtensions;
    this.features |= used;
    if (opcode !== Dx.None) this.addOperation(value, opcode);
  }

  private addOperation(call: Value, opcode: Dx): void {
    const { validator } = this.program;
    this.features |= BY_OPCODE[opcode];
    switch (opcode) {
      case Dx.TextureLoad:
      case Dx.BufferLoad: {
        if (opcode === Dx.TextureLoad) this.addOffsets(call, LOAD_OFFSETS);
        const resource = this.resources.of(call.args[FIRST_OPERAND]);
        if (
          resource?.isWritable &&
          (validator === 0 || (resource.shape <= Shape.TypedBuffer && resource.components > 1))
        )
          this.features |= Feature.TypedUavLoadAdditionalFormats;
        return;
      }
      case Dx.SampleLevel:
      case Dx.SampleCmpLevelZero:
        return this.addOffsets(call, SAMPLE_OFFSETS);
      case Dx.Sample:
      case Dx.SampleBias:
      case Dx.SampleGrad:
      case Dx.SampleCmp:
      case Dx.SampleCmpGrad:
      case Dx.SampleCmpBias:
        this.addOffsets(call, SAMPLE_OFFSETS);
        if (validator >= 8 && isClamp(call.args.at(-1)!)) this.features |= Feature.TiledResources;
        // The last sample of a function decides.
        this.features &= ~Feature.SampleCmpGradientOrBias;
        if (opcode >= Dx.SampleCmpGrad) this.features |= Feature.SampleCmpGradientOrBias;
        return;
      case Dx.CreateHandleFromHeap:
        this.features |= call.args.at(FIRST_OPERAND + 1)?.bits
          ? Feature.SamplerDescriptorHeapIndexing
          : Feature.ResourceDescriptorHeapIndexing;
        return;
      case Dx.CreateHandle:
      case Dx.CreateHandleForLib:
      case Dx.AnnotateHandle: {
        // Earlier validators go by the resources that are declared.
        const resource = validator >= 8 ? this.resources.of(call) : undefined;
        if (!resource?.isWritable) return;
        const isMultisampled = resource.shape === Shape.Texture2DMS || resource.shape === Shape.Texture2DMSArray;
        this.features |= Feature.ResourcesMayNotAlias | (isMultisampled ? Feature.WriteableMsaaTextures : 0);
        return;
      }
      default:
    }
  }

  private addOffsets({ args }: Value, first: number): void {
    const offsets = args.slice(FIRST_OPERAND + first, FIRST_OPERAND + first + 3);
    if (!offsets.every((offset) => offset.isConstant)) this.features |= Feature.AdvancedTextureOps;
  }
}

function isDoubleExtension(value: Value, code: Inst): boolean {
  if (code !== Inst.Binary && code !== Inst.Cast) return false;
  const selector = selectorOf(value);
  return code === Inst.Binary ? selector === FDIV : selector >= FIRST_CONVERSION && selector <= LAST_CONVERSION;
}

function isClamp({ op, bits }: Value): boolean {
  return op === Op.Const ? (Number(bits) & 0x7fffffff) !== 0 : op !== Op.Undef;
}
