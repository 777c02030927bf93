import { Op } from "../../ir/op.js";
import type { Value } from "../../ir/value.js";
import { ARRAY, CHAR6, fixed, literal, vbr } from "../bitstream/abbreviation.js";
import { BitWriter, type Defined } from "../bitstream/writer.js";
import { BlockId, ConstantCode, Inst, ModuleCode, SymbolCode } from "../codes.js";
import type { Program } from "../program.js";

/** The bitstream of a module that is being written. A value's number is its `slot`. */
export class Output {
  readonly bits = new BitWriter();
  /** The next value's number. */
  count = 0;
  /** The width of a field that names a type. */
  readonly typeWidth: number;

  // The abbreviations are DXC's own, which every driver has met.
  readonly symbols: Record<"bytes" | "ascii" | "char6" | "block", Defined>;
  readonly constants: Record<"setType" | "integer" | "cast" | "zero", Defined>;
  readonly instructions: Record<
    "load" | "binary" | "flagged" | "cast" | "end" | "result" | "unreachable" | "gep",
    Defined
  >;

  /** Opens the module's block. Its types must all have their numbers. */
  constructor(readonly program: Program) {
    const { bits } = this;
    this.typeWidth = 32 - Math.clz32(program.types.entries.length);
    const type = fixed(this.typeWidth);
    bits.enter(BlockId.Module, 3);
    bits.push(1).record(ModuleCode.Version);
    bits.enter(BlockId.Info, 2);
    this.symbols = bits.defineFor(BlockId.Symbols, {
      bytes: [fixed(3), vbr(8), ARRAY, fixed(8)],
      ascii: [literal(SymbolCode.Value), vbr(8), ARRAY, fixed(7)],
      char6: [literal(SymbolCode.Value), vbr(8), ARRAY, CHAR6],
      block: [literal(SymbolCode.Block), vbr(8), ARRAY, CHAR6],
    });
    this.constants = bits.defineFor(BlockId.Constants, {
      setType: [literal(ConstantCode.SetType), type],
      integer: [literal(ConstantCode.Integer), vbr(8)],
      cast: [literal(ConstantCode.Cast), fixed(4), type, vbr(8)],
      zero: [literal(ConstantCode.Null)],
    });
    this.instructions = bits.defineFor(BlockId.Function, {
      load: [literal(Inst.Load), vbr(6), type, vbr(4), fixed(1)],
      binary: [literal(Inst.Binary), vbr(6), vbr(6), fixed(4)],
      flagged: [literal(Inst.Binary), vbr(6), vbr(6), fixed(4), fixed(7)],
      cast: [literal(Inst.Cast), vbr(6), type, fixed(4)],
      end: [literal(Inst.Return)],
      result: [literal(Inst.Return), vbr(6)],
      unreachable: [literal(Inst.Unreachable)],
      gep: [literal(Inst.Gep), fixed(1), type, ARRAY, vbr(6)],
    });
    bits.exit();
  }

  number(value: Value): void {
    value.slot = this.count++;
  }

  /** The number of the type that it has as an operand. */
  typeOf({ op, type }: Value): number {
    const { types } = this.program;
    return types.numberOf(op === Op.Function ? types.pointer(type) : type);
  }

  /** Names that are given as records of a symbol table. */
  symbolTable(names: readonly (readonly [SymbolCode, number, string])[]): void {
    if (names.length === 0) return;
    const { bits, symbols } = this;
    bits.enter(BlockId.Symbols, 4);
    for (const [code, number, name] of names) {
      const isValue = code === SymbolCode.Value;
      const wider = isValue && /^[\0-\x7f]*$/.test(name) ? symbols.ascii : symbols.bytes;
      const abbreviation = !/^[\w.]*$/.test(name) ? wider : isValue ? symbols.char6 : symbols.block;
      bits.push(number).pushText(name).record(code, abbreviation);
    }
    bits.exit();
  }
}
