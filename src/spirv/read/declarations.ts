import { wrap, type Bits } from "../../ir/bits.js";
import { UnsupportedModule } from "../../ir/errors.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { Kind, Space, type Type } from "../../ir/types.js";
import { isWellTyped } from "../../ir/typing.js";
import type { Value } from "../../ir/value.js";
import { Decoration, Spv, StorageClass } from "../grammar/generated/enums.js";
import { FIRST_EXTENSION_OPCODE, type InstructionSpec } from "../grammar/index.js";
import { instructionSpec } from "../operands.js";
import { findDecoration, Marker } from "../payload.js";
import { readAnnotation, readGroupDecoration } from "./annotations.js";
import type { Reader } from "./reader.js";
import { readForwardPointer, readType } from "./types.js";

const RESOURCE_CLASSES = [
  StorageClass.UniformConstant,
  StorageClass.Uniform,
  StorageClass.StorageBuffer,
  StorageClass.PushConstant,
  StorageClass.AtomicCounter,
];

const HEADING_CLASSES = new Set(["Debug", "Extension", "Mode-Setting", "Annotation"]);
const MAY_FOLLOW_FUNCTIONS = [Spv.OpExtInst, Spv.OpExtInstWithForwardRefsKHR, Spv.OpLine, Spv.OpNoLine];

/** Reads one instruction that is outside any function. */
export function readDeclaration(reader: Reader): void {
  const { globals, functions } = reader.module;
  if (functions.length > 0 && !MAY_FOLLOW_FUNCTIONS.includes(reader.opcode)) {
    reader.fail(`${supportedSpec(reader.opcode).name} must come before the first function`);
  }
  switch (reader.opcode) {
    case Spv.OpName:
    case Spv.OpMemberName:
    case Spv.OpDecorate:
    case Spv.OpDecorateId:
    case Spv.OpDecorateString:
    case Spv.OpMemberDecorate:
    case Spv.OpMemberDecorateString:
    case Spv.OpMemberDecorateIdEXT:
      return readAnnotation(reader);
    case Spv.OpGroupDecorate:
    case Spv.OpGroupMemberDecorate:
      return readGroupDecoration(reader);
    case Spv.OpTypeForwardPointer:
      return readForwardPointer(reader);
    case Spv.OpLine:
    case Spv.OpNoLine:
      return reader.mark(Marker.Line, reader.opcode === Spv.OpLine);
    case Spv.OpConstant:
    case Spv.OpConstantTrue:
    case Spv.OpConstantFalse:
    case Spv.OpConstantComposite:
    case Spv.OpConstantNull:
    case Spv.OpUndef:
      return void globals.push(pinIfDecorated(readConstant(reader) ?? reader.opaque(Op.Opaque, Flag.None)));
    case Spv.OpVariable:
      return void globals.push(readGlobalVariable(reader));
    case Spv.OpEntryPoint:
      return void globals.push(readEntryPoint(reader));
    case Spv.OpExtInst:
    case Spv.OpExtInstWithForwardRefsKHR: {
      const isDebug = reader.decoder.sets.get(reader.word(3))?.debugInfo !== undefined;
      return void globals.push(reader.opaque(Op.Opaque, isDebug ? Flag.Pinned | Flag.Debug : Flag.Pinned, true));
    }
    default:
      return readOtherDeclaration(reader);
  }
}

function supportedSpec(opcode: Spv): InstructionSpec {
  const spec = instructionSpec(opcode);
  // Graphs have bodies of their own, and continued or conditional declarations depend on their neighbours.
  const isUnsupported = opcode >= FIRST_EXTENSION_OPCODE && /Graph|(Continued|Conditional\w*)INTEL$/.test(spec.name);
  if (isUnsupported) throw new UnsupportedModule(`it uses ${spec.name}`);
  return spec;
}

function readOtherDeclaration(reader: Reader): void {
  const { opcode, module, target } = reader;
  const spec = supportedSpec(opcode);
  const { category } = spec;
  if (spec.declaresType) return readType(reader, spec);
  if (category === "Constant-Creation")
    return void module.globals.push(pinIfDecorated(reader.opaque(Op.Opaque, Flag.None)));

  const isHeading = HEADING_CLASSES.has(category);
  if (!isHeading && opcode < FIRST_EXTENSION_OPCODE) reader.fail("it must be inside a function");
  const value = reader.opaque(Op.Opaque, Flag.Pinned, category === "Mode-Setting", spec);
  if (opcode === Spv.OpExtInstImport) reader.decoder.importSet(reader.at);
  target.noteHeading(value);
  module.globals.push(value);
}

/** A decorated constant is part of the interface: a specialization constant, or the workgroup size. */
function pinIfDecorated(constant: Value): Value {
  if (constant.has(Flag.Decorated)) constant.flags |= Flag.Pinned;
  return constant;
}

/** The literal of `type` that starts at `offset`. */
export function readLiteral(reader: Reader, offset: number, type: Type): Bits {
  const low = reader.word(offset);
  return type.bits > 32 ? BigInt(low) | (BigInt(reader.word(offset + 1)) << 32n) : wrap(low, type.bits);
}

/** Null for a constant that passes cannot look into. */
function readConstant(reader: Reader): Value | null {
  const { opcode } = reader;
  const type = reader.type(1);
  const isScalar = type.bits > 0 && type.lanes === 1;
  let constant: Value;
  if (opcode === Spv.OpConstantComposite) {
    const parts = reader.valuesFrom(3);
    if (type.count === 0 || !parts.every((part) => part.isConstant)) return null;
    constant = reader.define(2, Op.Aggregate, type, Flag.None);
    constant.initArgs(parts);
    if (!isWellTyped(constant)) reader.fail("its parts do not match its type");
  } else if (opcode === Spv.OpConstant) {
    if (type.kind === Kind.Opaque) return null;
    if (!isScalar || type.isBool || reader.length !== (type.bits > 32 ? 5 : 4))
      reader.fail("its literal does not match its type");
    constant = reader.define(2, Op.Const, type, Flag.None);
    constant.payload = readLiteral(reader, 3, type);
  } else if (opcode === Spv.OpUndef) {
    constant = reader.define(2, Op.Undef, type, Flag.None);
  } else {
    if (opcode !== Spv.OpConstantNull && type.kind !== Kind.Bool) reader.fail("its type is not boolean");
    constant = reader.define(2, isScalar ? Op.Const : Op.Zero, type, Flag.None);
    if (isScalar) constant.payload = wrap(Number(opcode === Spv.OpConstantTrue), type.bits);
  }
  // Some operands must be spelled `OpConstant`, so the pool answers with that rather than with a null.
  if (opcode === Spv.OpConstantNull && isScalar) reader.module.constants.adoptSpelling(constant);
  else reader.module.constants.adopt(constant);
  return constant;
}

export function readVariable(reader: Reader, op: Op.Global | Op.Variable): Value {
  const type = reader.type(1);
  if (type.element === null || type.kind !== Kind.Pointer || type.storage !== reader.word(3)) {
    reader.fail("its type is not a pointer in its storage class");
  }
  if ((type.space === Space.Local) !== (op === Op.Variable)) reader.fail("its storage class does not suit its place");
  const initializer = reader.valuesFrom(4);
  const variable = reader.define(2, op, type, Flag.None);
  variable.initArgs(initializer);
  return variable;
}

function readGlobalVariable(reader: Reader): Value {
  const variable = readVariable(reader, Op.Global);
  const { space, storage, element } = variable.type;
  // Shared blocks with an explicit layout all begin at the same address.
  if (space === Space.Shared && findDecoration(element!.declaration!, Decoration.Block))
    variable.flags |= Flag.Aliased | Flag.Pinned;
  let block = element!;
  while (block.kind === Kind.Array) block = block.element!;
  if (block.declaration?.has(Flag.Invariant)) variable.flags |= Flag.Invariant;
  if (RESOURCE_CLASSES.includes(storage) && !variable.has(Flag.Pinned)) variable.flags |= Flag.Resource;
  if (space !== Space.Private && space !== Space.Shared) variable.flags |= Flag.Pinned;
  return variable;
}

/** Its operands are the function, then the interface. Only the function has a hole, so that the list can change. */
function readEntryPoint(reader: Reader): Value {
  const entry = reader.opaque(Op.EntryPoint, Flag.Pinned, true);
  entry.literals = entry.literals.slice(0, entry.literals.length - (entry.args.length - 1));
  return entry;
}
