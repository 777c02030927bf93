// The IR as text, for tests and debugging. `parse.ts` describes the syntax.
import { signed } from "../bits.js";
import { LoopHint, type Block } from "../block.js";
import { splatBits } from "../constants.js";
import { Flag } from "../flags.js";
import { toNumber } from "../float.js";
import type { Func } from "../function.js";
import type { Module } from "../module.js";
import { Op } from "../op.js";
import { operations } from "../operations.js";
import { Kind, type Type } from "../types.js";
import type { Value } from "../value.js";

export const SPACE_NAMES = ["local", "private", "shared", "constant", "output", "buffer", "unknown"];

export const FLAG_NAMES = new Map([
  ["reads", Flag.Reads],
  ["writes", Flag.Writes],
  ["convergent", Flag.Convergent],
  ["effect", Flag.Effect],
  ["volatile", Flag.Volatile],
  ["nonuniform", Flag.NonUniform],
  ["precise", Flag.Precise],
  ["relaxed", Flag.RelaxedPrecision],
  ["nsw", Flag.NoSignedWrap],
  ["nuw", Flag.NoUnsignedWrap],
  ["restrict", Flag.Restrict],
  ["aliased", Flag.Aliased],
  ["invariant", Flag.Invariant],
  ["dontinline", Flag.DontInline],
]);

function printType(type: Type): string {
  switch (type.kind) {
    case Kind.Void:
      return "void";
    case Kind.Bool:
      return "bool";
    case Kind.Int:
    case Kind.Float:
      return `${type.isInt ? "i" : "f"}${type.bits}`;
    case Kind.Vector:
      return `${printType(type.scalar)}x${type.lanes}`;
    case Kind.Matrix:
    case Kind.Array:
      return `[${type.count} ${printType(type.element!)}]`;
    case Kind.Struct:
      return `{${type.members.map(printType).join(", ")}}`;
    case Kind.Pointer:
      // A buffer address may point to a struct that holds one like it.
      return `*${SPACE_NAMES[type.space]} ${type.element!.members.includes(type) ? "opaque" : printType(type.element!)}`;
    default:
      return "opaque";
  }
}

function printConstant(value: Value): string {
  const { op, type } = value;
  const bits = splatBits(value);
  if (bits === undefined)
    return op === Op.Aggregate ? `(${value.args.map(printConstant).join(", ")})` : operations[op].name;
  if (type.isBool) return bits ? "true" : "false";
  if (type.isInt) return String(signed(bits, type.bits));
  const number = toNumber(bits, type.bits);
  return !Number.isFinite(number) ? `0x${bits.toString(16)}` : Object.is(number, -0) ? "-0" : String(number);
}

/** Names everything by its position, so that two modules print alike if they differ only in ids. */
export function printModule(module: Module): string {
  const names = new Map<Value | Block, string>();
  const globals = module.globals.filter(({ op }) => op === Op.Global);
  globals.forEach((global, i) => names.set(global, `@g${i}`));
  module.functions.forEach(({ value }, i) => names.set(value, `@f${i}`));
  const printer = new Printer(names);
  const lines = globals.map((global) => printer.instruction(global));
  return `${[...lines, ...module.functions.flatMap((func) => printer.func(func))].join("\n")}\n`;
}

class Printer {
  constructor(private readonly names: Map<Value | Block, string>) {}

  func(func: Func): string[] {
    const blocks = func.blocks.length === 0 ? [] : func.flow.order;
    const values = blocks.flatMap((block) => {
      const list: Value[] = [];
      for (let value = block.first; value !== null; value = value.next) list.push(value);
      return list;
    });
    blocks.forEach((block, i) => this.names.set(block, `b${i}`));
    [...func.parameters, ...values]
      .filter(({ type }) => type.kind !== Kind.Void)
      .forEach((value, i) => this.names.set(value, `%${i}`));

    const parameters = func.parameters.map((parameter) => `${this.name(parameter)}: ${printType(parameter.type)}`);
    const head = `func ${this.name(func.value)}(${parameters.join(", ")}) ${printType(func.returnType)}${this.flags(func.value)} {`;
    const body = values.flatMap((value) => [
      ...(value.previous === null ? [`${this.name(value.block!)}:`] : []),
      `  ${this.instruction(value)}`,
    ]);
    return [head, ...body, "}"];
  }

  instruction(value: Value): string {
    const { op, type, args, literals, block } = value;
    const parts = [operations[op].name + (op === Op.Opaque || op === Op.Exit ? `.${value.code}` : "")];
    if (type.kind !== Kind.Void || op === Op.Call || op === Op.Opaque) parts.push(printType(type));
    if (type.kind !== Kind.Void) parts.unshift(this.name(value), "=");

    const operands = args.map((arg) => this.operand(arg));
    if (op === Op.Phi)
      parts.push(
        operands
          .map((text, i) => `${this.name(block!.predecessors[i])} ${text}`)
          .sort()
          .join(", "),
      );
    else parts.push(operands.join(", "));
    if (op >= Op.Extract && op <= Op.Shuffle) parts.push(`[${literals.join(", ")}]`);
    if (op >= Op.Load && op <= Op.CopyMemory && value.alignment > 0) parts.push(`align ${value.alignment}`);
    if (value.isTerminator) parts.push(...this.exits(block!));
    return parts.filter(Boolean).join(" ") + this.flags(value);
  }

  private exits({ successors, cases, header }: Block): string[] {
    const targets = successors.map(
      (next, i) => (i > 0 && cases.length > 0 ? `${cases[i - 1]} ` : "") + this.name(next),
    );
    const parts = targets.length > 0 ? [`to ${targets.join(", ")}`] : [];
    if (header !== null) parts.push(`merge ${this.name(header.merge)}`);
    if (header?.continueTarget) parts.push(`continue ${this.name(header.continueTarget)}`);
    if (header?.loopHint) parts.push(header.loopHint === LoopHint.Unroll ? "unroll" : "dontunroll");
    if (header?.dontFlatten) parts.push("dontflatten");
    return parts;
  }

  private operand(value: Value): string {
    return value.isConstant && value.block === null
      ? `${printType(value.type)} ${printConstant(value)}`
      : this.name(value);
  }

  private name(owner: Value | Block): string {
    return this.names.get(owner) ?? `@${owner.id}`;
  }

  private flags({ op, flags }: Value): string {
    const own = flags & ~operations[op].effects;
    return [...FLAG_NAMES].map(([name, flag]) => (own & flag ? ` !${name}` : "")).join("");
  }
}
