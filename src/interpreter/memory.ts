// All memory is bytes, so that every view of it sees what the others wrote.
import type { Bits } from "../ir/bits.js";
import type { Role } from "../ir/execution.js";
import { Kind, type Type } from "../ir/types.js";
import { Byte, byteOf, Bytes } from "./bytes.js";
import type { Scalar } from "./datum.js";
import { hashText } from "./hash.js";
import type { Inputs } from "./inputs.js";

/** The bytes of a scalar, a pointer or an opaque value. */
export function scalarSize({ bits }: Type): number {
  return bits === 0 ? 8 : (bits + 7) >> 3;
}

/** What outside memory holds before a run. The first read of a byte decides it, for both modules. */
export class Source {
  readonly key: number;
  /** What was drawn, in order. */
  readonly drawn: { offset: number; bits: Bits }[] = [];
  private readonly bytes = new Bytes();

  constructor(
    private readonly inputs: Inputs,
    readonly name: string,
    readonly role: Role,
    /** Other invocations may write it. */
    readonly isShared: boolean,
    /** The name that it had before any barrier. */
    readonly firstName = name,
  ) {
    this.key = hashText(name);
  }

  /** Byte `index` of the scalar at `offset`. */
  byte(offset: number, index: number, type: Type): number {
    const { bytes } = this;
    if (bytes.get(offset + index) === Byte.Untouched) {
      const size = scalarSize(type);
      const bits = this.inputs.content(this, offset, type);
      this.drawn.push({ offset, bits });
      for (let i = 0; i < size; i++)
        if (bytes.get(offset + i) === Byte.Untouched) bytes.set(offset + i, byteOf(bits, i, size));
    }
    return bytes.get(offset + index);
  }
}

/** A variable or a buffer, as one run has left it. */
export class Memory {
  private written = new Bytes();

  constructor(
    /** Null for the invocation's own memory. */
    public source: Source | null,
    /** What its own memory holds at first. */
    private readonly blank: number,
    readonly name = "",
  ) {}

  /** Forgets what was written, as if someone else had written over it. */
  restart(source: Source): void {
    this.source = source;
    this.written = new Bytes();
  }

  read(offset: number, type: Type): Scalar {
    const size = scalarSize(type);
    let low = 0;
    let high = 0;
    let nanBytes = 0;
    for (let i = 0; i < size; i++) {
      let byte = this.written.get(offset + i);
      if (byte === Byte.Untouched) byte = this.source === null ? this.blank : this.source.byte(offset, i, type);
      if (byte === (i === size - 1 ? Byte.NanTop : Byte.NanRest)) nanBytes++;
      else if (byte < 0) return undefined;
      else if (i < 4) low |= byte << (8 * i);
      else high |= byte << (8 * i - 32);
    }
    if (nanBytes > 0) return nanBytes === size && type.isFloat ? NaN : undefined;
    if (type.bits === 64 || type.kind === Kind.Pointer) return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
    return type.bits === 1 ? low & 1 : (low ^ high) >>> 0;
  }

  write(offset: number, size: number, scalar: Scalar): void {
    this.written.write(offset, size, scalar);
  }
}
