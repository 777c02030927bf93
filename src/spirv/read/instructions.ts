import { pathTo } from "../../ir/builder.js";
import { UnsupportedModule } from "../../ir/errors.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { operations } from "../../ir/operations.js";
import { Kind, type Type } from "../../ir/types.js";
import { NO_LITERALS, type Value } from "../../ir/value.js";
import { coreEffects, extendedEffects } from "../effects.js";
import { Dbg, Spv } from "../grammar/generated/enums.js";
import { opOfGlsl } from "../opcodes.js";
import { instructionSpec } from "../operands.js";
import { Marker } from "../payload.js";
import { readVariable } from "./declarations.js";
import type { Reader } from "./reader.js";

export const enum MemoryAccess {
  Aligned = 2,
  Nontemporal = 4,
}

const GLOBAL_CLASSES = new Set(["Type-Declaration", "Constant-Creation", "Mode-Setting", "Annotation", "Debug"]);

/** Lifts an instruction that is neither a phi nor a terminator. Null if it only marks a location. */
export function readInstruction(reader: Reader, op: Op): Value | null {
  if (reader.opcode === Spv.OpExtInst) return readExtended(reader);
  return (op === Op.Opaque ? null : readNeutral(reader, op)) ?? readOpaque(reader);
}

function readOpaque(reader: Reader): Value {
  const spec = instructionSpec(reader.opcode);
  if (reader.opcode === Spv.OpUntypedVariableKHR) throw new UnsupportedModule("it has an untyped local variable");
  if (GLOBAL_CLASSES.has(spec.category)) {
    reader.fail("it may not be inside a function");
  }
  const value = reader.opaque(Op.Opaque, Flag.None, false, spec);
  value.flags |= coreEffects(value, spec);
  return value;
}

/** Null where the instruction must stay opaque after all. */
function readNeutral(reader: Reader, op: Op): Value | null {
  switch (op) {
    case Op.Load:
      return readAccess(reader, op, 2, [reader.value(3)]);
    case Op.Store:
    case Op.CopyMemory:
      return readAccess(reader, op, 0, [reader.value(1), reader.value(2)]);
    case Op.Variable:
      return readVariable(reader, op);
    case Op.Call:
      return finish(reader, op, reader.type(1), [reader.forward(3, true), ...reader.valuesFrom(4)], NO_LITERALS);
    case Op.Extract:
      return readPath(reader, op, [reader.value(3)]);
    case Op.Insert:
      return readPath(reader, op, [reader.value(3), reader.value(4)]);
    case Op.Shuffle: {
      const mask = reader.rest(5).map((lane) => lane | 0);
      return unlessOpaque(reader, op, [reader.value(3), reader.value(4)], mask);
    }
    case Op.Undef:
      // It stays where it is, as an instruction, until constants are folded.
      return finish(reader, op, reader.type(1), [], NO_LITERALS);
    default:
      return unlessOpaque(reader, op, reader.valuesFrom(3), NO_LITERALS);
  }
}

function finish(reader: Reader, op: Op, type: Type, args: Value[], literals: readonly number[]): Value {
  const value = reader.define(2, op, type, operations[op].effects);
  value.literals = literals;
  value.initArgs(args);
  return value;
}

/** Passes may not touch an operation whose types or decorations they do not understand. */
function unlessOpaque(reader: Reader, op: Op, args: Value[], literals: readonly number[]): Value | null {
  const type = reader.type(1);
  if (args.length === 0 || (reader.flagsAhead(2) & Flag.Decorated) !== 0) return null;
  if (op === Op.Bitcast || operations[op].evaluate !== null) {
    if (type.bits === 0 && type.kind !== Kind.Struct) return null;
    for (let i = 0; i < args.length; i++) if (args[i].type.bits === 0) return null;
    if ((op === Op.ZExt || op === Op.SExt) && type.bits < args[0].type.bits) op = Op.Trunc;
  } else if (op !== Op.Copy) {
    if (op === Op.Construct ? type.count === 0 : args[0].type.kind === Kind.Opaque && op !== Op.Insert) return null;
    if (type.kind === Kind.Opaque && op !== Op.Extract && op !== Op.ExtractDynamic && op !== Op.Select) return null;
  }
  return finish(reader, op, type, args, literals);
}

function readPath(reader: Reader, op: Op.Extract | Op.Insert, args: Value[]): Value | null {
  const start = 3 + args.length;
  const path = reader.length === start + 1 ? pathTo(reader.word(start)) : reader.rest(start);
  let whole: Type | null = args[args.length - 1].type;
  for (let i = 0; i < path.length && whole !== null; i++) {
    if (whole.kind === Kind.Opaque) return null;
    whole = whole.partAt(pathTo(path[i]));
  }
  return unlessOpaque(reader, op, args, path);
}

function readAccess(reader: Reader, op: Op, resultOffset: number, args: Value[]): Value | null {
  const start = resultOffset + 1 + args.length;
  const mask = start < reader.length ? reader.word(start) : 0;
  // Any further operand makes it volatile or orders it against other invocations, and so keeps it as it is.
  const isPlain = (mask & ~(MemoryAccess.Aligned | MemoryAccess.Nontemporal)) === 0;
  const fits = reader.length <= start + (mask & MemoryAccess.Aligned ? 2 : 1);
  const typed = args[0].type.kind === Kind.Pointer && (op !== Op.CopyMemory || args[1].type.kind === Kind.Pointer);
  if (!isPlain || !fits || !typed || (op === Op.Load && (reader.flagsAhead(2) & Flag.Decorated) !== 0)) return null;

  const type = op === Op.Load ? reader.type(1) : reader.module.types.void;
  const access = reader.define(resultOffset, op, type, operations[op].effects);
  if (start < reader.length) access.literals = pathTo(mask);
  if (mask & MemoryAccess.Aligned) access.payload = reader.word(start + 1);
  access.initArgs(args);
  return access;
}

function readExtended(reader: Reader): Value | null {
  const opcode = reader.word(4);
  if (reader.value(3) === reader.target.glslSet && opcode < opOfGlsl.length && opOfGlsl[opcode] !== Op.Opaque) {
    const value = unlessOpaque(reader, opOfGlsl[opcode], reader.valuesFrom(5), NO_LITERALS);
    if (value !== null) return value;
  }
  const set =
    reader.decoder.sets.get(reader.word(3)) ?? reader.fail(`%${reader.word(3)} is not an extended instruction set`);
  if (set.debugInfo !== undefined) return readDebug(reader, opcode);
  const value = reader.opaque(Op.Opaque, Flag.None);
  value.flags |= extendedEffects(value, set, opcode);
  return value;
}

function readDebug(reader: Reader, opcode: Dbg): Value | null {
  switch (opcode) {
    case Dbg.DebugScope:
    case Dbg.DebugNoScope:
      reader.mark(Marker.DebugScope, opcode === Dbg.DebugScope);
      return null;
    case Dbg.DebugLine:
    case Dbg.DebugNoLine:
      reader.mark(Marker.DebugLine, opcode === Dbg.DebugLine);
      return null;
    default: {
      reader.module.hasDebugValues = true;
      const op =
        opcode === Dbg.DebugDeclare ? Op.DebugDeclare : opcode === Dbg.DebugValue ? Op.DebugValue : Op.DebugNote;
      const value = reader.opaque(op, Flag.Debug);
      if (op !== Op.DebugNote && value.args.length < 4) reader.fail("it is too short for its operands");
      return value;
    }
  }
}
