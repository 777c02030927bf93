import { signed, type Bits } from "../../ir/bits.js";
import { ShaderoptError } from "../../ir/errors.js";
import type { Type } from "../../ir/types.js";
import type { Spv } from "../grammar/generated/enums.js";
import { opcodeName } from "../grammar/index.js";

const INITIAL_WORDS = 1024;
const MOST_WORDS_KEPT = 1 << 18;

/** A growing run of instructions. */
export class Words {
  private data = new Uint32Array(INITIAL_WORDS);
  length = 0;
  private start = 0;

  /** Empties it for another module. */
  reset(): this {
    if (this.data.length > MOST_WORDS_KEPT) this.data = new Uint32Array(INITIAL_WORDS);
    this.length = 0;
    return this;
  }

  copyTo(words: Uint32Array, at: number): void {
    if (this.length > 0) words.set(this.data.subarray(0, this.length), at);
  }

  push(word: number): void {
    if (this.length === this.data.length) {
      const larger = new Uint32Array(this.length * 2);
      larger.set(this.data);
      this.data = larger;
    }
    this.data[this.length++] = word;
  }

  begin(opcode: Spv): void {
    this.start = this.length;
    this.push(opcode);
  }

  end(): void {
    const count = this.length - this.start;
    if (count > 0xffff) {
      throw new ShaderoptError("optimizer-failed", `An ${opcodeName(this.data[this.start])} grew too long to encode.`);
    }
    this.data[this.start] |= count << 16;
  }

  /** The one encoder of numbers: a narrow signed integer is sign-extended, and anything else zero-extended. */
  pushLiteral(bits: Bits, type: Type): void {
    if (typeof bits === "number") return this.push(type.signed ? Number(signed(bits, type.bits)) : bits);
    this.push(Number(bits & 0xffffffffn));
    this.push(Number(bits >> 32n));
  }
}
