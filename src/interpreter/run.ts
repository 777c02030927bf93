import { wrap, type Bits } from "../ir/bits.js";
import { Role } from "../ir/execution.js";
import { Kind, type Type } from "../ir/types.js";
import { Byte } from "./bytes.js";
import { Pointer, stop, Trait, type Datum, type Scalar } from "./datum.js";
import { encodeFloat } from "./floats.js";
import { mix } from "./hash.js";
import type { Inputs } from "./inputs.js";
import type { Layout } from "./layout.js";
import { Memory } from "./memory.js";
import type { Event } from "./trace.js";

/** What an instruction does with its operands. It may not keep the array. */
export type Compute = (operands: readonly Datum[], run: Run) => Datum;

export const ADDRESS_BITS = 48;
/** An address with these top bits is a position in `Run.held`. */
const HELD = 0x7ff7n;

/**
 * The state of one invocation, apart from its values.
 *
 * A strict run keeps track of what is undefined, so that nothing is expected of it. Any other run does as a device
 * does, and carries on with arbitrary bits: those then show if they reach anything that was defined in the strict one.
 */
export class Run {
  readonly trace: Event[] = [];
  /** Of the arrays whose length a tunable constant decides. */
  readonly lengths = new Map<Type, number>();
  /** How many effects have written, so that an operation that reads gives something new after each. */
  epoch = 0;
  effects = 0;
  /** Those at which other invocations have rewritten memory. */
  private barriers = 0;
  private readonly memories = new Map<string, Memory>();
  /** The pointers that were stored, and have no address. */
  private readonly held: Pointer[] = [];
  private readonly garbage: number;

  constructor(
    readonly inputs: Inputs,
    readonly layout: Layout,
    readonly isStrict: boolean,
    public stepsLeft: number,
  ) {
    this.garbage = mix(inputs.seed, 0xbad);
  }

  spend(steps: number): void {
    if ((this.stepsLeft -= steps) < 0) stop("too-long", "runs for too long");
  }

  /** The number of parts of a composite; undefined if it has no end. */
  lengthOf(type: Type): number | undefined {
    return type.count > 0 || type.kind !== Kind.Array ? type.count : this.lengths.get(type);
  }

  /** Pays for a visit to each part of a composite, and tells how many there are. */
  walk(type: Type): number {
    const count = this.lengthOf(type) ?? stop("unsupported", "holds a whole array of unknown length in one value");
    this.spend(count);
    return count;
  }

  /** A value of `type` with `leaf` for each of its scalars. */
  build(type: Type, leaf: (type: Type) => Datum): Datum {
    if (!type.isComposite) return leaf(type);
    const parts: Datum[] = [];
    for (let i = 0, count = this.walk(type); i < count; i++) parts.push(this.build(type.part(i), leaf));
    return parts;
  }

  undefined(type: Type): Datum {
    if (type.isComposite) return this.build(type, (leaf) => this.undefined(leaf));
    if (this.isStrict) return undefined;
    return type.kind === Kind.Pointer
      ? new Pointer(this.ownMemory(), 0, Trait.OutOfBounds)
      : wrap(this.garbage, type.bits || 32);
  }

  /** The result of float arithmetic, whose NaNs have no certain payload. */
  float(number: number, width: number): Scalar {
    return this.isStrict && Number.isNaN(number) ? NaN : encodeFloat(number, width);
  }

  /** Whatever `key` decides. */
  arbitrary(key: number, type: Type, role: Role): Datum {
    return this.build(type, (leaf) => {
      const bits = this.inputs.draw((key = mix(key, leaf.bits)), leaf, role);
      return leaf.kind === Kind.Pointer ? this.pointerAt(bits) : bits;
    });
  }

  ownMemory(): Memory {
    return new Memory(null, this.isStrict ? Byte.Undefined : this.garbage & 0xff);
  }

  outsideMemory(name: string, role: Role, mayAlias: boolean): Memory {
    const source = this.inputs.source(name, role, mayAlias);
    let memory = this.memories.get(source.name);
    if (memory === undefined) {
      this.memories.set(source.name, (memory = new Memory(source, Byte.Undefined, source.name)));
      this.admitOthers(memory);
    }
    return memory;
  }

  /** What buffer addresses and a kernel's pointers point into. */
  get device(): Memory {
    return this.outsideMemory("device memory", Role.Data, false);
  }

  pointerAt(address: Bits): Pointer {
    const bits = BigInt(address);
    const offset = Number(BigInt.asUintN(ADDRESS_BITS, bits));
    return (
      (bits >> BigInt(ADDRESS_BITS) === HELD ? this.held.at(offset) : undefined) ?? new Pointer(this.device, offset)
    );
  }

  /** Bits from which `pointerAt` finds it again. Only those of device memory mean the same in another run. */
  addressOf(pointer: Pointer): bigint {
    if (pointer.memory === this.device && pointer.traits === Trait.None) return BigInt(pointer.offset);
    return (HELD << BigInt(ADDRESS_BITS)) | BigInt(this.held.push(pointer) - 1);
  }

  passBarrier(): void {
    if (this.inputs.mood.isCrowded !== true) return;
    this.spend(this.memories.size);
    this.barriers++;
    for (const memory of this.memories.values()) this.admitOthers(memory);
  }

  private admitOthers(memory: Memory): void {
    const { inputs, barriers } = this;
    const first = inputs.sources.get(memory.name)!;
    if (barriers === 0 || !first.isShared) return;
    memory.restart(inputs.afterBarrier(first, barriers));
  }
}
