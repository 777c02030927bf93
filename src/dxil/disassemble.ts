// A whole module as text, for reading and for diffs. It is close to DXC's listing, and is not meant to be assembled.
import type { Func } from "../ir/function.js";
import type { Value } from "../ir/value.js";
import { MetadataCode } from "./codes.js";
import { Metadata, MetadataOrder, NODE_LAYOUTS, type MetadataOperand } from "./metadata.js";
import { locationOf, nameOf, notesOf } from "./notes.js";
import { Printer, quoted } from "./print.js";
import { Callee, type Program } from "./program.js";

export function disassembleProgram(program: Program): string {
  return new Listing(program).text();
}

class Listing {
  private readonly printer: Printer;
  private readonly order = new MetadataOrder();
  private readonly keys: Map<number, string>;

  constructor(private readonly program: Program) {
    this.printer = new Printer(program);
    this.keys = new Map([...program.attachmentKeys].map(([name, key]) => [key, name]));
  }

  text(): string {
    const { program, printer } = this;
    const structs = program.types.entries.filter((entry) => nameOf(entry) !== undefined);
    const declared = program.functions.filter(({ code }) => code !== Callee.Defined);
    const named = [...program.namedMetadata].map(([name, nodes]) => `!${name} = !{${this.operands(nodes)}}`);
    const sections = [
      structs.map(({ type }) => `${printer.type(type)} = type { ${printer.members(type)} }`),
      program.variables.map((variable) => printer.line(variable)),
      ...program.module.functions.map((func) => this.definition(func)),
      declared.map((value) => `declare ${this.heading(value, printer.members(value.type))}`),
      named,
      this.nodes(),
    ];
    return sections.flatMap((lines) => (lines.length > 0 ? `${lines.join("\n")}\n` : [])).join("\n");
  }

  private heading(value: Value, parameters: string): string {
    return `${this.printer.type(value.type.element!)} ${this.printer.operand(value)}(${parameters})`;
  }

  private definition(func: Func): string[] {
    const { printer } = this;
    const parameters = func.parameters.map((parameter) => printer.typed(parameter));
    const lines = [`define ${this.heading(func.value, parameters.join(", "))} {`];
    for (const block of func.blocks) {
      if (block !== func.entry) lines.push("", `${printer.label(block)}:`);
      for (let value = block.first; value !== null; value = value.next) lines.push(`  ${this.instruction(value)}`);
    }
    lines.push("}");
    return lines;
  }

  private instruction(value: Value): string {
    let line = this.printer.line(value);
    for (const { operands } of notesOf(value, "debug")) line = `${line.slice(0, -1)}${this.operands(operands)})`;
    for (const { key, node } of notesOf(value, "attachment")) line += `, !${this.keys.get(key)} ${this.operand(node)}`;
    const location = locationOf(value);
    return location === null ? line : `${line} ; line ${location.line}:${location.column}`;
  }

  private operands(operands: readonly MetadataOperand[]): string {
    return operands.map((operand) => this.operand(operand)).join(", ");
  }

  private operand(operand: MetadataOperand): string {
    if (!(operand instanceof Metadata)) return `${operand}`;
    if (operand.value !== null) return this.printer.typed(operand.value);
    if (operand.code === MetadataCode.String) return `!${quoted(operand.text, true)}`;
    this.order.add(operand);
    return `!${this.order.numbers.get(operand)}`;
  }

  private nodes(): string[] {
    return [...this.order.numbers].flatMap(([node, number]) => {
      const [name] = NODE_LAYOUTS[node.code] ?? [];
      if (name === undefined) return [];
      const operands = this.operands(node.operands);
      return `!${number} = ${node.isTuple ? `!{${operands}}` : `!${name}(${operands})`}`;
    });
  }
}
