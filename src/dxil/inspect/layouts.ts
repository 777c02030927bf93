// The members of constant and structured buffers, from a program's type annotations.
import { roundUp, type PackedLayout } from "../../ir/packed-layout.js";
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
} from "../../ir/reflection.js";
import { Kind, type Type } from "../../ir/types.js";
import type { Metadata } from "../metadata.js";
import { nameOf } from "../notes.js";
import type { Program } from "../program.js";
import { layoutOf } from "../sizes.js";
import { isNativeVector } from "../types.js";
import { textOf } from "./locations.js";
import { componentText, numberIn, taggedNode, taggedNumber } from "./tags.js";

// prettier-ignore
const enum FieldTag { Matrix = 2, Offset = 3, Name = 6, Component = 7 }
const STRUCT_ANNOTATIONS = 0;
const ROW_MAJOR = 1;
const ROW_BYTES = 16;

/** Annotations give a struct's layout in a constant buffer. In a structured buffer it is packed instead. */
interface Use {
  readonly type: Type;
  readonly isPacked: boolean;
}

export class Layouts {
  /** By struct: its size, then a list of tags for each member. */
  private readonly annotations = new Map<Type | undefined, Metadata | undefined>();
  private readonly uses = new Map<number, Use>();
  private readonly table = new StructTable<Use>();
  private readonly packed: PackedLayout;

  constructor(program: Program) {
    this.packed = layoutOf(program);
    const list = program.namedMetadata
      .get("dx.typeAnnotations")
      ?.find((node) => node.integer(0) === STRUCT_ANNOTATIONS);
    for (let i = 1; list !== undefined && i < list.operands.length; i += 2)
      this.annotations.set(list.child(i)?.value?.type, list.child(i + 1));
  }

  /** Undefined if the struct's annotations have been stripped. */
  block(struct: Type): Pick<Member, "type" | "struct"> | undefined {
    return this.annotations.has(struct) ? this.refer(struct, false) : undefined;
  }

  /** What a structured buffer holds, which is the first member of its own struct. */
  element(buffer: Type): Pick<Member, "type" | "struct"> | undefined {
    if (!this.annotations.has(buffer) || buffer.members.length === 0) return undefined;
    const { type, struct } = this.member({ type: buffer, isPacked: true }, 0);
    return { type, struct };
  }

  structs(): Struct[] {
    return this.table.list((use) => ({
      name: structName(use.type),
      size: wholeNumber(this.sizeOf(use)),
      members: use.type.members.map((_, i) => this.member(use, i)),
    }));
  }

  private refer(type: Type, isPacked: boolean): Pick<Member, "type" | "struct"> {
    const key = 2 * type.id + Number(isPacked);
    if (!this.uses.has(key)) this.uses.set(key, { type, isPacked });
    return { type: shortName(structName(type)), struct: this.table.indexOf(this.uses.get(key)!) };
  }

  private sizeOf({ type, isPacked }: Use): number {
    return isPacked ? this.packed.of(type).size : (numberIn(this.annotations.get(type), 0) ?? NaN);
  }

  private member({ type: struct, isPacked }: Use, index: number): Member {
    const tags = this.annotations.get(struct)?.child(index + 1);
    const matrix = taggedNode(tags, FieldTag.Matrix);
    const lengths: number[] = [];
    let type = struct.members[index];
    for (; type.kind === Kind.Array; type = type.element!) lengths.push(type.count);
    // A matrix is an array of vectors, alone or in a struct.
    if (matrix !== undefined && type.kind !== Kind.Struct) lengths.pop();

    const scalar = componentText(taggedNumber(tags, FieldTag.Component));
    const element =
      matrix !== undefined
        ? this.matrix(matrix, scalar, type, isPacked)
        : type.kind === Kind.Struct
          ? { ...this.refer(type, isPacked), size: this.sizeOf({ type, isPacked }) }
          : { type: vectorText(scalar, isNativeVector(type) ? type.count : 1), size: this.packed.of(type).size };

    let { size } = element;
    const array: Dimension[] = [];
    for (const length of lengths.reverse()) {
      const stride = strideOf(size, isPacked);
      array.unshift({ length: wholeNumber(length), stride: wholeNumber(stride) });
      size += (length - 1) * stride;
    }
    const offset = isPacked ? wholeNumber(this.packed.of(struct).offsets[index]) : taggedNumber(tags, FieldTag.Offset);
    return {
      name: textOf(taggedNode(tags, FieldTag.Name)),
      ...arrayOf(element, array),
      offset,
      size: wholeNumber(size),
    };
  }

  private matrix(
    annotation: Metadata,
    scalar: string,
    type: Type,
    isPacked: boolean,
  ): Omit<Member, "name"> & { size: number } {
    const [rows, columns, orientation] = [0, 1, 2].map((i) => numberIn(annotation, i) ?? 0);
    const rowMajor = orientation === ROW_MAJOR;
    const [vectors, lanes] = rowMajor ? [rows, columns] : [columns, rows];
    const vectorBytes = lanes * this.packed.of(type).alignment;
    const stride = strideOf(vectorBytes, isPacked);
    return {
      type: matrixText(scalar, columns, rows),
      size: (vectors - 1) * stride + vectorBytes,
      matrixStride: wholeNumber(stride),
      rowMajor,
    };
  }
}

/** In a constant buffer each element of an array begins a row. The last is not padded. */
function strideOf(size: number, isPacked: boolean): number {
  return isPacked ? size : roundUp(size, ROW_BYTES);
}

function structName({ declaration }: Type): string {
  return ((declaration && nameOf(declaration)) ?? "").replace(
    /^(hostlayout\.|dx\.alignment\.legacy\.)?(struct\.|class\.)?/,
    "",
  );
}
