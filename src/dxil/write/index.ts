// Writes a module whose instructions are all LLVM's own, as the reader and `lower.ts` leave them.
import { freshMark, type Value } from "../../ir/value.js";
import { ARRAY, fixed, literal } from "../bitstream/abbreviation.js";
import type { RawRecord } from "../bitstream/records.js";
import type { Defined } from "../bitstream/writer.js";
import { BlockId, ModuleCode, SymbolCode, TypeCode } from "../codes.js";
import { nameOf } from "../notes.js";
import { VariableField, type Program } from "../program.js";
import { numberConstants, writeConstants } from "./constants.js";
import { FunctionWriter } from "./function.js";
import { writeMetadata } from "./metadata.js";
import { Output } from "./output.js";
import { Survey } from "./survey.js";

export interface Written {
  readonly bitcode: Uint8Array;
  /** The global variables that are left. */
  readonly variables: readonly Value[];
  /** Debug intrinsics aside. */
  readonly instructions: number;
}

export function writeProgram(program: Program, { keepUnused = false } = {}): Written {
  const survey = new Survey(program, keepUnused);
  const { variables, functions, moduleConstants } = survey;
  const output = new Output(program);
  const { bits } = output;
  const globals = [...variables, ...functions];
  for (const global of globals) output.number(global);
  numberConstants(output, moduleConstants);

  copyBlock(output, BlockId.AttributeGroups, program.attributeGroups);
  copyBlock(output, BlockId.Attributes, program.attributeLists);
  writeTypes(output);
  for (const record of program.heading) bits.raw(record);
  for (const { type, literals, args } of variables) {
    const fields = literals.with(VariableField.Initializer, args.length > 0 ? args[0].slot + 1 : 0);
    bits.push(program.types.numberOf(type.element!)).pushAll(fields).record(ModuleCode.Variable);
  }
  for (const { type, literals } of functions)
    bits.push(program.types.numberOf(type)).pushAll(literals).record(ModuleCode.Function);
  writeConstants(output, moduleConstants);
  writeMetadata(output, survey.metadata.numbers);
  const named = globals.filter((global) => nameOf(global) !== undefined);
  output.symbolTable(named.map((global) => [SymbolCode.Value, global.slot, nameOf(global)!]));

  const numbered = freshMark();
  for (const constant of moduleConstants) constant.mark = numbered;
  const writer = new FunctionWriter(output, survey.metadata.numbers);
  for (const [func, constants] of survey.constantsOf) {
    const own = constants.filter(({ mark }) => mark !== numbered);
    writer.write(func, own);
  }
  bits.exit();
  return { bitcode: bits.finish(), variables, instructions: writer.instructions };
}

function copyBlock({ bits }: Output, id: BlockId, records: readonly RawRecord[]): void {
  if (records.length === 0) return;
  bits.enter(id, 3);
  for (const record of records) bits.raw(record);
  bits.exit();
}

function writeTypes({ bits, program, typeWidth }: Output): void {
  const { entries } = program.types;
  bits.enter(BlockId.Types, 4);
  const name = bits.define([literal(TypeCode.Name), ARRAY, fixed(8)]);
  const listOf = (code: TypeCode): Defined => bits.define([literal(code), fixed(1), ARRAY, fixed(typeWidth)]);
  const lists = new Map([TypeCode.Function, TypeCode.NamedStruct].map((code) => [code, listOf(code)]));
  bits.push(entries.length).record(TypeCode.Count);
  for (const entry of entries) {
    const text = nameOf(entry);
    if (text !== undefined) bits.pushText(text).record(TypeCode.Name, name);
    bits.pushAll(entry.literals).record(entry.code, entry.literals[0] <= 1 ? lists.get(entry.code) : null);
  }
  bits.exit();
}
