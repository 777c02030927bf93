import type { GrammarTable } from "./table-format.js";
import { coreTable, extendedTables } from "./generated/tables.js";

export const FIRST_EXTENSION_OPCODE = 4096;

export const enum Form {
  Id,
  /** One literal word. */
  Word,
  String,
  /** A literal as wide as the instruction's type. */
  Number,
  /** A switch's value and label. */
  Case,
  IdAndWord,
  Enum,
  Mask,
  ExtendedOpcode,
  SpecOpcode,
}

export interface OperandSpec {
  readonly kind: string;
  readonly form: Form;
  readonly optional: boolean;
  readonly repeated: boolean;
  enumerant(value: number): Enumerant | undefined;
  /** Its enumerants by name, aliases included. */
  values(): ReadonlyMap<string, number>;
}

export interface Enumerant {
  readonly name: string;
  readonly operands: readonly OperandSpec[];
}

export interface InstructionSpec extends Enumerant {
  readonly category: string;
  readonly declaresType: boolean;
  /** These two are left out of `operands`. */
  readonly hasType: boolean;
  readonly hasResult: boolean;
}

const FORMS: Record<string, Form | undefined> = {
  LiteralInteger: Form.Word,
  LiteralFloat: Form.Word,
  LiteralString: Form.String,
  LiteralContextDependentNumber: Form.Number,
  LiteralExtInstInteger: Form.ExtendedOpcode,
  LiteralSpecConstantOpInteger: Form.SpecOpcode,
  PairLiteralIntegerIdRef: Form.Case,
  PairIdRefLiteralInteger: Form.IdAndWord,
};

function namesIn(row: string): string[] {
  return row.split(" ", 1)[0].split("|");
}

function byName(rows: Record<number, string | undefined> = {}): Map<string, number> {
  return new Map(Object.entries(rows).flatMap(([key, row]) => namesIn(row!).map((name) => [name, Number(key)])));
}

/** The core instructions, or an extended set. */
export class Grammar {
  private readonly instructions: (InstructionSpec | undefined)[];
  private readonly operands = new Map<string, OperandSpec>();
  private opcodesByName: Map<string, number> | undefined;

  constructor(private readonly table: GrammarTable) {
    this.instructions = new Array<undefined>(Number(Object.keys(table.instructions).at(-1)) + 1).fill(undefined);
  }

  instruction(opcode: number): InstructionSpec | undefined {
    if (opcode >= this.instructions.length) return undefined;
    return (this.instructions[opcode] ??= this.parseInstruction(opcode));
  }

  /** By name, aliases included. */
  opcodes(): ReadonlyMap<string, number> {
    return (this.opcodesByName ??= byName(this.table.instructions));
  }

  /** `field` is a kind's name with its quantifier, if any. */
  operand(field: string): OperandSpec {
    let spec = this.operands.get(field);
    if (spec === undefined) this.operands.set(field, (spec = this.parseOperand(field)));
    return spec;
  }

  private parseInstruction(opcode: number): InstructionSpec | undefined {
    const [names, category, ...kinds] = this.table.instructions[opcode]?.split(" ") ?? [];
    if (names === undefined) return undefined;
    const [name] = namesIn(names);
    const operands = kinds.filter((kind) => !kind.startsWith("IdResult")).map((kind) => this.operand(kind));
    const [hasType, hasResult] = [kinds.includes("IdResultType"), kinds.includes("IdResult")];
    return { name, category, declaresType: name.startsWith("OpType") && hasResult, hasType, hasResult, operands };
  }

  private parseOperand(field: string): OperandSpec {
    const kind = field.replace(/[?*]$/, "");
    const values = this.table.kinds[kind] ?? coreTable.kinds[kind];
    const parsed = new Map<number, Enumerant>();
    const parse = (value: number): Enumerant | undefined => {
      const [names, ...kinds] = values?.enumerants[value]?.split(" ") ?? [];
      if (names !== undefined)
        parsed.set(value, { name: namesIn(names)[0], operands: kinds.map((each) => this.operand(each)) });
      return parsed.get(value);
    };
    let valuesByName: Map<string, number> | undefined;
    return {
      kind,
      form: values === undefined ? (FORMS[kind] ?? Form.Id) : values.isMask ? Form.Mask : Form.Enum,
      optional: kind !== field,
      repeated: field.endsWith("*"),
      enumerant: (value) => parsed.get(value) ?? parse(value),
      values: () => (valuesByName ??= byName(values?.enumerants)),
    };
  }
}

export const core = new Grammar(coreTable);

const extendedSets = new Map(Object.entries(extendedTables).map(([name, table]) => [name, new Grammar(table)]));

export function extendedGrammar(name: string): Grammar | undefined {
  return extendedSets.get(name) ?? extendedSets.get(name.replace(/\.\d+$/, ""));
}

export function opcodeName(opcode: number): string {
  return core.instruction(opcode)?.name ?? `opcode ${opcode}`;
}

export function enumerantName(kind: string, value: number): string {
  return core.operand(kind).enumerant(value)?.name ?? String(value);
}
