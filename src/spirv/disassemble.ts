import { wrap } from "../ir/bits.js";
import { ShaderoptError, UnsupportedModule } from "../ir/errors.js";
import { HEADER_WORDS, readString, type Binary } from "./binary.js";
import { literalText } from "./describe.js";
import { Spv } from "./grammar/generated/enums.js";
import { Form, opcodeName, type OperandSpec } from "./grammar/index.js";
import { instructionSpec, OperandDecoder } from "./operands.js";

interface NumberType {
  width: number;
  kind: "unsigned" | "signed" | "float";
}

/** Text that `spirv-as --preserve-numeric-ids` turns back into the same instructions. It needs no valid IR. */
export function disassembleSpirv({ words, version, bound }: Binary): string {
  const disassembler = new Disassembler(words);
  const lines = ["; SPIR-V", `; Version: ${version >> 8}.${version & 0xff}`, `; Bound: ${bound}`];
  for (let at = HEADER_WORDS; at < words.length; at += words[at] >>> 16) lines.push(disassembler.line(at));
  return `${lines.join("\n")}\n`;
}

class Disassembler {
  private readonly decoder: OperandDecoder;
  /** By the id of a number type, or of a value that has one. */
  private readonly numberTypes = new Map<number, NumberType>();

  constructor(private readonly words: Uint32Array) {
    this.decoder = new OperandDecoder(words);
  }

  line(at: number): string {
    try {
      return this.instruction(at);
    } catch (error) {
      if (!(error instanceof UnsupportedModule || error instanceof ShaderoptError)) throw error;
      // The assembler's spelling of words that it need not understand.
      return Array.from(this.words.subarray(at, at + (this.words[at] >>> 16)), (word) => `!${word}`).join(" ");
    }
  }

  private instruction(at: number): string {
    const { words, decoder } = this;
    const opcode: Spv = words[at] & 0xffff;
    const spec = instructionSpec(opcode);
    const result = words[at + 1 + Number(spec.hasType)];
    // A switch's first operand gives the type of its literals, as a constant's result type does.
    const numberType = spec.hasType || opcode === Spv.OpSwitch ? this.numberTypes.get(words[at + 1]) : undefined;
    decoder.decode(at, spec, numberType?.width === 64 ? 2 : 1);

    if (opcode === Spv.OpExtInstImport) decoder.importSet(at);
    else if (opcode === Spv.OpTypeInt)
      this.numberTypes.set(result, { width: words[at + 2], kind: words[at + 3] ? "signed" : "unsigned" });
    else if (opcode === Spv.OpTypeFloat && decoder.count === 1)
      this.numberTypes.set(result, { width: words[at + 2], kind: "float" });
    else if (numberType !== undefined && spec.hasResult) this.numberTypes.set(result, numberType);

    const parts = [spec.hasResult ? `%${result} = ${spec.name}` : spec.name];
    if (spec.hasType) parts.push(`%${words[at + 1]}`);
    for (let i = 0; i < decoder.count; i++) {
      parts.push(this.operand(decoder.specs[i], decoder.starts[i], decoder.starts[i + 1], numberType));
    }
    return parts.join(" ");
  }

  private operand(spec: OperandSpec, start: number, end: number, numberType: NumberType | undefined): string {
    const { words } = this;
    const word = words[start];
    switch (spec.form) {
      case Form.Id:
        return `%${word}`;
      case Form.String:
        return `"${readString(words, start).replace(/["\\]/g, "\\$&")}"`;
      case Form.Number: {
        if (numberType === undefined || ![8, 16, 32, 64].includes(numberType.width)) {
          return Array.from(words.subarray(start, end), (each) => `!${each}`).join(" ");
        }
        const bits = end - start > 1 ? BigInt(word) | (BigInt(words[start + 1]) << 32n) : word;
        return literalText(wrap(bits, numberType.width), numberType.width, numberType.kind);
      }
      case Form.Enum:
        return spec.enumerant(word)?.name ?? `!${word}`;
      case Form.Mask: {
        const names = Array.from({ length: 32 }, (_, bit) =>
          (word >>> bit) & 1 ? spec.enumerant(2 ** bit)!.name : "",
        );
        return names.filter(Boolean).join("|") || (spec.enumerant(0)?.name ?? "None");
      }
      case Form.ExtendedOpcode:
        return this.decoder.sets.get(words[start - 1])!.grammar?.instruction(word)?.name ?? String(word);
      case Form.SpecOpcode:
        return opcodeName(word).slice("Op".length);
      default:
        return literalText(word, 32, spec.kind === "LiteralFloat" ? "float" : "unsigned");
    }
  }
}
