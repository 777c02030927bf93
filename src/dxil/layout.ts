import type { MemoryLayout } from "../ir/target.js";
import { Space, type Type, type Types } from "../ir/types.js";
import type { Value } from "../ir/value.js";

const MAX_LANES = 4;
const WORD_BYTES = 4;

/** Only raw and structured buffers have wider accesses, and their pointers are byte offsets already. */
export class BufferLayout implements MemoryLayout {
  constructor(private readonly types: Types) {}

  stride(): undefined {
    return undefined;
  }

  memberOffset(): undefined {
    return undefined;
  }

  isDescriptorArray(): boolean {
    return false;
  }

  integerAddress(): null {
    return null;
  }

  missingCapability(): undefined {
    return undefined;
  }

  /** An element of a structured buffer may be made of halves. A word's own access says that it is aligned. */
  rootAlignment({ args }: Value): number {
    return args.length === 1 ? WORD_BYTES : 1;
  }

  isFragment({ type }: Value): boolean {
    const { bits, lanes } = type.element!;
    return type.space === Space.Buffer && bits <= 32 && lanes < MAX_LANES;
  }

  /** More lanes of the first piece's own type, which need no more alignment than one does. */
  wideType({ type }: Value, bytes: number, alignment: number): Type | null {
    const { scalar, bits } = type.element!;
    const lanes = (8 * bytes) / bits;
    return Number.isInteger(lanes) && lanes <= MAX_LANES && 8 * alignment >= bits
      ? this.types.vector(scalar, lanes)
      : null;
  }

  /** Direct3D checks each word of an access against the buffer's range by itself. */
  mayStraddleBounds({ type }: Value): boolean {
    return type.element!.bits < 32;
  }

  hasShortRange({ type }: Value): boolean {
    return type.space === Space.Buffer;
  }

  needsView(): boolean {
    return false;
  }

  view(): never {
    throw new Error("DXIL's buffers need no views");
  }
}
