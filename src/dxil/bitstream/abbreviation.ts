/** The abbreviation ids that every block has. Those that it defines follow. */
export const enum Builtin {
  EndBlock,
  EnterBlock,
  Define,
  Unabbreviated,
  Count,
}

export const enum Encoding {
  Literal,
  Fixed,
  Vbr,
  /** A count, then that many of the one field that follows. */
  Array,
  Char6,
  Blob,
}

export interface Field {
  readonly encoding: Encoding;
  /** A literal's value, or a width in bits. */
  readonly value: number;
}

/** The layout of a record, its code first. */
export type Abbreviation = readonly Field[];

export const literal = (value: number): Field => ({ encoding: Encoding.Literal, value });
export const fixed = (value: number): Field => ({ encoding: Encoding.Fixed, value });
export const vbr = (value: number): Field => ({ encoding: Encoding.Vbr, value });
export const ARRAY: Field = { encoding: Encoding.Array, value: 0 };
export const CHAR6: Field = { encoding: Encoding.Char6, value: 6 };

export const CHAR6_ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
/** In the block-info block: the abbreviations that follow belong to this block id. */
export const SET_BLOCK_ID = 1;
export const TOP_LEVEL_WIDTH = 2;
