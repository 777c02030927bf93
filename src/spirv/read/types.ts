import { constantIndex } from "../../ir/constants.js";
import { UnsupportedModule } from "../../ir/errors.js";
import { Flag } from "../../ir/flags.js";
import { checkLimit, MAX_TYPE_DEPTH } from "../../ir/limits.js";
import { Op } from "../../ir/op.js";
import { Kind, Space, type Type } from "../../ir/types.js";
import { Spv, StorageClass } from "../grammar/generated/enums.js";
import type { InstructionSpec } from "../grammar/index.js";
import { holeFor } from "../payload.js";
import type { Reader } from "./reader.js";

const SPACES = new Map<StorageClass, Space>([
  [StorageClass.Function, Space.Local],
  [StorageClass.Private, Space.Private],
  [StorageClass.Workgroup, Space.Shared],
  [StorageClass.Input, Space.Constant],
  [StorageClass.UniformConstant, Space.Constant],
  [StorageClass.PushConstant, Space.Constant],
  [StorageClass.Output, Space.Output],
  [StorageClass.Uniform, Space.Buffer],
  [StorageClass.StorageBuffer, Space.Buffer],
  [StorageClass.PhysicalStorageBuffer, Space.Buffer],
  [StorageClass.CrossWorkgroup, Space.Buffer],
]);

const MAX_LANES = 16;

function pointerIn(reader: Reader, storage: StorageClass): Type {
  const type = reader.module.types.create(Kind.Pointer);
  type.storage = storage;
  type.space = SPACES.get(storage) ?? Space.Unknown;
  return type;
}

/** `OpTypeForwardPointer` makes the type, so that a struct can hold it before its pointee is known. */
export function readForwardPointer(reader: Reader): void {
  const pointer = reader.forward(1);
  const promise = reader.define(0, Op.Opaque, reader.module.types.void, Flag.None);
  if (pointer.op === Op.Forward && pointer.type.kind !== Kind.Pointer) pointer.type = pointerIn(reader, reader.word(2));
  promise.literals = [holeFor(pointer.type), reader.word(2)];
  promise.initArgs([pointer]);
  reader.promises.set(pointer, promise);
  reader.module.globals.push(promise);
}

function partType(reader: Reader, offset: number): Type {
  const promised = reader.values[reader.id(offset)];
  return promised !== undefined && reader.promises.has(promised) ? promised.type : reader.type(offset);
}

function partTypes(reader: Reader, offset: number): Type[] {
  const types: Type[] = [];
  for (; offset < reader.length; offset++) types.push(partType(reader, offset));
  return types;
}

function liftType(reader: Reader): Type {
  const { types } = reader.module;
  switch (reader.opcode) {
    case Spv.OpTypeVoid:
      return types.void;
    case Spv.OpTypeBool:
      return types.bool;
    case Spv.OpTypeInt:
      if (![8, 16, 32, 64].includes(reader.word(2))) break;
      return types.int(reader.word(2), reader.word(3) !== 0);
    case Spv.OpTypeFloat:
      // A further operand names an encoding other than IEEE 754's.
      if (reader.length > 3 || ![16, 32, 64].includes(reader.word(2))) break;
      return types.float(reader.word(2));
    case Spv.OpTypeVector: {
      const scalar = reader.type(2);
      if (reader.word(3) < 2 || scalar.isComposite) reader.fail("a vector needs two or more scalars");
      if (reader.word(3) > MAX_LANES) break;
      return types.vector(scalar, reader.word(3));
    }
    case Spv.OpTypeMatrix:
      return types.sequence(Kind.Matrix, reader.type(2), reader.word(3));
    case Spv.OpTypeArray:
      return types.sequence(Kind.Array, partType(reader, 2), Math.max(constantIndex(reader.value(3)), 0));
    case Spv.OpTypeRuntimeArray:
      return types.sequence(Kind.Array, partType(reader, 2), 0);
    case Spv.OpTypeStruct:
      return types.struct(partTypes(reader, 2));
    case Spv.OpTypeFunction: {
      const type = types.create(Kind.Function);
      type.element = partType(reader, 2);
      type.members = partTypes(reader, 3);
      return type;
    }
    case Spv.OpTypePointer: {
      const promised = reader.values[reader.id(1)]?.type;
      const type = promised?.kind === Kind.Pointer ? promised : pointerIn(reader, reader.word(2));
      if (type.storage !== reader.word(2)) reader.fail("its storage class is not the one declared ahead");
      type.element = partType(reader, 3);
      if (type !== promised) type.depth = type.element.depth + 1;
      types.internPointer(type);
      return type;
    }
  }
  return types.create(Kind.Opaque);
}

export function readType(reader: Reader, spec: InstructionSpec): void {
  const promised = reader.values[reader.id(1)];
  const promise = promised && reader.promises.get(promised);
  if (promise !== undefined && reader.opcode !== Spv.OpTypePointer) {
    if (reader.opcode === Spv.OpTypeUntypedPointerKHR)
      throw new UnsupportedModule("it declares an untyped pointer ahead");
    reader.fail("it was declared ahead as a pointer");
  }
  const type = liftType(reader);
  checkLimit("The nesting of the module's types", type.depth, MAX_TYPE_DEPTH);
  if (type.declaration !== null) reader.fail(`it declares the same type as %${type.declaration.id}`);

  const declaration = reader.opaque(Op.TypeDeclaration, Flag.None, type.kind !== Kind.Opaque, spec);
  declaration.type = type;
  type.declaration = declaration;
  type.volatile ||= declaration.has(Flag.Volatile);
  // The promise stays for as long as the pointer does.
  if (promise !== undefined) declaration.addArg(promise);
  reader.module.globals.push(declaration);
}
