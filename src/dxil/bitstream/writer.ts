import type { Bits } from "../../ir/bits.js";
import type { BlockId } from "../codes.js";
import {
  Builtin,
  CHAR6_ALPHABET,
  Encoding,
  SET_BLOCK_ID,
  TOP_LEVEL_WIDTH,
  type Abbreviation,
  type Field,
} from "./abbreviation.js";
import type { RawRecord } from "./records.js";

/** An abbreviation, and the id that it has in its block. */
export interface Defined {
  readonly id: number;
  readonly fields: Abbreviation;
}

/** Writes LLVM's bitstream. A record is its operands, each given to `push`, and then a call of `record`. */
export class BitWriter {
  private words = new Int32Array(1024);
  private length = 0;
  /** The bits that do not fill a word yet, and how many they are. */
  private pending = 0;
  private used = 0;

  private width = TOP_LEVEL_WIDTH;
  private nextId = Builtin.Count;
  private readonly open: { width: number; nextId: number; start: number }[] = [];
  private readonly inherited = new Map<BlockId, number>();

  private operands = new Int32Array(256);
  private count = 0;
  /** The upper halves of the current record's operands, by position. */
  private readonly high = new Map<number, number>();

  constructor() {
    this.fixed(0xdec04342 | 0, 32);
  }

  finish(): Uint8Array {
    return new Uint8Array(this.words.buffer.slice(0, 4 * this.length));
  }

  enter(id: BlockId, width: number): void {
    this.fixed(Builtin.EnterBlock, this.width);
    this.vbr(id, 8);
    this.vbr(width, 4);
    this.align();
    this.fixed(0, 32);
    this.open.push({ width: this.width, nextId: this.nextId, start: this.length });
    this.width = width;
    this.nextId = this.inherited.get(id) ?? Builtin.Count;
  }

  exit(): void {
    this.fixed(Builtin.EndBlock, this.width);
    this.align();
    const { width, nextId, start } = this.open.pop()!;
    this.words[start - 1] = this.length - start;
    this.width = width;
    this.nextId = nextId;
  }

  define(fields: Abbreviation): Defined {
    this.fixed(Builtin.Define, this.width);
    this.vbr(fields.length, 5);
    for (const { encoding, value } of fields) {
      if (encoding === Encoding.Literal) this.fixed(1, 1);
      else this.fixed(encoding << 1, 4);
      if (encoding <= Encoding.Vbr) this.vbr(value, encoding === Encoding.Literal ? 8 : 5);
    }
    return { id: this.nextId++, fields };
  }

  /** In the block-info block: defines abbreviations for every block with this id. */
  defineFor<K extends string>(id: BlockId, abbreviations: Record<K, Abbreviation>): Record<K, Defined> {
    this.push(id).record(SET_BLOCK_ID);
    this.nextId = Builtin.Count;
    const defined = Object.entries<Abbreviation>(abbreviations).map(([name, fields]) => [name, this.define(fields)]);
    this.inherited.set(id, this.nextId);
    return Object.fromEntries(defined) as Record<K, Defined>;
  }

  push(operand: number): this {
    if (this.count === this.operands.length) this.operands = doubled(this.operands);
    this.operands[this.count++] = operand;
    return this;
  }

  /** An operand of up to 64 bits, for a VBR field. */
  pushWords(low: number, high: number): this {
    if (high !== 0) this.high.set(this.count, high);
    return this.push(low);
  }

  pushWide(operand: Bits): this {
    if (typeof operand === "number") return this.push(operand);
    return this.pushWords(Number(operand & 0xffffffffn), Number(operand >> 32n));
  }

  /** The sign goes in the lowest bit, under the magnitude. */
  pushSigned(operand: Bits): this {
    if (typeof operand === "bigint")
      return this.pushWide(BigInt.asUintN(64, operand < 0 ? 1n - 2n * operand : 2n * operand));
    const magnitude = Math.abs(operand);
    return this.pushWords((magnitude << 1) | (operand >>> 31), magnitude >>> 31);
  }

  pushAll(operands: readonly number[]): this {
    for (let i = 0; i < operands.length; i++) this.push(operands[i]);
    return this;
  }

  pushText(text: string): this {
    for (let i = 0; i < text.length; i++) this.push(text.charCodeAt(i));
    return this;
  }

  raw({ code, operands }: RawRecord): void {
    this.pushAll(operands).record(code);
  }

  /** The operands must fit `abbreviation`. */
  record(code: number, abbreviation: Defined | null = null): void {
    if (abbreviation === null) {
      this.fixed(Builtin.Unabbreviated, this.width);
      this.vbr(code, 6);
      this.vbr(this.count, 6);
      for (let i = 0; i < this.count; i++) this.vbrOperand(i, 6);
    } else {
      this.fixed(abbreviation.id, this.width);
      this.abbreviated(code, abbreviation.fields);
    }
    this.count = 0;
    if (this.high.size > 0) this.high.clear();
  }

  private abbreviated(code: number, fields: Abbreviation): void {
    if (fields[0].encoding === Encoding.Fixed) this.fixed(code, fields[0].value);
    for (let i = 0; i < fields.length - 1; i++) {
      if (fields[i + 1].encoding === Encoding.Array) {
        this.vbr(this.count - i, 6);
        for (let at = i; at < this.count; at++) this.operand(at, fields[i + 2]);
        return;
      }
      this.operand(i, fields[i + 1]);
    }
  }

  private operand(index: number, { encoding, value }: Field): void {
    const operand = this.operands[index];
    if (encoding === Encoding.Vbr) this.vbrOperand(index, value);
    else if (encoding === Encoding.Fixed) this.fixed(operand, value);
    else if (encoding === Encoding.Char6) this.fixed(CHAR6_ALPHABET.indexOf(String.fromCharCode(operand)), value);
  }

  private vbrOperand(index: number, width: number): void {
    let low = this.operands[index];
    const more = 1 << (width - 1);
    for (let high = this.high.size > 0 ? (this.high.get(index) ?? 0) : 0; high !== 0; high >>>= width - 1) {
      this.fixed((low & (more - 1)) | more, width);
      low = (low >>> (width - 1)) | (high << (33 - width));
    }
    this.vbr(low, width);
  }

  private vbr(value: number, width: number): void {
    const more = 1 << (width - 1);
    for (; value >>> (width - 1) !== 0; value >>>= width - 1) this.fixed((value & (more - 1)) | more, width);
    this.fixed(value, width);
  }

  private fixed(value: number, width: number): void {
    const { used } = this;
    this.pending |= value << used;
    if ((this.used = used + width) < 32) return;
    if (this.length === this.words.length) this.words = doubled(this.words);
    this.words[this.length++] = this.pending;
    this.pending = (value >>> 1) >>> (31 - used);
    this.used -= 32;
  }

  private align(): void {
    if (this.used > 0) this.fixed(0, 32 - this.used);
  }
}

function doubled(words: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(2 * words.length);
  larger.set(words);
  return larger;
}
