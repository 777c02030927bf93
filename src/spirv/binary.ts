// The physical layer: byte order, the header, instruction boundaries and strings.
import { ShaderoptError } from "../ir/errors.js";
import { checkLimit, MAX_ID_BOUND } from "../ir/limits.js";
import { Spv } from "./grammar/generated/enums.js";
import { opcodeName } from "./grammar/index.js";

export const MAGIC = 0x07230203;
const SWAPPED_MAGIC = 0x03022307;
export const HEADER_WORDS = 5;

export interface Binary {
  /** In this machine's byte order, header included. */
  readonly words: Uint32Array;
  readonly swapped: boolean;
  /** 0x0105 for SPIR-V 1.5. */
  readonly version: number;
  readonly bound: number;
}

export function isSpirv(bytes: Uint8Array): boolean {
  const first = (bytes[0] << 24) | (bytes[1] << 16) | (bytes[2] << 8) | bytes[3];
  return first === MAGIC || first === SWAPPED_MAGIC;
}

/** The error for the instruction that starts at word `at`. */
export function malformed(words: Uint32Array, at: number, reason: string): ShaderoptError {
  const inInstruction = at >= HEADER_WORDS && at < words.length;
  const instruction = inInstruction ? opcodeName(words[at] & 0xffff) : at < HEADER_WORDS ? "header" : "end of module";
  const message = `Malformed SPIR-V at byte ${at * 4} (${instruction}): ${reason}. Compile it again, or check it with spirv-val.`;
  return new ShaderoptError("malformed-module", message, { byteOffset: at * 4, instruction });
}

function swap(words: Uint32Array): void {
  Buffer.from(words.buffer, words.byteOffset, words.byteLength).swap32();
}

/** Checks that `bytes` is a header followed by whole instructions. */
export function parseBinary(bytes: Uint8Array): Binary {
  // A copy, since the caller's bytes need not be aligned.
  const words = new Uint32Array(bytes.length >>> 2);
  new Uint8Array(words.buffer).set(bytes.subarray(0, words.byteLength));
  const swapped = words[0] === SWAPPED_MAGIC;
  if (swapped) swap(words);

  if (words.length < HEADER_WORDS) throw malformed(words, words.length, "the file is cut short");
  const bound = words[3];
  checkLimit("The module's id bound", bound, MAX_ID_BOUND);
  for (let at = HEADER_WORDS; at < words.length; at += words[at] >>> 16) {
    if (words[at] >>> 16 === 0) throw malformed(words, at, "its word count is zero");
    if (at + (words[at] >>> 16) > words.length) throw malformed(words, at, "the file is cut short");
  }
  if (bytes.length % 4 !== 0) throw malformed(words, words.length, "the file ends in part of a word");
  return { words, swapped, version: (words[1] >>> 8) & 0xffff, bound };
}

/** Reuses the memory of `words`. */
export function toBytes(words: Uint32Array, swapped: boolean): Uint8Array {
  if (swapped) swap(words);
  return new Uint8Array(words.buffer, words.byteOffset, words.byteLength);
}

/** The string whose first word is `words[start]`. */
export function readString(words: ArrayLike<number>, start: number): string {
  const bytes: number[] = [];
  for (let i = start * 4; ; i++) {
    const byte = (words[i >>> 2] >>> (8 * (i & 3))) & 0xff;
    if (byte === 0) return Buffer.from(bytes).toString();
    bytes.push(byte);
  }
}

/** What is inside functions, less labels, delimiters, parameters, and debug and non-semantic instructions. */
export function countInstructions(words: Uint32Array): number {
  const debugSets: number[] = [];
  let inFunction = false;
  let count = 0;
  for (let at = HEADER_WORDS; at < words.length; at += words[at] >>> 16) {
    const opcode: Spv = words[at] & 0xffff;
    switch (opcode) {
      case Spv.OpExtInstImport:
        if (/^NonSemantic\.|DebugInfo/.test(readString(words, at + 2))) debugSets.push(words[at + 1]);
        break;
      case Spv.OpFunction:
      case Spv.OpFunctionEnd:
        inFunction = opcode === Spv.OpFunction;
        break;
      case Spv.OpExtInst:
        if (inFunction && !debugSets.includes(words[at + 3])) count++;
        break;
      case Spv.OpLabel:
      case Spv.OpFunctionParameter:
      case Spv.OpLine:
      case Spv.OpNoLine:
        break;
      default:
        if (inFunction) count++;
    }
  }
  return count;
}
