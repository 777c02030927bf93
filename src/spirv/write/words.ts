import { signed, type Bits } from "../../ir/bits.js";
import { ShaderoptError } from "../../ir/errors.js";
import type { Type } from "../../ir/types.js";
import type { Spv } from "../grammar/generated/enums.js";
import { opcodeName } from "../grammar/index.js";

/** A growing run of instructions. */
export class Words {
  /** As signed integers, which a plain array holds unboxed. */
  readonly data: number[] = [];
  private start = 0;

  push(word: number): void {
    this.data.push(word | 0);
  }

  begin(opcode: Spv): void {
    this.start = this.data.length;
    this.push(opcode);
  }

  end(): void {
    const count = this.data.length - this.start;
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
