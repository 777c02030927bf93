import { Rounding } from "../ir/float.js";
import type { Func } from "../ir/function.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import type { Grantable, Target, WordForm } from "../ir/target.js";
import { Kind, Space, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { readString, type Binary } from "./binary.js";
import { SpirvDebugInfo } from "./debug-info.js";
import { describe } from "./describe.js";
import { arithmeticCapability, declareAllowedFeatures, dropUnusedFeatures, mayStore, onlyMoves } from "./features.js";
import { AddressingModel, Capability, ExecutionMode, Spv, StorageClass } from "./grammar/generated/enums.js";
import { enumerantName } from "./grammar/index.js";
import { SpirvLayout } from "./layout.js";
import { legalizeFunction } from "./legalize.js";
import { glslOf } from "./opcodes.js";
import type { ExtendedSet } from "./operands.js";
import { annotationsOf } from "./payload.js";
import { specialize } from "./specialize.js";
import { verifyStructure } from "./structure.js";
import { copyOnWords, wordFormOf } from "./word-forms.js";

const CAPABILITIES: Record<Grantable, Capability> = {
  Int8: Capability.Int8,
  Int16: Capability.Int16,
  Float16: Capability.Float16,
};

const CLSPV_GENERATOR = 21;

/** Opaque types that are plain values, rather than handles to a resource. */
const VALUE_TYPES = [
  Spv.OpTypeInt,
  Spv.OpTypeFloat,
  Spv.OpTypeVector,
  Spv.OpTypeVectorIdEXT,
  Spv.OpTypeCooperativeMatrixKHR,
  Spv.OpTypeCooperativeMatrixNV,
  Spv.OpTypeTensorLayoutNV,
  Spv.OpTypeTensorViewNV,
];

/** What one SPIR-V module may do, as its version, capabilities and execution modes say. */
export class SpirvTarget implements Target {
  structured = true;
  readonly debug: SpirvDebugInfo;
  readonly layout: SpirvLayout;
  addressing: AddressingModel | undefined = undefined;
  glslSet: Value | undefined = undefined;
  /** The word at which the input's first function began. */
  functionsStart = Infinity;

  private readonly capabilities = new Set<Capability>();
  /** Compiled from OpenCL C, where no program may access memory out of bounds. */
  private isOpenCl: boolean;
  private granted: Capability[] = [];
  private readonly modes: Value[] = [];
  /** By type id. */
  private readonly plain: (boolean | undefined)[] = [];

  constructor(
    private readonly module: Module,
    readonly binary: Binary,
    readonly sets: ReadonlyMap<number, ExtendedSet>,
  ) {
    this.debug = new SpirvDebugInfo(module, sets);
    this.layout = new SpirvLayout(module, this);
    this.isOpenCl = binary.words[2] >>> 16 === CLSPV_GENERATOR;
  }

  get selectsVectorsByScalar(): boolean {
    return this.binary.version >= 0x0104;
  }

  /** Learns from an instruction at the head of the module. */
  noteHeading(value: Value): void {
    const code: Spv = value.code;
    if (code === Spv.OpCapability) this.capabilities.add(value.literals[0]);
    else if (code === Spv.OpMemoryModel) this.addressing = value.literals[0];
    else if (code === Spv.OpExecutionMode || code === Spv.OpExecutionModeId) this.modes.push(value);
    else if (code === Spv.OpExtInstImport && this.sets.get(value.id)!.name === "GLSL.std.450") this.glslSet ??= value;
    if (code === Spv.OpExtInstImport)
      this.isOpenCl ||= this.sets.get(value.id)!.name.startsWith("NonSemantic.ClspvReflection");
    this.structured =
      this.declares(Capability.Shader) || !(this.declares(Capability.Kernel) || this.declares(Capability.Addresses));
  }

  declares(capability: Capability): boolean {
    return (
      this.capabilities.has(capability) ||
      (capability === Capability.Int64 && this.capabilities.has(Capability.Int64Atomics))
    );
  }

  allow(features: readonly Grantable[]): void {
    this.granted = features.map((name) => CAPABILITIES[name]);
  }

  supports(op: Op, type: Type): boolean {
    if (!this.computes(type)) return onlyMoves(op) && mayStore(type.bits, this);
    switch (op) {
      case Op.Phi:
      case Op.Undef:
        return this.isPlainValue(type);
      case Op.Select:
        return type.bits > 0;
      case Op.BitCount:
      case Op.BitReverse:
      case Op.BitInsert:
      case Op.UBitExtract:
      case Op.SBitExtract:
        return type.bits === 32 && this.structured;
      case Op.UDivRem:
        return false;
      case Op.Relayout:
        return this.binary.version >= 0x0104;
      default:
        return glslOf[op] === 0 || this.glslSet !== undefined;
    }
  }

  cost(): undefined {
    return undefined;
  }

  missingCapability(type: Type): string | undefined {
    return this.computes(type) || type.bits === 64
      ? undefined
      : enumerantName("Capability", arithmeticCapability(type)!);
  }

  wordForm(opaque: Value): WordForm {
    return wordFormOf(opaque, this.module, this);
  }

  onWords(opaque: Value, type: Type, args: Value[]): Value {
    return copyOnWords(opaque, type, args, this.module);
  }

  localPointer(pointee: Type): Type {
    return this.module.types.pointer(pointee, Space.Local, StorageClass.Function);
  }

  isFreelyIndexable(pointer: Value): boolean {
    // Push constants, and arrays of descriptors, take only indices that all lanes agree on.
    return pointer.type.storage === StorageClass.Input || (this.layout.needsView(pointer) && pointer.op === Op.Access);
  }

  isBoundsChecked(pointer: Value): boolean {
    return !this.isOpenCl && this.layout.needsView(pointer);
  }

  rounding(bits: number): Rounding {
    const truncating = this.entriesWith(ExecutionMode.RoundingModeRTZ, bits);
    if (truncating === 0)
      return this.hasMode(ExecutionMode.RoundingModeRTPINTEL, ExecutionMode.RoundingModeRTNINTEL)
        ? Rounding.Exact
        : Rounding.NearestEven;
    // Functions are shared between entry points, so the mode counts only if they all declare it.
    const entries = new Set(this.module.globals.filter(({ op }) => op === Op.EntryPoint).map(({ args }) => args[0]));
    return truncating === entries.size ? Rounding.TowardZero : Rounding.Exact;
  }

  flushesDenormals(bits: number): boolean {
    return this.entriesWith(ExecutionMode.DenormFlushToZero, bits) > 0;
  }

  permitsRelaxedMath(): boolean {
    // OpenCL permits nothing by default, and these modes take Vulkan's permission back.
    return this.structured && !this.hasMode(ExecutionMode.SignedZeroInfNanPreserve, ExecutionMode.FPFastMathDefault);
  }

  specialize(values: Readonly<Record<string, string>>, onFixed: (old: Value, constant: Value) => void): void {
    specialize(this.module, values, onFixed);
  }

  verify(func: Func): void {
    if (this.structured) verifyStructure(func);
  }

  legalize(): void {
    for (const func of this.module.functions) if (func.blocks.length > 0) legalizeFunction(func, this);
    this.layout.views.finish();
    declareAllowedFeatures(this.module, this, this.granted);
  }

  dropUnusedFeatures(onDropped: (declaration: Value) => void): string[] {
    return dropUnusedFeatures(this.module, this, onDropped);
  }

  describe(value: Value): string {
    return describe(value, this.sets);
  }

  nameOf(value: Value): string | undefined {
    const entry = value.users.find(({ op, args }) => op === Op.EntryPoint && args[0] === value);
    const name = annotationsOf(value).find(({ code }) => code === Spv.OpName);
    return entry !== undefined ? readString(entry.literals, 2) : name && readString(name.literals, 0);
  }

  /** May it be computed with, and not only stored? */
  private computes(type: Type): boolean {
    if (type.bits <= 1 || type.bits === 32) return true;
    const capability = arithmeticCapability(type);
    return capability === undefined || this.declares(capability) || this.granted.includes(capability);
  }

  /** Handles and logical pointers must be traceable to their variable, so they pass through no phi. */
  private isPlainValue(type: Type): boolean {
    if (type.bits > 0) return this.computes(type);
    if (type.kind === Kind.Pointer) {
      return (
        type.storage === StorageClass.PhysicalStorageBuffer ||
        this.addressing === AddressingModel.Physical32 ||
        this.addressing === AddressingModel.Physical64
      );
    }
    if (!type.isComposite) return VALUE_TYPES.includes(type.declaration?.code ?? Spv.OpNop);
    const parts = type.kind === Kind.Struct ? type.members : [type.element!];
    return (this.plain[type.id] ??= parts.every((part) => this.isPlainValue(part)));
  }

  private entriesWith(mode: ExecutionMode, bits: number): number {
    let count = 0;
    for (const { literals } of this.modes) if (literals[1] === mode && literals[2] === bits) count++;
    return count;
  }

  private hasMode(...modes: ExecutionMode[]): boolean {
    return this.modes.some(({ literals }) => modes.includes(literals[1]));
  }
}
