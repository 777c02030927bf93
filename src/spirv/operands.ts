import { UnsupportedModule } from "../ir/errors.js";
import { malformed, readString } from "./binary.js";
import { core, extendedGrammar, Form, opcodeName } from "./grammar/index.js";
import type { Grammar, InstructionSpec, OperandSpec } from "./grammar/index.js";

export interface ExtendedSet {
  readonly name: string;
  readonly grammar: Grammar | undefined;
  /** Its instructions take only ids, and do not change what the module computes. */
  readonly nonSemantic: boolean;
  /** Which of the two encodings of source-level debug information it is, if either. */
  readonly debugInfo: "shader" | "opencl" | undefined;
}

const ID = core.operand("IdRef");
const IDS = core.operand("IdRef*");
const WORD = core.operand("LiteralInteger");
const NUMBER = core.operand("LiteralContextDependentNumber");

/** Only an `OpSpecConstantOp` that names itself gets near this. */
const MAX_OPERAND_NESTING = 8;

export function instructionSpec(opcode: number): InstructionSpec {
  const spec = core.instruction(opcode);
  if (spec === undefined)
    throw new UnsupportedModule(`it uses opcode ${opcode}, which this build's SPIR-V grammar lacks`);
  return spec;
}

/** Splits instructions into operands as the grammar says. The arrays hold the last instruction's, and are reused. */
export class OperandDecoder {
  count = 0;
  readonly specs: OperandSpec[] = [];
  /** Operand `i` spans the words from `starts[i]` to `starts[i + 1]`. */
  readonly starts: number[] = [];
  readonly sets = new Map<number, ExtendedSet>();

  private instruction = 0;
  private at = 0;
  private end = 0;
  private caseWords = 1;

  constructor(private readonly words: Uint32Array) {}

  /** Notes the `OpExtInstImport` at `at`. */
  importSet(at: number): ExtendedSet {
    const name = readString(this.words, at + 2);
    const debugInfo = name.startsWith("NonSemantic.Shader.DebugInfo.")
      ? "shader"
      : name === "OpenCL.DebugInfo.100"
        ? "opencl"
        : undefined;
    const set = {
      name,
      grammar: extendedGrammar(name),
      nonSemantic: name.startsWith("NonSemantic."),
      debugInfo,
    } as const;
    this.sets.set(this.words[at + 1], set);
    return set;
  }

  /** Decodes what follows the type and result id of the instruction at `at`. */
  decode(at: number, spec: InstructionSpec, caseWords = 1): void {
    this.instruction = at;
    this.at = at + 1 + Number(spec.hasType) + Number(spec.hasResult);
    this.end = at + (this.words[at] >>> 16);
    this.caseWords = caseWords;
    this.count = 0;
    this.take(spec.operands, 0);
    if (this.at > this.end) this.fail("it is too short for its operands");
    if (this.at < this.end) this.fail("it has more words than operands");
    this.starts[this.count] = this.end;
  }

  private take(specs: readonly OperandSpec[], depth: number): void {
    if (depth > MAX_OPERAND_NESTING) this.fail("its operands nest without end");
    for (const spec of specs) {
      if (this.at >= this.end && !spec.optional) this.fail(`it lacks its ${spec.kind} operand`);
      while (this.at < this.end) {
        this.takeOne(spec, depth + 1);
        if (!spec.repeated) break;
      }
    }
  }

  private takeOne(spec: OperandSpec, depth: number): void {
    const word = this.words[this.at];
    switch (spec.form) {
      case Form.String:
        return this.record(spec, this.stringWords());
      case Form.Number:
        return this.record(spec, this.end - this.at);
      case Form.Case:
        this.record(NUMBER, this.caseWords);
        return this.record(ID, 1);
      case Form.IdAndWord:
        this.record(ID, 1);
        return this.record(WORD, 1);
      case Form.Enum:
        this.record(spec, 1);
        return this.takeEnumerant(spec, word, depth);
      case Form.Mask:
        this.record(spec, 1);
        for (let rest = word; rest !== 0; rest &= rest - 1) this.takeEnumerant(spec, (rest & -rest) >>> 0, depth);
        return;
      case Form.ExtendedOpcode:
        this.record(spec, 1);
        return this.take(this.extendedOperands(this.words[this.at - 2], word), depth);
      case Form.SpecOpcode:
        this.record(spec, 1);
        return this.take(instructionSpec(word).operands, depth);
      default:
        return this.record(spec, 1);
    }
  }

  private takeEnumerant(spec: OperandSpec, value: number, depth: number): void {
    const enumerant = spec.enumerant(value);
    if (enumerant !== undefined) return this.take(enumerant.operands, depth);
    // An unknown capability only names a feature. Any other unknown value may change what its instruction means.
    if (spec.kind === "Capability") return;
    const instruction = opcodeName(this.words[this.instruction] & 0xffff);
    throw new UnsupportedModule(`${instruction} uses ${spec.kind} ${value}, which this build's SPIR-V grammar lacks`);
  }

  private extendedOperands(setId: number, opcode: number): readonly OperandSpec[] {
    const set = this.sets.get(setId) ?? this.fail(`%${setId} is not an extended instruction set`);
    if (set.nonSemantic) return [IDS];
    const spec = set.grammar?.instruction(opcode);
    if (spec !== undefined) return spec.operands;
    throw new UnsupportedModule(
      `it uses instruction ${opcode} of ${set.name}, which this build's SPIR-V grammar lacks`,
    );
  }

  private stringWords(): number {
    for (let i = this.at; i < this.end; i++) if (this.words[i] >>> 24 === 0) return i + 1 - this.at;
    return this.fail("a string in it does not end");
  }

  private record(spec: OperandSpec, length: number): void {
    this.specs[this.count] = spec;
    this.starts[this.count++] = this.at;
    this.at += length;
  }

  private fail(reason: string): never {
    throw malformed(this.words, this.instruction, reason);
  }
}
