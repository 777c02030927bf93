// The demands that the grammar does not list, because they follow from types.
import { Op } from "../../ir/op.js";
import { onlyMoves } from "../features.js";
import { Decoration, Spv, StorageClass } from "../grammar/generated/enums.js";
import type { InstructionSpec } from "../grammar/index.js";
import { opOfCore } from "../opcodes.js";
import type { Outline } from "./outline.js";
import { Dim, ImageField, STORAGE_IMAGE } from "./types.js";

/** Says that the instruction needs one of `capabilities`, which come in the order in which they are to be blamed. */
type Need = (...capabilities: string[]) => void;

const BYTES = 1;
const SHORTS = 2;

/** By storage class: the capabilities that let it hold 8-bit numbers, and 16-bit ones. */
const BUFFERS = [
  ["StorageBuffer8BitAccess", "UniformAndStorageBuffer8BitAccess"],
  ["StorageBuffer16BitAccess", "UniformAndStorageBuffer16BitAccess"],
];
const STORAGE: Partial<Record<StorageClass, string[][]>> = {
  [StorageClass.StorageBuffer]: BUFFERS,
  [StorageClass.PhysicalStorageBuffer]: BUFFERS,
  [StorageClass.Uniform]: BUFFERS.map((names) => names.toReversed()),
  [StorageClass.PushConstant]: [["StoragePushConstant8"], ["StoragePushConstant16"]],
  [StorageClass.Input]: [[], ["StorageInputOutput16"]],
  [StorageClass.Output]: [[], ["StorageInputOutput16"]],
  [StorageClass.Workgroup]: [
    ["WorkgroupMemoryExplicitLayout8BitAccessKHR"],
    ["WorkgroupMemoryExplicitLayout16BitAccessKHR"],
  ],
};

/** What a storage image needs. */
const STORAGE_IMAGES: Partial<Record<Dim, string>> = {
  [Dim.Line]: "Image1D",
  [Dim.Rect]: "ImageRect",
  [Dim.Buffer]: "ImageBuffer",
};

export class UnlistedDemands {
  /** By type: the capability that computing with it takes, and the narrow numbers inside it. */
  private readonly arithmetic = new Map<number, string | undefined>();
  private readonly narrow = new Map<number, number>();

  constructor(private readonly outline: Outline) {}

  /** Instructions must come in order. */
  visit(at: number, spec: InstructionSpec, need: Need): void {
    const { outline } = this;
    const opcode = outline.opcode(at);
    if (spec.declaresType) return this.visitType(at, need);

    // Its users say more.
    if (opcode >= Spv.OpConstant && opcode <= Spv.OpConstantNull) return;

    const operandType = (offset: number): number => outline.typeOf(outline.operand(at, offset));
    const op: Op = opOfCore[opcode] ?? Op.Opaque;
    // A comparison or a conversion computes with its operand's type too.
    const readsOperand = spec.category === "Conversion" || spec.category === "Relational_and_Logical";
    const numbers = new Set(
      [outline.typeOf(at), readsOperand ? operandType(3) : 0].map((type) => this.arithmetic.get(type)),
    );
    for (const capability of numbers) {
      if (capability !== undefined && (capability.endsWith("64") || !onlyMoves(op))) need(capability);
    }

    if (
      spec.category === "Atomic" &&
      this.arithmetic.get(spec.hasType ? outline.typeOf(at) : operandType(4)) === "Int64"
    )
      need("Int64Atomics");
    const isRead = opcode === Spv.OpImageRead || opcode === Spv.OpImageSparseRead;
    if ((isRead || opcode === Spv.OpImageWrite) && this.lacksFormat(operandType(isRead ? 3 : 1)))
      need(isRead ? "StorageImageReadWithoutFormat" : "StorageImageWriteWithoutFormat");
  }

  /** An input attachment never states one, and needs no capability for that. */
  private lacksFormat(image: number): boolean {
    const { outline } = this;
    return outline.word(image, ImageField.Format) === 0 && outline.word(image, ImageField.Dim) !== Dim.SubpassData;
  }

  private visitType(at: number, need: Need): void {
    const { outline, narrow, arithmetic } = this;
    const opcode = outline.opcode(at);
    const part = outline.operand(at, 2);
    switch (opcode) {
      case Spv.OpTypeInt:
      case Spv.OpTypeFloat: {
        const width = outline.word(at, 2);
        narrow.set(at, width === 8 ? BYTES : width === 16 ? SHORTS : 0);
        if (opcode === Spv.OpTypeInt || outline.length(at) === 3)
          arithmetic.set(at, width === 32 ? undefined : `${opcode === Spv.OpTypeInt ? "Int" : "Float"}${width}`);
        return;
      }
      case Spv.OpTypeVector:
      case Spv.OpTypeMatrix:
      case Spv.OpTypeCooperativeMatrixKHR:
      case Spv.OpTypeCooperativeMatrixNV:
        arithmetic.set(at, arithmetic.get(part));
        return void narrow.set(at, narrow.get(part) ?? 0);
      case Spv.OpTypeRuntimeArray:
        if (this.isDescriptor(part)) need("RuntimeDescriptorArray");
        return void narrow.set(at, narrow.get(part) ?? 0);
      case Spv.OpTypeArray:
        return void narrow.set(at, narrow.get(part) ?? 0);
      case Spv.OpTypeStruct:
        return void narrow.set(
          at,
          outline.wordsFrom(at, 2).reduce((all, id) => all | (narrow.get(outline.definition(id)) ?? 0), 0),
        );
      case Spv.OpTypePointer: {
        const held = narrow.get(outline.operand(at, 3)) ?? 0;
        const [bytes = [], shorts = []] = STORAGE[outline.word(at, 2) as StorageClass] ?? [];
        if (held & BYTES) need(...bytes);
        if (held & SHORTS) need(...shorts);
        return;
      }
      case Spv.OpTypeImage:
        return this.visitImage(at, need);
      default:
    }
  }

  private visitImage(at: number, need: Need): void {
    const field = (offset: ImageField): number => this.outline.word(at, offset);
    const isStorage = field(ImageField.Sampled) === STORAGE_IMAGE;
    const isArray = field(ImageField.Arrayed) === 1;
    const dim: Dim = field(ImageField.Dim);
    const forDim = STORAGE_IMAGES[dim];
    if (isArray && dim === Dim.Cube) need(isStorage ? "ImageCubeArray" : "SampledCubeArray");
    if (isStorage && forDim !== undefined) need(forDim);
    if (isStorage && field(ImageField.Multisampled) === 1) {
      need("StorageImageMultisample");
      if (isArray) need("ImageMSArray");
    }
  }

  private isDescriptor(type: number): boolean {
    const { outline } = this;
    const opcode = outline.opcode(type);
    const notes = outline.notesOf(outline.word(type, 1));
    const isHandle =
      (opcode >= Spv.OpTypeImage && opcode <= Spv.OpTypeSampledImage) || opcode === Spv.OpTypeAccelerationStructureKHR;
    return isHandle || notes.has(Decoration.Block) || notes.has(Decoration.BufferBlock);
  }
}
