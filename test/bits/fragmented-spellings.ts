// Other ways to write `if (s[i].b) s[i].n1 = s[i].n2 + 1` piece by piece, for `struct { float n1, n2; bool b; } s[]`.
import { readFileSync } from "node:fs";
import { assemble, casePath } from "../support/index.js";
import { respell } from "./goals.js";

const each = (order: number[], line: (n: number) => string) => order.map(line).join("\n");

/** The largest power of two, up to 4, that divides an offset. */
const aligned = (offset: number) => `Aligned ${offset % 4 === 0 ? 4 : offset % 2 === 0 ? 2 : 1}`;

export interface Spelling {
  /** The width and signedness of the buffer's elements. */
  piece: string;
  /** Defines `%base` and whatever else the pointers share. */
  prologue: string;
  /** Defines `%p<offset>`, which points that many bytes into the struct. */
  pointer: (offset: number) => string;
  /** The offsets of the pieces of a word, in the order that they are read and written. */
  order: number[];
  /** Makes the float `%n2` of the pieces `%b<offset>`. */
  join: string;
  /** Makes the piece `%s<offset>` of the integer `%bits`. */
  split: (offset: number) => string;
}

const element = (offset: number) => `%p${offset} = OpAccessChain %pByte %buffer %c0 %i${offset}`;

const shiftsAndOrs = {
  piece: "8 0",
  order: [3, 2, 1, 0],
  join: `${each([3, 2, 1, 0], (n) => `%w${n} = OpUConvert %u32 %b${n}\n%f${n} = OpShiftLeftLogical %u32 %w${n} %u32_${8 * n}`)}
    %odd = OpBitwiseOr %u32 %f3 %f1
    %even = OpBitwiseOr %u32 %f0 %f2
    %word = OpBitwiseOr %u32 %odd %even
    %n2 = OpBitcast %f32 %word`,
  split: (n: number) => `%t${n} = OpShiftRightLogical %u32 %bits %u32_${8 * n}\n%s${n} = OpUConvert %u8 %t${n}`,
};

const constructed = {
  piece: "8 0",
  order: [0, 2, 1, 3],
  join: "%vector = OpCompositeConstruct %u8x4 %b0 %b1 %b2 %b3\n%n2 = OpBitcast %f32 %vector",
  split: (n: number) => `%t${n} = OpBitFieldUExtract %u32 %bits %u32_${8 * n} %c8\n%s${n} = OpUConvert %u8 %t${n}`,
};

export const SPELLINGS = {
  "a constructed vector, at indices that each add one to the last": {
    ...constructed,
    order: [0, 1, 2, 3],
    prologue: "%base = OpIMul %u32 %c12 %i",
    pointer: (n) => `%i${n} = OpIAdd %u32 ${n % 4 === 0 ? `%base %c${n}` : `%i${n - 1} %c1`}\n${element(n)}`,
  },
  "signed bytes, inserted as bitfields and divided out": {
    piece: "8 1",
    prologue: "%base = OpIMul %u32 %i %c12",
    pointer: (n) => `%i${n} = OpIAdd %u32 %c${n} %base\n${element(n)}`,
    order: [2, 0, 3, 1],
    join: `%h0 = OpSConvert %u32 %b0
      ${each([1, 2, 3], (n) => `%w${n} = OpSConvert %u32 %b${n}\n%h${n} = OpBitFieldInsert %u32 %h${n - 1} %w${n} %u32_${8 * n} %c8`)}
      %n2 = OpBitcast %f32 %h3`,
    split: (n) => `%t${n} = OpUDiv %u32 %bits %u32_${256 ** n}\n%s${n} = OpSConvert %u8 %t${n}`,
  },
  "shifts and ors, last byte first, at ored indices": {
    ...shiftsAndOrs,
    prologue: "%triple = OpIMul %u32 %i %c3\n%base = OpShiftLeftLogical %u32 %triple %c2",
    pointer: (n) => `%field${n} = OpIAdd %u32 %base %c${n & ~3}
      %i${n} = OpBitwiseOr %u32 %field${n} %c${n & 3}
      ${element(n)}`,
  },
} satisfies Record<string, Spelling>;

/** Through a descriptor these also pay for the shift that makes an index of words, which must wrap as theirs does. */
export const RESCALED_SPELLINGS = {
  "signed bytes, multiplied and added, at indices counted back from the next struct": {
    piece: "8 1",
    prologue: "%next = OpIAdd %u32 %i %c1\n%base = OpIMul %u32 %c12 %next",
    pointer: (n) => `%i${n} = OpISub %u32 %base %c${12 - n}\n${element(n)}`,
    order: [1, 3, 0, 2],
    join: `${each([0, 1, 2, 3], (n) => `%w${n} = OpSConvert %u32 %b${n}\n%f${n} = OpBitwiseAnd %u32 %w${n} %u32_255`)}
      %h3 = OpCopyObject %u32 %w3
      ${each([2, 1, 0], (n) => `%m${n} = OpIMul %u32 %h${n + 1} %u32_256\n%h${n} = OpIAdd %u32 %f${n} %m${n}`)}
      %n2 = OpBitcast %f32 %h0`,
    split: (n) => `%t${n} = OpShiftRightArithmetic %u32 %bits %u32_${8 * n}\n%s${n} = OpSConvert %u8 %t${n}`,
  },
  "shorts and bitfields": {
    piece: "16 0",
    prologue: "%base = OpIMul %u32 %i %c6",
    pointer: (n) => `%i${n} = OpIAdd %u32 %c${n / 2} %base\n${element(n)}`,
    order: [2, 0],
    join: `${each([0, 2], (n) => `%w${n} = OpUConvert %u32 %b${n}`)}
      %word = OpBitFieldInsert %u32 %w0 %w2 %u32_16 %u32_16
      %n2 = OpBitcast %f32 %word`,
    split: (n) => `%t${n} = OpBitFieldUExtract %u32 %bits %u32_${8 * n} %u32_16\n%s${n} = OpUConvert %u8 %t${n}`,
  },
  "64-bit indices": {
    ...constructed,
    prologue: "%long = OpUConvert %u64 %i\n%base = OpIMul %u64 %long %u64_12",
    pointer: (n) => `%i${n} = OpIAdd %u64 %base %u64_${n}\n${element(n)}`,
  },
} satisfies Record<string, Spelling>;

/** These need a buffer address. */
export const POINTER_SPELLINGS = {
  "an integer address for each byte": {
    ...constructed,
    prologue: "%long = OpUConvert %u64 %i\n%offset = OpIMul %u64 %long %u64_12\n%base = OpIAdd %u64 %address %offset",
    pointer: (n) => `%i${n} = OpIAdd %u64 %base %u64_${n}\n%p${n} = OpConvertUToPtr %pByte %i${n}`,
  },
  "pointer arithmetic": {
    ...shiftsAndOrs,
    prologue: `%first = OpConvertUToPtr %pByte %address
      %offset = OpIMul %u32 %i %c12
      %base = OpPtrAccessChain %pByte %first %offset`,
    pointer: (n) => `%p${n} = OpPtrAccessChain %pByte %base %c${n}`,
  },
} satisfies Record<string, Spelling>;

function bodyOf({ prologue, pointer, order, join, split }: Spelling) {
  return `${prologue}
    ${pointer(8)}
    %flag = OpLoad %u8 %p8 Aligned 4
    %bit = OpBitwiseAnd %u8 %flag %u8_1
    %set = OpINotEqual %bool %bit %u8_0
    OpSelectionMerge %end None
    OpBranchConditional %set %then %end
    %then = OpLabel
    ${each(order, (n) => `${pointer(4 + n)}\n%b${n} = OpLoad %u8 %p${4 + n} ${aligned(n)}`)}
    ${join}
    %sum = OpFAdd %f32 %n2 %one
    %bits = OpBitcast %u32 %sum
    ${each(order, (n) => `${split(n)}\n${pointer(n)}\nOpStore %p${n} %s${n} ${aligned(n)}`)}
    `;
}

/** The case with another body. Constants named as `%u32_16` are declared for it. */
export function respelled(name: string, spelling: Spelling) {
  const body = bodyOf(spelling);
  const constants = [...new Set(body.match(/%u(32|64)_\d+/g))].map(
    (id) => `${id} = OpConstant ${id.replace("_", " ")}`,
  );
  let text = readFileSync(casePath(`${name}.spvasm`), "utf8").replace(/%base = OpIMul.*/, "");
  text = respell(text, /%fi8 =[^]*(?=OpBranch %end)/, name === "fragmented" ? body.replace(/Aligned \d/g, "") : body);
  text = respell(text, /OpTypeInt 8 0/, `OpTypeInt ${spelling.piece}`);
  if (body.includes("%u64") && !text.includes("Int64")) {
    text = `OpCapability Int64\n${text}`;
    constants.unshift("%u64 = OpTypeInt 64 0");
  }
  if (spelling.piece.startsWith("16")) {
    text = text.replace("Int8", "Int16").replace("8BitAccess", "16BitAccess").replace("ArrayStride 1", "ArrayStride 2");
  }
  if (body.includes("OpPtrAccessChain")) text = respell(text, /(?=%void =)/, "OpDecorate %pByte ArrayStride 1\n");
  return assemble(respell(text, /(?=%main = OpFunction)/, `${constants.join("\n")}\n`));
}
