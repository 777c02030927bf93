// The values of constants, with each specialization constant at its default.
import { wrap, type Bits } from "../../ir/bits.js";
import { Rounding } from "../../ir/float.js";
import { Op } from "../../ir/op.js";
import { Domain, operations } from "../../ir/operations.js";
import { Decoration, Spv } from "../grammar/generated/enums.js";
import { opOfCore } from "../opcodes.js";
import type { Outline } from "./outline.js";

export interface Constant {
  /** 0 for a composite. */
  readonly width: number;
  readonly bits?: Bits;
  readonly parts?: readonly (Constant | undefined)[];
  /** Set if it is a specialization constant itself, and not only computed from one. */
  readonly specId?: number;
}

export class Defaults {
  private readonly known = new Map<number, Constant | undefined>();

  constructor(private readonly outline: Outline) {
    // Operands come before their users, so one sweep does it.
    for (const at of outline.declarations) {
      const opcode = outline.opcode(at);
      if (opcode >= Spv.OpConstantTrue && opcode <= Spv.OpSpecConstantOp)
        this.known.set(outline.word(at, 2), this.evaluate(at));
    }
  }

  of(id: number): Constant | undefined {
    return this.known.get(id);
  }

  private evaluate(at: number): Constant | undefined {
    const { outline } = this;
    const width = this.widthOf(outline.typeOf(at));
    const specId = outline.notesOf(outline.word(at, 2)).get(Decoration.SpecId);
    const scalar = (bits: Bits): Constant | undefined =>
      width > 0 ? { width, bits: wrap(bits, width), specId } : undefined;
    switch (outline.opcode(at)) {
      case Spv.OpConstantTrue:
      case Spv.OpSpecConstantTrue:
        return scalar(1);
      case Spv.OpConstantFalse:
      case Spv.OpSpecConstantFalse:
      case Spv.OpConstantNull:
        return scalar(0);
      case Spv.OpConstant:
      case Spv.OpSpecConstant:
        return scalar(BigInt(outline.word(at, 3)) | (BigInt(outline.word(at, 4)) << 32n));
      case Spv.OpConstantComposite:
      case Spv.OpSpecConstantComposite:
        return { width: 0, parts: this.operands(at, 3) };
      case Spv.OpSpecConstantOp:
        return this.compute(at, width);
      default:
        return undefined;
    }
  }

  private compute(at: number, width: number): Constant | undefined {
    const op: Op = opOfCore[this.outline.word(at, 3)] ?? Op.Opaque;
    const args = this.operands(at, 4);
    const [first] = args;
    if (op === Op.Extract) return this.outline.wordsFrom(at, 5).reduce((whole, index) => whole?.parts?.[index], first);
    if (first?.bits === undefined) return undefined;
    if (op === Op.Select) {
      const chosen = args[first.bits ? 1 : 2];
      return chosen && { ...chosen, specId: undefined };
    }
    const { evaluate, arity, takes } = operations[op];
    const operands = args.flatMap((arg) => arg?.bits ?? []);
    if (evaluate === null || takes === Domain.Float || op > Op.Trunc || width === 0 || operands.length !== arity)
      return undefined;
    const bits = evaluate(
      { from: first.width, to: width, rounding: Rounding.NearestEven },
      operands.map((each) => wrap(each, first.width)),
    );
    return bits === undefined ? undefined : { width, bits };
  }

  private operands(at: number, offset: number): (Constant | undefined)[] {
    return Array.from(this.outline.wordsFrom(at, offset), (id) => this.of(id));
  }

  private widthOf(type: number): number {
    const opcode = this.outline.opcode(type);
    const width = opcode === Spv.OpTypeInt || opcode === Spv.OpTypeFloat ? this.outline.word(type, 2) : 0;
    return opcode === Spv.OpTypeBool ? 1 : [8, 16, 32, 64].includes(width) ? width : 0;
  }
}
