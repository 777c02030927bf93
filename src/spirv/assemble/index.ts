// SPIR-V assembly text, as spirv-dis prints it.
import { ShaderoptError } from "../../ir/errors.js";
import { checkLimit, MAX_ID_BOUND, MAX_MODULE_BYTES } from "../../ir/limits.js";
import { HEADER_WORDS, MAGIC, toBytes } from "../binary.js";
import { assemble, type Assembled } from "./assembler.js";
import { hasTitle, readHeader } from "./header.js";
import { Lexer, Token } from "./lexer.js";
import { decode, malformedText, readable } from "./text.js";
import { inferVersion } from "./version.js";

const SAMPLE_BYTES = 65536;
const BINARY_COMPLAINT = /\): (.*)\. Compile it again/s;

/** Whether the first bytes hold the title of spirv-dis, an instruction, or so much comment that one may yet come. */
export function isAssembly(bytes: Uint8Array): boolean {
  const sample = decode(bytes.subarray(0, SAMPLE_BYTES));
  const lexer = new Lexer(sample);
  if (hasTitle(sample.slice(0, lexer.start))) return true;
  if (lexer.kind === Token.Result) lexer.advance();
  const isCutOff = bytes.length > SAMPLE_BYTES && lexer.end === sample.length;
  return lexer.kind === Token.Opcode || (isCutOff && /^\s*;.*\n/.test(sample));
}

/** A text, and the module that it stands for. */
export class Assembly {
  readonly binary: Uint8Array;
  private readonly text: string;
  private readonly assembled: Assembled;

  constructor(bytes: Uint8Array) {
    this.text = decode(bytes);
    const header = readHeader(this.text);
    this.assembled = assemble(this.text);
    const { words } = this.assembled;
    const bound = Math.max(this.assembled.bound, header.bound);
    checkLimit("The module's id bound", bound, MAX_ID_BOUND);
    checkLimit("The assembled module's size in bytes", words.byteLength, MAX_MODULE_BYTES);
    words.set([MAGIC, (header.version ?? this.lowestVersion()) << 8, header.generator, bound, header.schema]);
    this.binary = toBytes(words, false);
  }

  /** Runs work on the binary, and moves any fault that it finds there to its line, in the text's own names. */
  placingFaults<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof ShaderoptError) || error.place.byteOffset === undefined) throw error;
      const { byteOffset, instruction } = error.place;
      const reason = BINARY_COMPLAINT.exec(error.message)?.[1] ?? error.message;
      const named = reason.replace(/%(\d+)/g, (_, id: string) => readable(this.assembled.ids.spell(Number(id))));
      throw malformedText(this.text, this.offsetOf(byteOffset / 4), `${named}.`, instruction);
    }
  }

  private lowestVersion(): number {
    const inferred = this.placingFaults(() => inferVersion(this.assembled.words));
    if ("version" in inferred) return inferred.version;
    const advice = "Put the one that it is meant for above its first instruction, as in `; Version: 1.5`.";
    throw malformedText(this.text, 0, `the text states no version, and ${inferred.doubt}. ${advice}`);
  }

  private offsetOf(word: number): number {
    const { words, offsets } = this.assembled;
    let index = 0;
    for (let at = HEADER_WORDS; at < word; at += words[at] >>> 16) index++;
    return offsets[index] ?? this.text.trimEnd().length;
  }
}
