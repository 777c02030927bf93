import type { Scalar } from "./datum.js";

/** What a byte may be besides a number. */
export const enum Byte {
  Undefined = -1,
  /** The highest byte of some NaN, and any other. */
  NanTop = -2,
  NanRest = -3,
  Untouched = -4,
}

const PAGE = 32;

/** Byte `index` of a scalar of `size` bytes. */
export function byteOf(scalar: Scalar, index: number, size: number): number {
  if (scalar === undefined) return Byte.Undefined;
  if (typeof scalar === "bigint") return Number((scalar >> BigInt(8 * index)) & 0xffn);
  if (Number.isNaN(scalar)) return index === size - 1 ? Byte.NanTop : Byte.NanRest;
  return index < 4 ? (scalar >>> (8 * index)) & 0xff : 0;
}

/** A sparse array of bytes. */
export class Bytes {
  private readonly pages = new Map<number, number[]>();
  private start = -Infinity;
  private page: number[] = [];

  get(offset: number): number {
    if (offset < this.start || offset >= this.start + PAGE) this.turnTo(offset);
    return this.page[(offset - this.start) | 0];
  }

  set(offset: number, byte: number): void {
    if (offset < this.start || offset >= this.start + PAGE) this.turnTo(offset);
    this.page[(offset - this.start) | 0] = byte;
  }

  write(offset: number, size: number, scalar: Scalar): void {
    for (let i = 0; i < size; i++) this.set(offset + i, byteOf(scalar, i, size));
  }

  private turnTo(offset: number): void {
    const number = Math.floor(offset / PAGE);
    let page = this.pages.get(number);
    if (page === undefined) this.pages.set(number, (page = new Array<number>(PAGE).fill(Byte.Untouched)));
    this.page = page;
    this.start = number * PAGE;
  }
}
