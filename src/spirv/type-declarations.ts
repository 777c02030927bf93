import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import { Kind, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { Spv } from "./grammar/generated/enums.js";
import { holeFor } from "./payload.js";

/** The instruction that declares `type`, made now if a pass invented the type. */
export function declarationOf(module: Module, type: Type): Value {
  if (type.declaration !== null) return type.declaration;
  const [code, ...operands] = spell(module, type);
  const args = operands.filter((operand) => typeof operand !== "number");
  const declaration = module.create(Op.TypeDeclaration, type, args);
  declaration.code = code;
  declaration.literals = operands.map((operand) => (typeof operand === "number" ? operand : holeFor(operand.type)));
  return (type.declaration = declaration);
}

function spell(module: Module, type: Type): [Spv, ...(number | Value)[]] {
  const element = type.element && declarationOf(module, type.element);
  switch (type.kind) {
    case Kind.Void:
      return [Spv.OpTypeVoid];
    case Kind.Bool:
      return [Spv.OpTypeBool];
    case Kind.Int:
      return [Spv.OpTypeInt, type.bits, Number(type.signed)];
    case Kind.Float:
      return [Spv.OpTypeFloat, type.bits];
    case Kind.Vector:
      return [Spv.OpTypeVector, element!, type.lanes];
    case Kind.Array:
      if (type.count === 0) return [Spv.OpTypeRuntimeArray, element!];
      return [Spv.OpTypeArray, element!, module.constants.index(type.count)];
    case Kind.Struct:
      return [Spv.OpTypeStruct, ...type.members.map((member) => declarationOf(module, member))];
    case Kind.Pointer:
      return [Spv.OpTypePointer, type.storage, element!];
    case Kind.Function:
      return [Spv.OpTypeFunction, element!, ...type.members.map((member) => declarationOf(module, member))];
    default:
      throw new Error(`Passes cannot make a type of kind ${type.kind}`);
  }
}
