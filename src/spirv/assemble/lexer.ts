export const enum Token {
  /** `%name`, as an operand. */
  Id,
  /** A number, an enumerant, or anything else that has no other kind. */
  Word,
  String,
  /** A string that runs to the end of the text, or into a quote that plainly opens another. */
  UnclosedString,
  /** `!number`: a word to be taken as it is. */
  Raw,
  // The rest end the operands of the instruction before them.
  /** `%name =` */
  Result,
  Opcode,
  /** `!number` at the start of a line: the first word of an instruction. */
  RawOpcode,
  End,
}

const enum Char {
  Tab = 9,
  Newline = 10,
  Return = 13,
  Escape = 27,
  Space = 32,
  Bang = 33,
  Quote = 34,
  Percent = 37,
  Zero = 48,
  Semicolon = 59,
  Equals = 61,
  A = 65,
  O = 79,
  Z = 90,
  Backslash = 92,
  LowerP = 112,
}

const COLOUR = /\x1b\[[\d;]{0,8}m/y;
const STRING_COLOURS = /^\x1b\[32m|\x1b\[0m$/g;

const endsToken = new Uint8Array(256).fill(1, Char.Tab, Char.Return + 1);
for (const char of [Char.Escape, Char.Space, Char.Semicolon, Char.Equals]) endsToken[char] = 1;

/** A cursor over the tokens of decoded text. It never fails: judging a token is for its caller. */
export class Lexer {
  kind = Token.End;
  start = 0;
  end = 0;
  /** Where the token before this one ended. */
  previousEnd = 0;
  /** The value of an id or a word that is plain decimal digits, and otherwise -1. Large ones are not exact. */
  number = -1;

  private at = 0;
  private coloured = false;

  constructor(readonly text: string) {
    this.advance();
  }

  get atOperand(): boolean {
    return this.kind < Token.Result;
  }

  get spelling(): string {
    return this.text.slice(this.start, this.end);
  }

  /** What is between a string's quotes, where a backslash stands for the character after it. */
  get content(): string {
    const quoted = this.text.slice(this.start + 1, this.end - 1);
    return (this.coloured ? quoted.replace(STRING_COLOURS, "") : quoted).replace(/\\(.)/gs, "$1");
  }

  advance(): void {
    const { text } = this;
    this.previousEnd = this.end;
    const start = (this.start = this.skipBlanks(this.at));
    this.number = -1;
    if (start === text.length) return this.finish(Token.End, start);

    const first: Char = text.charCodeAt(start);
    if (first === Char.Quote) return this.scanString(start);
    const end = this.scanWord(first === Char.Percent ? start + 1 : start);
    if (first === Char.Percent) return this.finishId(end);
    if (first === Char.Bang) {
      const startsLine = this.previousEnd === 0 || text.slice(this.previousEnd, start).includes("\n");
      return this.finish(startsLine ? Token.RawOpcode : Token.Raw, end);
    }
    this.finish(first === Char.O && this.isOpcode(start) ? Token.Opcode : Token.Word, Math.max(end, start + 1));
  }

  private finish(kind: Token, end: number): void {
    this.kind = kind;
    this.at = this.end = end;
  }

  private finishId(end: number): void {
    const next = this.skipBlanks(end);
    const assigned = next < this.text.length && this.text.charCodeAt(next) === Char.Equals;
    this.finish(assigned ? Token.Result : Token.Id, end);
    this.at = assigned ? next + 1 : next;
  }

  /** Enumerants such as OpenCL and OptNone go on in lower case. */
  private isOpcode(start: number): boolean {
    const third: Char = this.text.charCodeAt(start + 2);
    return this.text.charCodeAt(start + 1) === Char.LowerP && third >= Char.A && third <= Char.Z;
  }

  private scanWord(start: number): number {
    const { text } = this;
    let number = 0;
    let at = start;
    for (; at < text.length; at++) {
      const digit = text.charCodeAt(at) - Char.Zero;
      if (digit < 0 || digit > 9) break;
      number = number * 10 + digit;
    }
    const digits = at - start;
    while (at < text.length && endsToken[text.charCodeAt(at)] === 0) at++;
    const isPlain = at - start === digits && (digits === 1 || (digits > 1 && text.charCodeAt(start) !== Char.Zero));
    if (isPlain) this.number = number;
    return at;
  }

  private scanString(start: number): void {
    const { text } = this;
    let at = start + 1;
    while (at < text.length && text.charCodeAt(at) !== Char.Quote) at += text.charCodeAt(at) === Char.Backslash ? 2 : 1;
    const closed = at < text.length && (at + 1 === text.length || endsToken[text.charCodeAt(at + 1)] === 1);
    this.finish(closed ? Token.String : Token.UnclosedString, Math.min(at + 1, text.length));
  }

  /** Blanks are white space, comments, and the colours of `spirv-dis --color`. */
  private skipBlanks(at: number): number {
    const { text } = this;
    while (at < text.length) {
      const char: Char = text.charCodeAt(at);
      if (char === Char.Space || (char >= Char.Tab && char <= Char.Return)) at++;
      else if (char === Char.Semicolon) at = text.indexOf("\n", at) + 1 || text.length;
      else if (char === Char.Escape && this.isColour(at)) at = COLOUR.lastIndex;
      else break;
    }
    return at;
  }

  private isColour(at: number): boolean {
    COLOUR.lastIndex = at;
    const found = COLOUR.test(this.text);
    this.coloured ||= found;
    return found;
  }
}
