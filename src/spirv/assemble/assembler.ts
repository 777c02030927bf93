// From tokens to words, in one pass that the grammar's tables drive.
import { MAX_ID_BOUND } from "../../ir/limits.js";
import { HEADER_WORDS } from "../binary.js";
import { Spv } from "../grammar/generated/enums.js";
import { core, extendedGrammar, Form, type InstructionSpec, type OperandSpec } from "../grammar/index.js";
import { Words } from "../write/words.js";
import { Ids, type Id } from "./ids.js";
import { Token } from "./lexer.js";
import { floatType, integerType, type NumberType } from "./numbers.js";
import { malformedText } from "./text.js";
import { MAX_INSTRUCTION_WORDS, shown, suggestion, Tokens } from "./tokens.js";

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

let operationsByName: Map<string, number> | undefined;

/** `OpSpecConstantOp` names its operation without the `Op`. */
function specOperations(): Map<string, number> {
  return (operationsByName ??= new Map(Array.from(core.opcodes(), ([name, code]) => [name.slice("Op".length), code])));
}

class Assembler {
  private readonly tokens: Tokens;
  private readonly out = new Words();
  private readonly ids = new Ids();
  private readonly offsets: number[] = [];
  /** An instruction was given as bare words, and may have defined any id. */
  private hasRawInstruction = false;

  // Of the instruction in hand.
  /** The type of its literals. */
  private numberType: NumberType | undefined = undefined;
  private lastId: Id | undefined = undefined;
  /** A raw word has been met, after which the grammar has no say. */
  private isRaw = false;

  constructor(private readonly text: string) {
    this.tokens = new Tokens(text);
  }

  run(): Assembled {
    const { tokens, out, ids, offsets } = this;
    for (let i = 0; i < HEADER_WORDS; i++) out.push(0);
    while (tokens.kind !== Token.End) this.instruction();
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
    const { tokens, out } = this;
    const [offset, position] = [tokens.start, out.length];
    this.offsets.push(offset);
    tokens.instruction = this.numberType = undefined;
    this.isRaw = false;
    if (tokens.kind === Token.RawOpcode || this.text.startsWith("OpUnknown(", offset)) return this.rawInstruction();

    const result = tokens.kind === Token.Result ? this.takeId() : undefined;
    const opcode: Spv = tokens.takeName(core.opcodes(), "instruction");
    const spec = core.instruction(opcode)!;
    tokens.instruction = spec.name;
    if (spec.hasResult !== (result !== undefined)) {
      tokens.fail(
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
    if (tokens.atOperand) tokens.expected("the next instruction");
    if (out.length - position > MAX_INSTRUCTION_WORDS) {
      tokens.fail(
        `it takes ${out.length - position} words, and no instruction can pass ${MAX_INSTRUCTION_WORDS}.`,
        offset,
      );
    }
    out.end();
  }

  /** The operands. A few instructions also say how later operands are to be read. */
  private body(opcode: Spv, { operands }: InstructionSpec, result: Id | undefined): void {
    const { tokens } = this;
    switch (opcode) {
      case Spv.OpTypeInt:
        result!.numberType = integerType(this.word(), this.word() !== 0);
        return;
      case Spv.OpTypeFloat:
        result!.numberType = floatType(this.word(), tokens.atOperand ? tokens.spelling : undefined);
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
    const { tokens } = this;
    for (let i = 0; i < specs.length && !this.isRaw; i++) {
      const spec = specs[i];
      if (!spec.optional || tokens.atOperand) this.operand(spec);
      while (spec.repeated && tokens.atOperand) this.operand(spec);
    }
  }

  private operand(spec: OperandSpec): void {
    if (this.tokens.kind === Token.Raw) return this.rawOperands();
    switch (spec.form) {
      case Form.Id:
        this.id("an id");
        return;
      case Form.Word:
        if (spec.kind === "LiteralFloat") this.literal(FLOAT);
        else this.word();
        return;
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
    const value = this.tokens.takeName(spec.values(), spec.kind);
    this.out.push(value);
    this.operands(spec.enumerant(value)!.operands);
  }

  private mask(spec: OperandSpec): void {
    const mask = this.tokens.takeMask(spec.values(), spec.kind);
    this.out.push(mask);
    for (let rest = mask; rest !== 0; rest &= rest - 1) this.operands(spec.enumerant((rest & -rest) >>> 0)!.operands);
  }

  private extendedInstruction(): void {
    const set = this.lastId!.setName ?? this.tokens.fail("the id before this is not the result of an OpExtInstImport.");
    const grammar = extendedGrammar(set);
    let opcode: number;
    if (this.tokens.number >= 0) opcode = this.word();
    else if (grammar === undefined) this.tokens.fail(`this build lacks the names of ${shown(set)}. Give the number.`);
    else this.out.push((opcode = this.tokens.takeName(grammar.opcodes(), `${set} instruction`)));

    const operands = set.startsWith("NonSemantic.") ? IDS : grammar?.instruction(opcode)?.operands;
    return operands === undefined ? this.rawOperands() : this.operands(operands);
  }

  private specOperation(): void {
    const { start } = this.tokens;
    const opcode: Spv = this.tokens.takeName(specOperations(), "operation");
    if (opcode === Spv.OpSpecConstantOp) this.tokens.fail("it cannot be its own operation.", start);
    this.out.push(opcode);
    this.operands(core.instruction(opcode)!.operands);
  }

  private rawInstruction(): void {
    const { tokens, out } = this;
    const [offset, position] = [tokens.start, out.length];
    let first: number;
    if (tokens.kind === Token.RawOpcode) first = this.word();
    else {
      UNKNOWN.lastIndex = offset;
      const [head, opcode, count] = UNKNOWN.exec(this.text) ?? tokens.expected("OpUnknown(OPCODE, WORD_COUNT)");
      if (Math.max(Number(opcode), Number(count)) > 0xffff)
        tokens.fail("an opcode and a word count have 16 bits each.");
      out.push((first = (Number(count) << 16) | Number(opcode)));
      while (tokens.start < offset + head.length) tokens.advance();
    }
    this.rawOperands();
    this.hasRawInstruction = true;
    const [said, given] = [first >>> 16, out.length - position];
    if (said !== given) tokens.fail(`its word count is ${said}, and it has ${given}.`, offset);
  }

  private rawOperands(): void {
    const { tokens } = this;
    this.isRaw = true;
    while (tokens.atOperand) {
      if (tokens.kind === Token.Id) this.id("an id");
      else if (tokens.kind === Token.String) this.string();
      else this.word();
    }
  }

  private id(what: string): Id {
    if (this.tokens.kind !== Token.Id) this.tokens.expected(what);
    const id = (this.lastId = this.takeId());
    this.pushId(id);
    return id;
  }

  private takeId(): Id {
    const { tokens, ids } = this;
    const { number, start, end } = tokens;
    if (end === start + 1) tokens.expected("an id");
    // spirv-dis makes such ids as %0 from debug names. What no id can be is a name like any other.
    const id =
      number > 0 && number < MAX_ID_BOUND ? ids.byNumber(number, start) : ids.byName(tokens.boundedSpelling(), start);
    return tokens.taken(id);
  }

  private pushId(id: Id): void {
    this.out.push(this.ids.mention(id, this.out.length));
  }

  private word(): number {
    const word = this.tokens.takeWord();
    this.out.push(word);
    return word;
  }

  private literal(type: NumberType | undefined): void {
    if (type === undefined)
      this.tokens.fail("this literal needs an integer or float type that is known and declared above it.");
    this.out.pushLiteral(this.tokens.takeLiteral(type), type.carrier);
  }

  private string(): string {
    const { out } = this;
    const content = this.tokens.takeString();
    let word = 0;
    for (let i = 0; i < content.length; i++) {
      word |= content.charCodeAt(i) << (8 * (i & 3));
      if ((i & 3) < 3) continue;
      out.push(word);
      word = 0;
    }
    out.push(word);
    return content;
  }
}
