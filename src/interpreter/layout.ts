// Where the parts of a type lie: as the module states, and otherwise packed.
import type { Execution, MatrixLayout } from "../ir/execution.js";
import type { MemoryLayout } from "../ir/target.js";
import { Kind, type Type } from "../ir/types.js";
import { scalarSize } from "./memory.js";

/** The room that is left for an array whose length the module does not fix. */
export const MAX_OPEN_LENGTH = 1 << 16;

export interface Member {
  readonly offset: number;
  readonly matrix: MatrixLayout | undefined;
}

export class Layout {
  // By type id.
  private readonly structs: ({ members: Member[]; size: number } | undefined)[] = [];
  private readonly strides: (number | undefined)[] = [];

  constructor(
    private readonly stated: MemoryLayout,
    private readonly execution: Execution,
  ) {}

  member(struct: Type, index: number): Member {
    return this.struct(struct).members[index];
  }

  /** Between the parts of a vector, matrix or array, or between the pointees that a step passes. */
  stride(type: Type, matrix: MatrixLayout | undefined): number {
    const element = type.element!;
    if (type.kind === Kind.Vector) return matrix?.isRowMajor ? matrix.stride : scalarSize(element);
    if (type.kind === Kind.Matrix && matrix) return matrix.isRowMajor ? scalarSize(element.scalar) : matrix.stride;
    return (this.strides[type.id] ??=
      (type.kind === Kind.Matrix ? undefined : this.stated.stride(type)) ?? this.size(element, matrix));
  }

  private size(type: Type, matrix: MatrixLayout | undefined): number {
    if (!type.isComposite) return scalarSize(type);
    if (type.kind === Kind.Struct) return this.struct(type).size;
    if (type.kind === Kind.Matrix && matrix?.isRowMajor) return type.element!.count * matrix.stride;
    return (type.count || MAX_OPEN_LENGTH) * this.stride(type, matrix);
  }

  private struct(type: Type): { members: Member[]; size: number } {
    let struct = this.structs[type.id];
    if (struct === undefined) {
      let size = 0;
      const members = type.members.map((member, index) => {
        const matrix = this.execution.matrixLayout(type, index);
        const offset = this.stated.memberOffset(type, index) ?? size;
        size = Math.max(size, offset + this.size(member, matrix));
        return { offset, matrix };
      });
      this.structs[type.id] = struct = { members, size };
    }
    return struct;
  }
}
