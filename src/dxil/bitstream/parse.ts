// Expands LLVM's bitstream into plain records, all in one typed array.
import { checkLimit, MAX_ID_BOUND } from "../../ir/limits.js";
import { BlockId } from "../codes.js";
import { isBitcode, type Span } from "../container.js";
import { malformed } from "../errors.js";
import {
  Builtin,
  CHAR6_ALPHABET,
  Encoding,
  literal,
  SET_BLOCK_ID,
  TOP_LEVEL_WIDTH,
  type Abbreviation,
  type Field,
} from "./abbreviation.js";

/** What precedes a record's operands in `Bitstream.data`. */
export const enum Slot {
  Code,
  ByteOffset,
  End,
  Operands,
}

export interface BitBlock {
  readonly id: BlockId;
  readonly byteOffset: number;
  /** Where each of its records begins in `Bitstream.data`. */
  readonly records: number[];
  readonly blocks: BitBlock[];
}

export interface Bitstream {
  readonly data: Uint32Array;
  /** The upper halves of the few operands that have one, by position in `data`. */
  readonly high: ReadonlyMap<number, number>;
  readonly module: BitBlock;
}

const MAX_DEPTH = 8;
const MAX_FIELDS = 64;
/** Literal fields take no bits, so a small file could expand without end. Real ones stay under half of this. */
const MAX_WORDS_PER_BYTE = 6;
const MAX_WORDS = 2 ** 26;

export function describeBlock(id: BlockId): string {
  return id in BlockId ? `the ${BlockId[id]} block` : `block ${id}`;
}

export function parseBitstream(bitcode: Span): Bitstream {
  if (!isBitcode(bitcode.bytes)) malformed("it does not begin with BC C0 DE", bitcode.offset, "the bitcode");
  return new Parser(bitcode).parse();
}

class Parser {
  private readonly words: Int32Array;
  private position = 32;
  /** The end of the innermost block, in bits. */
  private limit: number;
  private current: BitBlock | null = null;
  private readonly inherited = new Map<BlockId, Abbreviation[]>();
  private entries = 0;

  private data: Uint32Array;
  private length = 0;
  private readonly high = new Map<number, number>();

  constructor(private readonly span: Span) {
    const { length } = span.bytes;
    // Reads look one word ahead.
    this.words = new Int32Array((length >> 2) + 2);
    new Uint8Array(this.words.buffer).set(span.bytes);
    this.limit = length * 8;
    this.data = new Uint32Array(Math.min(2 * length + 256, MAX_WORDS));
  }

  parse(): Bitstream {
    for (;;) {
      if (this.fixed(TOP_LEVEL_WIDTH) !== Builtin.EnterBlock) this.fail("a block should begin here");
      const module = this.block(0);
      if (module.id === BlockId.Module) return { data: this.data, high: this.high, module };
    }
  }

  private get byteOffset(): number {
    return this.span.offset + (Math.min(this.position, this.limit) >>> 3);
  }

  private fail(reason: string): never {
    return malformed(reason, this.byteOffset, this.current === null ? "the bitcode" : describeBlock(this.current.id));
  }

  /** From 1 to 32 bits, as a signed word. */
  private fixed(width: number): number {
    const { position, words } = this;
    if ((this.position = position + width) > this.limit) this.fail("it ends in the middle of a record");
    const shift = position & 31;
    const bits = (words[position >>> 5] >>> shift) | ((words[(position >>> 5) + 1] << 1) << (31 - shift));
    return bits & (-1 >>> (32 - width));
  }

  /** Returns the low word. The high one goes on record for the operand that is about to be stored. */
  private vbr(width: number): number {
    const more = 1 << (width - 1);
    let chunk = this.fixed(width);
    if ((chunk & more) === 0) return chunk;
    let low = chunk ^ more;
    let high = 0;
    for (let shift = width - 1; (chunk & more) !== 0; shift += width - 1) {
      if (shift >= 64) this.fail("a number has more than 64 bits");
      chunk = this.fixed(width);
      const bits = chunk & ~more;
      if (shift < 32) low |= bits << shift;
      high |= shift < 32 ? bits >>> (32 - shift) : bits << (shift - 32);
    }
    if (high !== 0) this.high.set(this.length, high >>> 0);
    return low;
  }

  /** A count, a width or an id. */
  private small(width: number): number {
    const { size } = this.high;
    const value = this.vbr(width);
    return value < 0 || this.high.size > size ? this.fail("a count or id is out of all proportion") : value;
  }

  private align(): void {
    this.position = (this.position + 31) & ~31;
  }

  private block(depth: number): BitBlock {
    const { limit, current, byteOffset } = this;
    const block: BitBlock = { id: this.small(8), byteOffset, records: [], blocks: [] };
    const width = this.small(4);
    this.align();
    const end = (this.fixed(32) >>> 0) * 32 + this.position;
    this.current = block;
    if (end > limit) this.fail("its length runs past what holds it, so the file may be cut short");
    if (width < 2 || width > 16) this.fail(`abbreviation ids cannot have ${width} bits`);
    if (depth > MAX_DEPTH) this.fail("blocks nest too deeply");

    this.limit = end;
    this.contents(block, width, depth);
    this.align();
    if (this.position !== end) this.fail("it ends before its length says");
    this.limit = limit;
    this.current = current;
    return block;
  }

  private contents(block: BitBlock, width: number, depth: number): void {
    const inherited = this.inherited.get(block.id) ?? [];
    const own: Abbreviation[] = [];
    let defining = block.id === BlockId.Info ? null : own;
    for (let id = this.fixed(width); id !== Builtin.EndBlock; id = this.fixed(width)) {
      if (++this.entries > MAX_ID_BOUND) checkLimit("The number of records", this.entries, MAX_ID_BOUND);
      if (id === Builtin.EnterBlock) {
        block.blocks.push(this.block(depth + 1));
      } else if (id === Builtin.Define) {
        (defining ?? this.fail("an abbreviation is defined for no block")).push(this.abbreviation());
      } else {
        const start = this.length;
        const index = id - Builtin.Count;
        if (index < 0) this.unabbreviated();
        else if (index < inherited.length) this.abbreviated(inherited[index]);
        else this.abbreviated(own[index - inherited.length] ?? this.fail(`abbreviation ${id} is not defined`));
        this.data[start + Slot.End] = this.length;
        block.records.push(start);
        if (block.id === BlockId.Info && this.data[start] === SET_BLOCK_ID) {
          const owner = this.data[start + Slot.Operands];
          this.inherited.set(owner, (defining = this.inherited.get(owner) ?? []));
        }
      }
    }
  }

  private abbreviation(): Abbreviation {
    const count = this.small(5);
    if (count === 0 || count > MAX_FIELDS) this.fail(`an abbreviation cannot have ${count} fields`);
    const fields = Array.from({ length: count }, () => this.field());
    fields.forEach(({ encoding }, i) => {
      if (encoding !== Encoding.Array && encoding !== Encoding.Blob) return;
      if (i === 0 || i !== count - (encoding === Encoding.Array ? 2 : 1) || fields[i - 1].encoding === Encoding.Array)
        this.fail("an abbreviation has an array or a blob out of place");
    });
    return fields;
  }

  private field(): Field {
    if (this.fixed(1) === 1) return literal(this.small(8));
    const encoding: Encoding = this.fixed(3);
    if (encoding < Encoding.Fixed || encoding > Encoding.Blob) this.fail(`there is no field encoding ${encoding}`);
    if (encoding > Encoding.Vbr) return { encoding, value: 0 };
    const value = this.small(5);
    if (value > 32 || (value === 1 && encoding === Encoding.Vbr)) this.fail(`a field cannot have ${value} bits`);
    return value === 0 ? literal(0) : { encoding, value };
  }

  /** Makes room for `count` more words. */
  private reserve(count: number): void {
    const needed = this.length + count;
    if (needed <= this.data.length) return;
    const most = MAX_WORDS_PER_BYTE * this.span.bytes.length + 1024;
    if (needed > most) this.fail(`a record with ${count} operands is more than the file can hold`);
    checkLimit("The number of operands", needed, MAX_WORDS);
    const data = new Uint32Array(Math.min(2 * needed, most, MAX_WORDS));
    data.set(this.data);
    this.data = data;
  }

  private begin(code: number, operands: number): void {
    this.reserve(Slot.Operands + operands);
    this.data[this.length + Slot.Code] = code;
    this.data[this.length + Slot.ByteOffset] = this.byteOffset;
    this.length += Slot.Operands;
  }

  private unabbreviated(): void {
    const code = this.small(6);
    const count = this.small(6);
    this.begin(code, count);
    const { data } = this;
    for (const end = this.length + count; this.length < end; this.length++) data[this.length] = this.vbr(6);
  }

  private abbreviated(fields: Abbreviation): void {
    this.begin(this.scalar(fields[0]), fields.length);
    for (let i = 1; i < fields.length; i++) {
      const field = fields[i];
      if (field.encoding === Encoding.Array) return this.array(fields[i + 1]);
      if (field.encoding === Encoding.Blob) return this.skipBlob();
      this.data[this.length] = this.scalar(field);
      this.length++;
    }
  }

  private array(element: Field): void {
    const count = this.small(6);
    this.reserve(count);
    const { data } = this;
    for (const end = this.length + count; this.length < end; this.length++) data[this.length] = this.scalar(element);
  }

  /** Only later versions of LLVM write blobs, and their modules are read just far enough to say so. */
  private skipBlob(): void {
    const bits = 8 * this.small(6);
    this.align();
    if (this.position + bits > this.limit) this.fail("a blob runs past its end");
    this.position += bits;
    this.align();
  }

  private scalar({ encoding, value }: Field): number {
    if (encoding === Encoding.Vbr) return this.vbr(value);
    if (encoding === Encoding.Fixed) return this.fixed(value);
    return encoding === Encoding.Literal ? value : CHAR6_ALPHABET.charCodeAt(this.fixed(6));
  }
}
