import { Kind, type Type } from "./types.js";

export interface Extent {
  readonly size: number;
  readonly alignment: number;
  /** Of a struct's members. */
  readonly offsets: readonly number[];
}

/** What a format says of sizes. */
export interface SizeRules {
  /** Of a type without parts; 0 for a handle. */
  scalarBytes(type: Type): number;
  /** Of a vector, matrix or array. */
  lengthOf(type: Type): number;
  /** Of a composite whose layout the module states. */
  statedBytes?(type: Type): number | undefined;
}

export const roundUp = (bytes: number, multiple: number): number => Math.ceil(bytes / multiple) * multiple;

/** Each member at the next multiple of its alignment. */
export function structExtent(members: readonly Extent[]): Extent {
  let [end, alignment] = [0, 1];
  const offsets = members.map((member) => {
    const offset = roundUp(end, member.alignment);
    [end, alignment] = [offset + member.size, Math.max(alignment, member.alignment)];
    return offset;
  });
  return { size: roundUp(end, alignment), alignment, offsets };
}

/** Each scalar at a multiple of its own size, and no other padding. */
export class PackedLayout {
  private readonly known = new Map<Type, Extent>();

  constructor(private readonly rules: SizeRules) {}

  of(type: Type): Extent {
    let extent = this.known.get(type);
    if (extent === undefined) {
      extent = this.measure(type);
      this.known.set(type, (extent = { ...extent, size: this.rules.statedBytes?.(type) ?? extent.size }));
    }
    return extent;
  }

  private measure(type: Type): Extent {
    if (type.kind === Kind.Struct) return structExtent(type.members.map((member) => this.of(member)));
    if (type.element === null || type.kind === Kind.Pointer || type.kind === Kind.Function) {
      const size = this.rules.scalarBytes(type);
      return { size, alignment: size || 1, offsets: [] };
    }
    const { size, alignment } = this.of(type.element);
    return { size: Math.min(size * this.rules.lengthOf(type), Number.MAX_SAFE_INTEGER), alignment, offsets: [] };
  }
}
