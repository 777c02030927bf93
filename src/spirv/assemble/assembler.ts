// From tokens to words, in one pass that the grammar's tables drive.
import { closest } from "fastest-levenshtein";
import { MAX_ID_BOUND } from "../../ir/limits.js";
import { HEADER_WORDS } from "../binary.js";
import { Spv } from "../grammar/generated/enums.js";
import { core, extendedGrammar, Form, type InstructionSpec, type OperandSpec } from "../grammar/index.js";
import { Words } from "../write/words.js";
import { Ids, type Id } from "./ids.js";
import { Lexer, Token } from "./lexer.js";
import { floatType, integerType, type NumberType } from "./numbers.js";
import { malformedText, readable } from "./text.js";

/** Of anything but a string. It bounds the arithmetic on a literal. */
const MAX_TOKEN_LENGTH = 8192;
const MAX_INSTRUCTION_WORDS = 0xffff;
const SHOWN_LENGTH = 60;

const WORD = integerType(32, false)!;
const FLOAT = floatType(32)!;
const IDS = [core.operand("IdRef*")];
/** How `spirv-dis --handle-unknown-opcodes` begins an instruction, with its opcode and word count. */
const UNKNOWN = /OpUnknown\((\d{1,5}), ?(\d{1,5})\)/y;

export interface Assembled {
  /** With a blank header. */
  readonly words: Uint32Array;
  readonly bound: number;
  readonly ids: Ids;
  /** Where in the text each instruction starts. */
  readonly offsets: readonly number[];
}

export function assemble(text: string): Assembled {
  return new Assembler(text).run();
}

function shown(spelling: string): string {
  const text = readable(spelling.slice(0, SHOWN_LENGTH)) + (spelling.length > SHOWN_LENGTH ? "..." : "");
  // A no-break space or a curly quote would look like the character that belongs there.
  return JSON.stringify(text).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function suggestion(given: string, valid: readonly string[]): string {
  return valid.length === 0 ? "" : ` Did you mean ${shown(closest(given.slice(0, SHOWN_LENGTH), valid))}?`;
}

class Assembler {
  private readonly lexer: Lexer;
  private readonly out = new Words();
  private readonly ids = new Ids();
  private readonly offsets: number[] = [];
  /** An instruction was given as bare words, and may have defined any id. */
  private hasRawInstruction = false;

  // Of the instruction in hand.
  private name: string | undefined = undefined;
  /** The type of its literals. */
  private numberType: NumberType | undefined = undefined;
  private lastId: Id | undefined = undefined;
  /** A raw word has been met, after which the grammar has no say. */
  private isRaw = false;

  constructor(private readonly text: string) {
    this.lexer = new Lexer(text);
  }

  run(): Assembled {
    const { lexer, out, ids, offsets } = this;
    for (let i = 0; i < HEADER_WORDS; i++) out.push(0);
    while (lexer.kind !== Token.End) this.instruction();
    if (!this.hasRawInstruction) this.checkNames();
    const words = new Uint32Array(out.length);
    out.copyTo(words, 0);
    return { words, bound: ids.settle(words), ids, offsets };
  }

  private checkNames(): void {
    const { names } = this.ids;
    for (const [name, { defined, offset }] of names) {
      if (defined) continue;
      const valid = Array.from(names.keys()).filter((each) => names.get(each)!.defined);
      throw malformedText(this.text, offset, `${shown(name)} is never defined.${suggestion(name, valid)}`);
    }
  }

  private instruction(): void {
    const { lexer, out } = this;
    const [offset, position] = [lexer.start, out.length];
    this.offsets.push(offset);
    this.name = this.numberType = undefined;
    this.isRaw = false;
    if (lexer.kind === Token.RawOpcode || this.text.startsWith("OpUnknown(", offset)) return this.rawInstruction();

    const result = lexer.kind === Token.Result ? this.takeId() : undefined;
    const opcode: Spv = this.takeName(core.opcodes(), "instruction");
    const spec = core.instruction(opcode)!;
    this.name = spec.name;
    if (spec.hasResult !== (result !== undefined)) {
      this.fail(
        spec.hasResult ? "it needs a result id. Put `%NAME =` before it." : "it has no result to name.",
        offset,
      );
    }

    out.begin(opcode);
    if (spec.hasType) this.numberType = this.id("its result type").numberType;
    if (result !== undefined) {
      this.pushId(result);
      result.defined = true;
      result.numberType = this.numberType;
    }
    this.body(opcode, spec, result);
    if (lexer.atOperand) this.expected("the next instruction");
    if (out.length - position > MAX_INSTRUCTION_WORDS) {
      this.fail(
        `it takes ${out.length - position} words, and no instruction can pass ${MAX_INSTRUCTION_WORDS}.`,
        offset,
      );
    }
    out.end();
  }

  /** The operands. A few instructions also say how later operands are to be read. */
  private body(opcode: Spv, { operands }: InstructionSpec, result: Id | undefined): void {
    const { lexer } = this;
    switch (opcode) {
      case Spv.OpTypeInt:
        result!.numberType = integerType(this.word(), this.word() !== 0);
        return;
      case Spv.OpTypeFloat:
        result!.numberType = floatType(this.word(), lexer.atOperand ? lexer.spelling : undefined);
        return this.operands(operands.slice(1));
      case Spv.OpExtInstImport:
        result!.setName = this.string();
        return;
      case Spv.OpSwitch:
        this.numberType = this.id("its selector").numberType;
        return this.operands(operands.slice(1));
      default:
        return this.operands(operands);
    }
  }

  private operands(specs: readonly OperandSpec[]): void {
    const { lexer } = this;
    for (let i = 0; i < specs.length && !this.isRaw; i++) {
      const spec = specs[i];
      if (!spec.optional || lexer.atOperand) this.operand(spec);
      while (spec.repeated && lexer.atOperand) this.operand(spec);
    }
  }

  private operand(spec: OperandSpec): void {
    if (this.lexer.kind === Token.Raw) return this.rawOperands();
    switch (spec.form) {
      case Form.Id:
        this.id("an id");
        return;
      case Form.Word:
        return spec.kind === "LiteralFloat" ? this.literal(FLOAT) : void this.word();
      case Form.String:
        this.string();
        return;
      case Form.Number:
        return this.literal(this.numberType);
      case Form.Case:
        this.literal(this.numberType);
        this.id("a label");
        return;
      case Form.IdAndWord:
        this.id("an id");
        this.word();
        return;
      case Form.Enum:
        return this.enumerant(spec);
      case Form.Mask:
        return this.mask(spec);
      case Form.ExtendedOpcode:
        return this.extendedInstruction();
      case Form.SpecOpcode:
        return this.specOperation();
    }
  }

  private enumerant(spec: OperandSpec): void {
    const value = this.takeName(spec.values(), spec.kind);
    this.out.push(value);
    this.operands(spec.enumerant(value)!.operands);
  }

  private mask(spec: OperandSpec): void {
    const { lexer } = this;
    if (lexer.kind !== Token.Word) this.expected(`its ${spec.kind}`);
    let mask = 0;
    let offset = lexer.start;
    for (const name of this.spelling().split("|")) {
      mask |= this.lookUp(name, spec.values(), spec.kind, offset);
      offset += name.length + 1;
    }
    lexer.advance();
    this.out.push(mask);
    for (let rest = mask; rest !== 0; rest &= rest - 1) this.operands(spec.enumerant((rest & -rest) >>> 0)!.operands);
  }

  private extendedInstruction(): void {
    const set = this.lastId!.setName ?? this.fail("the id before this is not the result of an OpExtInstImport.");
    const grammar = extendedGrammar(set);
    let opcode: number;
    if (this.lexer.number >= 0) opcode = this.word();
    else if (grammar === undefined) this.fail(`this build lacks the names of ${shown(set)}. Give the number.`);
    else this.out.push((opcode = this.takeName(grammar.opcodes(), `${set} instruction`)));

    const operands = set.startsWith("NonSemantic.") ? IDS : grammar?.instruction(opcode)?.operands;
    return operands === undefined ? this.rawOperands() : this.operands(operands);
  }

  private specOperation(): void {
    const { lexer } = this;
    if (lexer.kind !== Token.Word) this.expected("an operation's name without its Op");
    const opcode: Spv = core.opcodes().get(`Op${this.spelling()}`) ?? this.takeName(specOperations(), "operation");
    if (opcode === Spv.OpSpecConstantOp) this.fail("it cannot be its own operation.");
    lexer.advance();
    this.out.push(opcode);
    this.operands(core.instruction(opcode)!.operands);
  }

  private rawInstruction(): void {
    const { lexer, out } = this;
    const [offset, position] = [lexer.start, out.length];
    let first: number;
    if (lexer.kind === Token.RawOpcode) first = this.word();
    else {
      UNKNOWN.lastIndex = offset;
      const [head, opcode, count] = UNKNOWN.exec(this.text) ?? this.expected("OpUnknown(OPCODE, WORD_COUNT)");
      if (Math.max(Number(opcode), Number(count)) > 0xffff) this.fail("an opcode and a word count have 16 bits each.");
      out.push((first = (Number(count) << 16) | Number(opcode)));
      while (lexer.start < offset + head.length) lexer.advance();
    }
    this.rawOperands();
    this.hasRawInstruction = true;
    const [said, given] = [first >>> 16, out.length - position];
    if (said !== given) this.fail(`its word count is ${said}, and it has ${given}.`, offset);
  }

  private rawOperands(): void {
    const { lexer } = this;
    this.isRaw = true;
    while (lexer.atOperand) {
      if (lexer.kind === Token.Id) this.id("an id");
      else if (lexer.kind === Token.String) this.string();
      else this.word();
    }
  }

  private id(what: string): Id {
    if (this.lexer.kind !== Token.Id) this.expected(what);
    const id = (this.lastId = this.takeId());
    this.pushId(id);
    return id;
  }

  private takeId(): Id {
    const { lexer, ids } = this;
    const { number, start, end } = lexer;
    if (end === start + 1) this.expected("an id");
    // spirv-dis makes such ids as %0 from debug names. What no id can be is a name like any other.
    const id = number > 0 && number < MAX_ID_BOUND ? ids.byNumber(number, start) : ids.byName(this.spelling(), start);
    lexer.advance();
    return id;
  }

  private pushId(id: Id): void {
    this.out.push(this.ids.mention(id, this.out.length));
  }

  private word(): number {
    const { lexer } = this;
    const { kind, number } = lexer;
    const isRaw = kind === Token.Raw || (kind === Token.RawOpcode && this.name === undefined);
    if (kind !== Token.Word && !isRaw) this.expected(WORD.name);
    const word = number >= 0 && number < 2 ** 32 ? number : WORD.parse(this.spelling().slice(Number(isRaw)));
    if (typeof word !== "number") this.expected(WORD.name);
    lexer.advance();
    this.out.push(word);
    return word;
  }

  private literal(type: NumberType | undefined): void {
    const { lexer } = this;
    if (type === undefined)
      this.fail("this literal needs an integer or float type that is known and declared above it.");
    const bits = lexer.kind === Token.Word ? type.parse(this.spelling()) : undefined;
    if (bits === undefined) this.expected(type.name);
    lexer.advance();
    this.out.pushLiteral(bits, type.carrier);
  }

  private string(): string {
    const { lexer, out } = this;
    if (lexer.kind !== Token.String) this.expected("a string in double quotes");
    // An escape spells a byte in two.
    if (lexer.end - lexer.start > 8 * MAX_INSTRUCTION_WORDS) this.fail("this string is too long for any instruction.");
    const { content } = lexer;
    if (content.includes("\0")) this.fail("a string cannot hold a zero byte.");
    let word = 0;
    for (let i = 0; i < content.length; i++) {
      word |= content.charCodeAt(i) << (8 * (i & 3));
      if ((i & 3) < 3) continue;
      out.push(word);
      word = 0;
    }
    out.push(word);
    lexer.advance();
    return content;
  }

  private takeName(values: ReadonlyMap<string, number>, what: string): number {
    const { lexer } = this;
    const isInstruction = this.name === undefined;
    if (lexer.kind !== Token.Word && !(isInstruction && lexer.kind === Token.Opcode))
      this.expected(`${isInstruction ? "an" : "its"} ${what}`);
    const value = this.lookUp(this.spelling(), values, what, lexer.start);
    lexer.advance();
    return value;
  }

  private lookUp(name: string, values: ReadonlyMap<string, number>, what: string, offset: number): number {
    return (
      values.get(name) ?? this.fail(`unknown ${what} ${shown(name)}.${suggestion(name, [...values.keys()])}`, offset)
    );
  }

  private spelling(): string {
    const { lexer } = this;
    if (lexer.end - lexer.start > MAX_TOKEN_LENGTH)
      this.fail(`a name or number may have ${MAX_TOKEN_LENGTH} characters.`);
    return lexer.spelling;
  }

  private expected(what: string): never {
    const { lexer } = this;
    if (lexer.kind === Token.UnclosedString) this.fail("this string is not closed.");
    if (lexer.atOperand || (this.name === undefined && lexer.kind !== Token.End))
      this.fail(`expected ${what} but found ${shown(lexer.spelling)}.`);
    this.fail(`expected ${what} but the ${lexer.kind === Token.End ? "text" : "instruction"} ends.`, lexer.previousEnd);
  }

  private fail(complaint: string, offset = this.lexer.start): never {
    throw malformedText(this.text, offset, complaint, this.name);
  }
}

function specOperations(): Map<string, number> {
  return new Map(Array.from(core.opcodes(), ([name, opcode]) => [name.slice("Op".length), opcode]));
}
