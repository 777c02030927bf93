import type { Bits } from "../../ir/bits.js";
import { listOfWords } from "../../ir/lists.js";
import type { BlockId } from "../codes.js";
import { malformed } from "../errors.js";
import { describeBlock, Slot, type BitBlock, type Bitstream } from "./parse.js";

/** A record that is written back as it came. */
export interface RawRecord {
  readonly code: number;
  readonly operands: readonly number[];
}

/** A cursor over the records of one block, and over the operands of the current one. */
export class Records {
  code = 0;
  /** The current record's position in the block. */
  index = -1;
  private readonly data: Uint32Array;
  private start = -1;
  private at = 0;
  private end = 0;

  constructor(
    readonly stream: Bitstream,
    readonly block: BitBlock,
  ) {
    this.data = stream.data;
  }

  /** A cursor for each block of one kind within this one. */
  within(id: BlockId): Records[] {
    return this.block.blocks.filter((block) => block.id === id).map((block) => new Records(this.stream, block));
  }

  advance(): boolean {
    if (this.index + 1 >= this.block.records.length) return false;
    this.seek(this.index + 1);
    return true;
  }

  seek(index: number): void {
    const start = (this.start = this.block.records[(this.index = index)]);
    this.code = this.data[start + Slot.Code];
    this.at = start + Slot.Operands;
    this.end = this.data[start + Slot.End];
  }

  get byteOffset(): number {
    return this.start < 0 ? this.block.byteOffset : this.data[this.start + Slot.ByteOffset];
  }

  /** How many operands have not been taken. */
  get left(): number {
    return this.end - this.at;
  }

  /** The low word of the next operand. */
  next(): number {
    if (this.at === this.end) this.fail("it has too few operands");
    return this.data[this.at++];
  }

  /** The high word of the operand that was taken last. */
  high(): number {
    return this.stream.high.get(this.at - 1) ?? 0;
  }

  /** The next operand whole: a bigint if it has more than 32 bits. */
  wide(): Bits {
    const low = this.next();
    const high = this.high();
    return high === 0 ? low : (BigInt(high) << 32n) | BigInt(low);
  }

  rest(): number[] {
    const rest = listOfWords(this.data, this.at, this.end);
    this.at = this.end;
    return rest;
  }

  /** The remaining operands as bytes, one character each. */
  text(): string {
    const bytes = Buffer.allocUnsafe(this.left);
    for (let i = 0; i < bytes.length; i++) bytes[i] = this.data[this.at++];
    return bytes.toString("latin1");
  }

  raw(): RawRecord {
    return { code: this.code, operands: this.rest() };
  }

  /** The entry of `table` that `index` names. */
  lookUp<T>(table: readonly T[], index: number, what: string): T {
    return table[index] ?? this.fail(`it refers to ${what} ${index}, which is not defined`);
  }

  fail(reason: string): never {
    const block = describeBlock(this.block.id);
    return malformed(reason, this.byteOffset, this.start < 0 ? block : `a record with code ${this.code} of ${block}`);
  }
}
