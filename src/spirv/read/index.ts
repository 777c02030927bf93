import { UnsupportedModule } from "../../ir/errors.js";
import { Flag } from "../../ir/flags.js";
import type { Module } from "../../ir/module.js";
import { Op } from "../../ir/op.js";
import { InvalidIr, verifyModule } from "../../ir/verify.js";
import type { Binary } from "../binary.js";
import { Capability, Spv } from "../grammar/generated/enums.js";
import { readDeclaration } from "./declarations.js";
import { FunctionReader } from "./functions.js";
import { Reader } from "./reader.js";

const LATEST_VERSION = 0x0106;

/** Lifts a module to verified IR. Throws `ShaderoptError` if it is malformed, and `UnsupportedModule` if it is too new. */
export function readSpirv(binary: Binary): Module {
  const { version } = binary;
  if (version > LATEST_VERSION) throw new UnsupportedModule(`it is SPIR-V ${version >> 8}.${version & 0xff}`);

  const reader = new Reader(binary);
  const functions = new FunctionReader(reader);
  while (reader.advance()) {
    if (reader.opcode === Spv.OpFunction) functions.read();
    else readDeclaration(reader);
  }
  reader.target.functionsStart = reader.module.functions[0]?.value.origin ?? Infinity;
  reader.checkForwardReferences((id) => functions.isLabel(id));
  checkEntryPoints(reader);
  checkDeclarations(reader);

  try {
    verifyModule(reader.module);
  } catch (error) {
    if (error instanceof InvalidIr) reader.fail(error.message, error.value.origin);
    throw error;
  }
  return reader.module;
}

/** Nothing would keep a function's value alive for a declaration that refers ahead to it. */
function checkDeclarations(reader: Reader): void {
  for (const { args, origin, flags } of reader.module.globals) {
    if (flags & Flag.Debug) continue;
    for (const { id, op, block } of args) {
      if (block !== null || op === Op.Parameter) reader.fail(`%${id} belongs to a function`, origin);
    }
  }
}

function checkEntryPoints(reader: Reader): void {
  const entries = reader.module.globals.filter(({ op }) => op === Op.EntryPoint);
  if (reader.target.addressing === undefined) reader.fail("it has no OpMemoryModel, so the file may be cut short");
  if (entries.length === 0 && !reader.target.declares(Capability.Linkage)) {
    reader.fail("it has no entry point, so the file may be cut short");
  }
  for (const { args, origin } of entries) {
    if (args[0].op !== Op.Function) reader.fail(`%${args[0].id} is not a function`, origin);
  }
}
