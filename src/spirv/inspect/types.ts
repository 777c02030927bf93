// Types as reflection shows them. A type is named by where it is declared.
import { MAX_TYPE_DEPTH } from "../../ir/limits.js";
import {
  arrayOf,
  matrixText,
  shortName,
  StructTable,
  vectorText,
  wholeNumber,
  type Dimension,
  type Member,
  type Struct,
  type Typed,
} from "../../ir/reflection.js";
import { Decoration, Spv, StorageClass } from "../grammar/generated/enums.js";
import { enumerantName, opcodeName } from "../grammar/index.js";
import type { Defaults } from "./defaults.js";
import type { Notes, Outline } from "./outline.js";

/** The words of an `OpTypeImage`. */
// prettier-ignore
export const enum ImageField { Texel = 2, Dim, Depth, Arrayed, Multisampled, Sampled, Format }

/** In `ImageField.Dim`. */
// prettier-ignore
export const enum Dim { Line = 0, Cube = 3, Rect, Buffer, SubpassData }

/** In `ImageField.Sampled`. */
export const STORAGE_IMAGE = 2;

const NAMES: Partial<Record<Spv, string>> = {
  [Spv.OpTypeVoid]: "void",
  [Spv.OpTypeBool]: "bool",
  [Spv.OpTypeSampler]: "sampler",
  [Spv.OpTypeAccelerationStructureKHR]: "accelerationStructure",
};

/** Pointers may lead in a circle, and are followed only so far. */
const MAX_POINTERS = 4;

export class ReflectedTypes {
  private readonly table = new StructTable<number>();
  /** Of each struct. NaN unless the module states its layout. */
  private readonly sizes = new Map<number, number>();

  constructor(
    private readonly outline: Outline,
    private readonly defaults: Defaults,
  ) {
    // Members come before their struct, so one sweep does it.
    for (const at of outline.all(Spv.OpTypeStruct)) this.sizes.set(at, this.endOf(at));
  }

  describe(type: number, pointers = 0): Omit<Typed, "name"> {
    const { outline } = this;
    const { element, array } = this.unwrap(type);
    const id = outline.word(element, 1);
    if (outline.opcode(element) === Spv.OpTypeStruct)
      return arrayOf(
        { type: shortName(outline.notesOf(id).name) || `%${id}`, struct: this.table.indexOf(element) },
        array,
      );
    if (outline.opcode(element) !== Spv.OpTypePointer) return arrayOf({ type: this.text(element) }, array);
    const pointee =
      pointers < MAX_POINTERS ? this.describe(outline.operand(element, 3), pointers + 1) : { type: "..." };
    return arrayOf({ type: `${pointee.type}*`, struct: pointee.struct }, array);
  }

  /** Those that `describe` has met, and all that they lead to. */
  structs(): Struct[] {
    return this.table.list((at) => ({
      name: this.notesOf(at).name,
      size: wholeNumber(this.sizeOf(at)),
      members: this.members(at).map(([type, notes]) => this.member(type, notes)),
    }));
  }

  /** What is inside any arrays, and their dimensions. */
  unwrap(type: number): { element: number; array: Dimension[] } {
    const array: Dimension[] = [];
    for (; this.isArray(type) && array.length < MAX_TYPE_DEPTH; type = this.outline.operand(type, 2))
      array.push(this.dimension(type));
    return { element: type, array };
  }

  dimension(array: number): Dimension {
    const length = this.defaults.of(this.outline.word(array, 3));
    return {
      length: wholeNumber(Number(length?.bits)),
      specId: length?.specId,
      stride: this.notesOf(array).get(Decoration.ArrayStride),
    };
  }

  members(struct: number): [type: number, notes: Notes][] {
    const { outline } = this;
    if (outline.opcode(struct) !== Spv.OpTypeStruct) return [];
    const notes = this.notesOf(struct);
    return Array.from(outline.wordsFrom(struct, 2), (id, i) => [outline.definition(id), notes.member(i)]);
  }

  notesOf(type: number): Notes {
    return this.outline.notesOf(this.outline.word(type, 1));
  }

  /** In bytes, or NaN. The layout of a matrix is stated on the `member` that holds it. */
  sizeOf(type: number, member?: Notes): number {
    const { outline } = this;
    const count = outline.word(type, 3);
    switch (outline.opcode(type)) {
      case Spv.OpTypeVector:
        return count * this.scalarSize(outline.operand(type, 2));
      case Spv.OpTypeMatrix: {
        const rows = outline.word(outline.operand(type, 2), 3);
        return (member?.has(Decoration.RowMajor) ? rows : count) * (member?.get(Decoration.MatrixStride) ?? NaN);
      }
      case Spv.OpTypeArray: {
        const { length = NaN, stride = NaN } = this.dimension(type);
        return length * stride;
      }
      case Spv.OpTypeRuntimeArray:
        return 0;
      case Spv.OpTypeStruct:
        return this.sizes.get(type) ?? NaN;
      case Spv.OpTypePointer:
      case Spv.OpTypeUntypedPointerKHR:
        return outline.word(type, 2) === StorageClass.PhysicalStorageBuffer ? 8 : NaN;
      default:
        return this.scalarSize(type);
    }
  }

  /** That of the member which lies last. HLSL may put it inside the padding that ends an array or a matrix. */
  private endOf(struct: number): number {
    let [last, end] = [0, 0];
    for (const [type, notes] of this.members(struct)) {
      const offset = notes.get(Decoration.Offset);
      if (offset === undefined) return NaN;
      if (offset >= last) [last, end] = [offset, offset + this.sizeOf(type, notes)];
    }
    return end;
  }

  private scalarSize(type: number): number {
    const opcode = this.outline.opcode(type);
    return opcode === Spv.OpTypeInt || opcode === Spv.OpTypeFloat ? this.outline.word(type, 2) / 8 : NaN;
  }

  private isArray(type: number): boolean {
    const opcode = this.outline.opcode(type);
    return opcode === Spv.OpTypeArray || opcode === Spv.OpTypeRuntimeArray;
  }

  private member(type: number, notes: Notes): Member {
    const offset = notes.get(Decoration.Offset);
    const matrixStride = notes.get(Decoration.MatrixStride);
    return {
      name: notes.name,
      ...this.describe(type),
      offset,
      size: offset === undefined ? undefined : wholeNumber(this.sizeOf(type, notes)),
      matrixStride,
      rowMajor: matrixStride === undefined ? undefined : notes.has(Decoration.RowMajor),
      builtIn: builtInOf(notes),
      location: notes.get(Decoration.Location),
    };
  }

  private text(type: number): string {
    const { outline } = this;
    const part = outline.operand(type, 2);
    switch (outline.opcode(type)) {
      case Spv.OpTypeVector:
        return vectorText(this.scalarText(part), outline.word(type, 3));
      case Spv.OpTypeMatrix:
        return matrixText(this.scalarText(outline.operand(part, 2)), outline.word(type, 3), outline.word(part, 3));
      case Spv.OpTypeImage:
        return `image${this.imageText(type)}`;
      case Spv.OpTypeSampledImage:
        return `sampledImage${this.imageText(part)}`;
      default:
        return this.scalarText(type);
    }
  }

  private imageText(image: number): string {
    const { outline } = this;
    const when = (field: ImageField, text: string): string => (outline.word(image, field) === 1 ? text : "");
    const traits =
      when(ImageField.Multisampled, "MS") + when(ImageField.Arrayed, "Array") + when(ImageField.Depth, "Depth");
    return `${enumerantName("Dim", outline.word(image, ImageField.Dim))}${traits}<${this.scalarText(outline.operand(image, ImageField.Texel))}>`;
  }

  private scalarText(type: number): string {
    const { outline } = this;
    const opcode = outline.opcode(type);
    if (opcode === Spv.OpTypeInt) return `${outline.word(type, 3) ? "int" : "uint"}${outline.word(type, 2)}`;
    if (opcode !== Spv.OpTypeFloat)
      return type === 0 ? "unknown" : (NAMES[opcode] ?? opcodeName(opcode).replace("OpType", ""));
    return outline.length(type) > 3
      ? enumerantName("FPEncoding", outline.word(type, 3))
      : `float${outline.word(type, 2)}`;
  }
}

export function builtInOf(notes: Notes): string | undefined {
  const builtIn = notes.get(Decoration.BuiltIn);
  return builtIn === undefined ? undefined : enumerantName("BuiltIn", builtIn);
}
