// A module's declarations, indexed straight from its words. Unlike the reader it passes over what it does not know, so
// that a module which is too new to optimize can still be reflected. It trusts no id.
import { ShaderoptError, UnsupportedModule } from "../../ir/errors.js";
import { HEADER_WORDS, readString, type Binary } from "../binary.js";
import { Decoration, Spv } from "../grammar/generated/enums.js";
import { core, type InstructionSpec } from "../grammar/index.js";
import { OperandDecoder } from "../operands.js";

/** The name and decorations of an id, or of a struct's member. */
export class Notes {
  name = "";
  /** Each with its first operand. */
  readonly decorations = new Map<Decoration, number>();
  semantic: string | undefined;
  readonly members = new Map<number, Notes>();

  get(decoration: Decoration): number | undefined {
    return this.decorations.get(decoration);
  }

  has(decoration: Decoration): boolean {
    return this.decorations.has(decoration);
  }

  member(index: number): Notes {
    return this.members.get(index) ?? NO_NOTES;
  }
}

const NO_NOTES = new Notes();

function notesIn(all: Map<number, Notes>, key: number): Notes {
  if (!all.has(key)) all.set(key, new Notes());
  return all.get(key)!;
}

export class Outline {
  readonly words: Uint32Array;
  /** Where each instruction before the first function begins. */
  readonly declarations: number[] = [];
  /** By id: where it is first defined, or 0. */
  private readonly definitions: Int32Array;
  private readonly notes = new Map<number, Notes>();

  constructor(readonly binary: Binary) {
    const words = (this.words = binary.words);
    this.definitions = new Int32Array(binary.bound);
    let inFunctions = false;
    for (let at = HEADER_WORDS; at < words.length; at += this.length(at)) {
      const spec = core.instruction(this.opcode(at));
      const result = spec?.hasResult ? this.word(at, 1 + Number(spec.hasType)) : 0;
      if (result !== 0) this.definitions[result] ||= at;
      inFunctions ||= this.opcode(at) === Spv.OpFunction;
      if (inFunctions) continue;
      this.declarations.push(at);
      this.note(at);
    }
  }

  opcode(at: number): Spv {
    return at === 0 ? Spv.OpNop : this.words[at] & 0xffff;
  }

  length(at: number): number {
    return at === 0 ? 0 : this.words[at] >>> 16;
  }

  /** 0 past the instruction's end. */
  word(at: number, offset: number): number {
    return offset < this.length(at) ? this.words[at + offset] : 0;
  }

  wordsFrom(at: number, offset: number): Uint32Array {
    return this.words.subarray(at + offset, at + this.length(at));
  }

  string(at: number, offset: number): string {
    return readString(this.wordsFrom(at, offset), 0);
  }

  definition(id: number): number {
    return this.definitions[id] ?? 0;
  }

  /** Where the id in one of an instruction's words is defined. */
  operand(at: number, offset: number): number {
    return this.definition(this.word(at, offset));
  }

  /** Where the type of the value that is defined at `at` is. */
  typeOf(at: number): number {
    return core.instruction(this.opcode(at))?.hasType ? this.operand(at, 1) : 0;
  }

  notesOf(id: number): Notes {
    return this.notes.get(id) ?? NO_NOTES;
  }

  all(...opcodes: Spv[]): number[] {
    return this.declarations.filter((at) => opcodes.includes(this.opcode(at)));
  }

  /** Shows every instruction to `visit`, with its operands if the grammar can tell them apart. */
  walk(visit: (at: number, spec: InstructionSpec | undefined, operands: OperandDecoder | null) => void): void {
    const decoder = new OperandDecoder(this.words);
    for (let at = HEADER_WORDS; at < this.words.length; at += this.length(at)) {
      const spec = core.instruction(this.opcode(at));
      visit(at, spec, spec !== undefined && this.decode(decoder, at, spec) ? decoder : null);
    }
  }

  private decode(decoder: OperandDecoder, at: number, spec: InstructionSpec): boolean {
    const opcode = this.opcode(at);
    const hasWideCases = opcode === Spv.OpSwitch && this.word(this.typeOf(this.operand(at, 1)), 2) === 64;
    try {
      decoder.decode(at, spec, hasWideCases ? 2 : 1);
    } catch (error) {
      if (error instanceof UnsupportedModule || error instanceof ShaderoptError) return false;
      throw error;
    }
    if (opcode === Spv.OpExtInstImport) decoder.importSet(at);
    return true;
  }

  private note(at: number): void {
    const owner = (offset = 1): Notes => notesIn(this.notes, this.word(at, offset));
    const member = (offset = 1): Notes => notesIn(owner(offset).members, this.word(at, offset + 1));
    switch (this.opcode(at)) {
      case Spv.OpName:
        return void (owner().name = this.string(at, 2));
      case Spv.OpMemberName:
        return void (member().name = this.string(at, 3));
      case Spv.OpDecorate:
      case Spv.OpDecorateString:
        return this.decorate(owner(), at, 2);
      case Spv.OpMemberDecorate:
      case Spv.OpMemberDecorateString:
        return this.decorate(member(), at, 3);
      case Spv.OpGroupDecorate:
        for (let offset = 2; offset < this.length(at); offset++) inherit(owner(offset), owner());
        return;
      case Spv.OpGroupMemberDecorate:
        for (let offset = 2; offset < this.length(at); offset += 2) inherit(member(offset), owner());
        return;
      default:
    }
  }

  private decorate(notes: Notes, at: number, offset: number): void {
    const decoration: Decoration = this.word(at, offset);
    if (decoration === Decoration.UserSemantic) notes.semantic = this.string(at, offset + 1);
    else if (core.operand("Decoration").enumerant(decoration))
      notes.decorations.set(decoration, this.word(at, offset + 1));
  }
}

function inherit(notes: Notes, group: Notes): void {
  for (const [decoration, operand] of group.decorations) notes.decorations.set(decoration, operand);
}
