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
    if (type.kind === Kind.Struct) {
      let [end, alignment] = [0, 1];
      const offsets = type.members.map((member) => {
        const extent = this.of(member);
        const offset = roundUp(end, extent.alignment);
        [end, alignment] = [offset + extent.size, Math.max(alignment, extent.alignment)];
        return offset;
      });
      return { size: roundUp(end, alignment), alignment, offsets };
    }
    if (type.element === null || type.kind === Kind.Pointer || type.kind === Kind.Function) {
      const size = this.rules.scalarBytes(type);
      return { size, alignment: size || 1, offsets: [] };
    }
    const { size, alignment } = this.of(type.element);
    return { size: Math.min(size * this.rules.lengthOf(type), Number.MAX_SAFE_INTEGER), alignment, offsets: [] };
  }
}
