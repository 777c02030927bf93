import { closest } from "fastest-levenshtein";
import type { Bits } from "../../ir/bits.js";
import { Lexer, Token } from "./lexer.js";
import { integerType, type NumberType } from "./numbers.js";
import { malformedText, readable } from "./text.js";

export const MAX_INSTRUCTION_WORDS = 0xffff;
/** Of anything but a string. It bounds the arithmetic on a literal. */
const MAX_TOKEN_LENGTH = 8192;
const SHOWN_LENGTH = 60;

const WORD = integerType(32, false)!;

export function shown(spelling: string): string {
  const text = readable(spelling.slice(0, SHOWN_LENGTH)) + (spelling.length > SHOWN_LENGTH ? "..." : "");
  // A no-break space or a curly quote would look like the character that belongs there.
  return JSON.stringify(text).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function suggestion(given: string, valid: readonly string[]): string {
  return valid.length === 0 ? "" : ` Did you mean ${shown(closest(given.slice(0, SHOWN_LENGTH), valid))}?`;
}

/** Takes each token as the value that its place calls for, or says what is wrong with it. */
export class Tokens extends Lexer {
  /** The name of the instruction in hand, once its opcode has been taken. */
  instruction: string | undefined = undefined;

  takeName(values: ReadonlyMap<string, number>, what: string): number {
    const first = this.instruction === undefined;
    if (this.kind !== Token.Word && !(first && this.kind === Token.Opcode))
      this.expected(`${first ? "an" : "its"} ${what}`);
    return this.taken(this.lookUp(this.boundedSpelling(), values, what, this.start));
  }

  takeMask(values: ReadonlyMap<string, number>, what: string): number {
    if (this.kind !== Token.Word) this.expected(`its ${what}`);
    let mask = 0;
    let offset = this.start;
    for (const name of this.boundedSpelling().split("|")) {
      mask |= this.lookUp(name, values, what, offset);
      offset += name.length + 1;
    }
    return this.taken(mask);
  }

  takeWord(): number {
    const { kind, number } = this;
    const isRaw = kind === Token.Raw || (kind === Token.RawOpcode && this.instruction === undefined);
    if (kind !== Token.Word && !isRaw) this.expected(WORD.name);
    const word = number >= 0 && number < 2 ** 32 ? number : WORD.parse(this.boundedSpelling().slice(Number(isRaw)));
    return this.taken(typeof word === "number" ? word : this.expected(WORD.name));
  }

  takeLiteral(type: NumberType): Bits {
    const bits = this.kind === Token.Word ? type.parse(this.boundedSpelling()) : undefined;
    return this.taken(bits ?? this.expected(type.name));
  }

  takeString(): string {
    if (this.kind !== Token.String) this.expected("a string in double quotes");
    // An escape spells a byte in two.
    if (this.end - this.start > 8 * MAX_INSTRUCTION_WORDS) this.fail("this string is too long for any instruction.");
    const { content } = this;
    if (content.includes("\0")) this.fail("a string cannot hold a zero byte.");
    return this.taken(content);
  }

  /** Moves past the token that gave `value`. */
  taken<T>(value: T): T {
    this.advance();
    return value;
  }

  boundedSpelling(): string {
    if (this.end - this.start > MAX_TOKEN_LENGTH)
      this.fail(`a name or number may have ${MAX_TOKEN_LENGTH} characters.`);
    return this.spelling;
  }

  expected(what: string): never {
    if (this.kind === Token.UnclosedString) this.fail("this string is not closed.");
    if (this.atOperand || (this.instruction === undefined && this.kind !== Token.End))
      this.fail(`expected ${what} but found ${shown(this.spelling)}.`);
    this.fail(`expected ${what} but the ${this.kind === Token.End ? "text" : "instruction"} ends.`, this.previousEnd);
  }

  fail(complaint: string, offset = this.start): never {
    throw malformedText(this.text, offset, complaint, this.instruction);
  }

  private lookUp(name: string, values: ReadonlyMap<string, number>, what: string, offset: number): number {
    return (
      values.get(name) ?? this.fail(`unknown ${what} ${shown(name)}.${suggestion(name, [...values.keys()])}`, offset)
    );
  }
}
