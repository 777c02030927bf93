// Reads a module into the IR, instruction for instruction. `lift.ts` then says what the `dx.op` calls mean.
import { UnsupportedModule } from "../../ir/errors.js";
import { Flag } from "../../ir/flags.js";
import { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { Kind } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import type { Bitstream } from "../bitstream/parse.js";
import { Records } from "../bitstream/records.js";
import { BlockId, ModuleCode } from "../codes.js";
import { nameOf } from "../notes.js";
import { Callee, FunctionField, isInternal, Program, VariableField } from "../program.js";
import { readConstants } from "./constants.js";
import { FunctionReader } from "./function.js";
import { declareMetadata, readMetadata } from "./metadata.js";
import { Scope } from "./scope.js";
import { readSymbols } from "./symbols.js";
import { checkAddressSpace, readTypes } from "./types.js";

const LATEST_MINOR = 8;
/** Where a function's `literals` name other values: its prologue, its prefix and its personality. */
const FUNCTION_VALUE_FIELDS = [9, 12, 13];

export function checkShaderModel(major: number, minor: number): void {
  if (major !== 6 || minor > LATEST_MINOR) throw new UnsupportedModule(`it is Shader Model ${major}.${minor}`);
}

export function readProgram(stream: Bitstream): Program {
  const program = new Program();
  const scope = new Scope(program);
  const records = new Records(stream, stream.module);
  for (const [id, list] of [
    [BlockId.AttributeGroups, program.attributeGroups],
    [BlockId.Attributes, program.attributeLists],
  ] as const) {
    for (const block of records.within(id)) while (block.advance()) list.push(block.raw());
  }
  for (const block of records.within(BlockId.Types)) readTypes(block, program.types);
  const initialized = readGlobals(records, scope);
  for (const block of records.within(BlockId.Constants)) readConstants(block, scope);
  for (const [variable, record] of initialized) {
    records.seek(record);
    variable.initArgs([scope.value(records, variable.literals[VariableField.Initializer] - 1, variable.type.element!)]);
  }

  const metadata = records.within(BlockId.Metadata);
  for (const block of metadata) declareMetadata(block, scope);
  metadata.reduce((first, block) => readMetadata(block, scope, first), 0);
  readSymbols(records, scope, []);
  classifyFunctions(program);
  const whole = new Records(stream, stream.module);
  readVersions(whole, program);

  const { functions } = program.module;
  const bodies = records.within(BlockId.Function);
  if (bodies.length !== functions.length)
    whole.fail(`it has ${bodies.length} bodies for ${functions.length} functions`);
  const reader = new FunctionReader(scope);
  bodies.forEach((body, i) => reader.read(body, functions[i]));
  return program;
}

/** Returns the variables that have an initializer, each with its record. */
function readGlobals(records: Records, scope: Scope): Map<Value, number> {
  const initialized = new Map<Value, number>();
  while (records.advance()) {
    switch (records.code as ModuleCode) {
      case ModuleCode.Version:
        if (records.next() !== 1) records.fail("it is not the bitcode of LLVM 3.7");
        break;
      case ModuleCode.Triple:
      case ModuleCode.Layout:
      case ModuleCode.Section:
      case ModuleCode.Comdat:
        scope.program.heading.push(records.raw());
        break;
      case ModuleCode.Variable: {
        const variable = readVariable(records, scope);
        if (variable.literals[VariableField.Initializer] !== 0) initialized.set(variable, records.index);
        break;
      }
      case ModuleCode.Function:
        readFunction(records, scope);
        break;
      default:
        records.fail("DXIL has no such declaration");
    }
  }
  return initialized;
}

function readVariable(records: Records, scope: Scope): Value {
  const { program, module } = scope;
  const pointee = scope.type(records);
  const fields = records.rest();
  if (fields.length < 5 || (fields[VariableField.Flags] & 2) === 0) records.fail("it is not a variable of LLVM 3.7");
  const space = checkAddressSpace(records, fields[VariableField.Flags] >>> 2);
  const variable = module.create(Op.Global, program.types.pointer(pointee, space), null);
  variable.literals = fields;
  if (!isInternal(variable)) variable.flags |= Flag.Pinned;
  program.variables.push(variable);
  module.globals.push(variable);
  scope.values.push(variable);
  return variable;
}

function readFunction(records: Records, scope: Scope): void {
  const { program, module } = scope;
  const type = scope.type(records);
  const fields = records.rest();
  if (type.kind !== Kind.Function || fields.length < 7 || FUNCTION_VALUE_FIELDS.some((field) => fields[field] > 0))
    records.fail("it is not a function that DXIL can have");
  if (fields[FunctionField.Attributes] > program.attributeLists.length) records.fail("its attributes are not defined");
  // DXC has inlined all that the author allowed, and a library's runtime data lists every function.
  const value = module.create(Op.Function, type, null, Flag.Pinned | Flag.DontInline);
  value.literals = fields;
  if (fields[FunctionField.IsDeclaration] === 0) module.functions.push(new Func(module, value));
  program.functions.push(value);
  scope.values.push(value);
}

function classifyFunctions(program: Program): void {
  for (const value of program.functions) {
    const name = nameOf(value) ?? "";
    program.functionsByName.set(name, value);
    if (value.literals[FunctionField.IsDeclaration] === 0) value.code = Callee.Defined;
    else if (name.startsWith("dx.op.")) value.code = Callee.Operation;
    else value.code = name.startsWith("llvm.") ? Callee.Intrinsic : Callee.External;
  }
}

function readVersions(records: Records, program: Program): void {
  const model = program.named("dx.shaderModel");
  const [major, minor] = [model?.integer(1), model?.integer(2)];
  if (major === undefined || minor === undefined) records.fail("it names no Shader Model");
  checkShaderModel(major, minor);
  program.stage = model!.child(0)?.text ?? "";
  program.minor = minor;
  // Version 0.0 asks for no validation, and follows the latest rules.
  const validator = program.named("dx.valver");
  program.validator = validator?.integer(0) === 0 ? Infinity : (validator?.integer(1) ?? 0);
}
