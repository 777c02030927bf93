// The typing rules of the neutral operations. Signedness tags play no part in them.
import { constantIndex } from "./constants.js";
import { ANY_LANE, Op } from "./op.js";
import { Domain, operations, type Operation } from "./operations.js";
import { packOf, PACKS } from "./packs.js";
import { Kind, sameType, type Type } from "./types.js";
import type { Value } from "./value.js";

export function domainOf(type: Type): Domain {
  return type.isInt ? Domain.Int : type.isFloat ? Domain.Float : type.isBool ? Domain.Bool : Domain.None;
}

function isIndex(value: Value): boolean {
  return value.type.kind === Kind.Int;
}

function pointsTo(pointer: Value, type: Type): boolean {
  return pointer.type.kind === Kind.Pointer && sameType(pointer.type.element!, type);
}

function allOfType(values: readonly Value[], type: Type): boolean {
  for (let i = 0; i < values.length; i++) if (!sameType(values[i].type, type)) return false;
  return true;
}

function isVectorOf(vector: Type, scalar: Type): boolean {
  return vector.kind === Kind.Vector && sameType(vector.scalar, scalar);
}

function laneWiseFits({ op, type, args }: Value, { takes, gives, uniform, evaluateSecond }: Operation): boolean {
  const from = args[0].type;
  if ((domainOf(from) & takes) === 0) return false;
  for (let i = 1; i < uniform; i++) if (!sameType(args[i].type, from)) return false;
  for (let i = uniform; i < args.length; i++) {
    const extra = args[i].type;
    const lanes = op >= Op.Shl && op <= Op.AShr ? from.lanes : 1;
    if (extra.lanes !== lanes || (op === Op.Scale ? extra !== from.scalar : !extra.isInt)) return false;
  }
  if (evaluateSecond !== null)
    return type.members.length === 2 && sameType(type.part(0), from) && sameType(type.part(1), from);
  if (gives === Domain.None) return sameType(type, from);
  if ((domainOf(type) & gives) === 0 || type.lanes !== from.lanes) return false;
  if (op === Op.ZExt || op === Op.SExt) return type.bits > from.bits;
  return op === Op.Trunc ? type.bits < from.bits : op !== Op.FConvert || type.bits !== from.bits;
}

function partsFit({ op, type, args }: Value): boolean {
  if (type.kind === Kind.Vector && op === Op.Construct) {
    let lanes = 0;
    for (const arg of args) {
      if (!sameType(arg.type.scalar, type.scalar)) return false;
      lanes += arg.type.lanes || 1;
    }
    return lanes === type.lanes;
  }
  if (!type.isComposite || args.length !== type.count) return false;
  for (let i = 0; i < args.length; i++) if (!sameType(args[i].type, type.part(i))) return false;
  return true;
}

function shuffleFits({ type, args, literals }: Value): boolean {
  const lanes = args[0].type.lanes + args[1].type.lanes;
  const inRange = literals.every((lane) => lane >= ANY_LANE && lane < lanes);
  return inRange && type.lanes === literals.length && args.every((arg) => isVectorOf(arg.type, type.scalar));
}

function accessFits({ op, type, args }: Value): boolean {
  if (args.length <= Number(op === Op.Step) || args[0].type.kind !== Kind.Pointer || type.kind !== Kind.Pointer)
    return false;
  let part = args[0].type.element!;
  for (let i = 1; i < args.length; i++) {
    if (!isIndex(args[i])) return false;
    if (op === Op.Step && i === 1) continue;
    if (part.kind === Kind.Opaque) return true;
    const index = part.kind === Kind.Struct ? constantIndex(args[i]) : 0;
    if (!part.isComposite || index < 0 || (part.kind === Kind.Struct && index >= part.count)) return false;
    part = part.part(index);
  }
  return type.element === part && type.storage === args[0].type.storage;
}

function callFits({ type, args }: Value): boolean {
  if (args[0]?.op !== Op.Function) return false;
  const { element, members } = args[0].type;
  const passed = args.length === members.length + 1 && members.every((type, i) => sameType(args[i + 1].type, type));
  return passed && sameType(type, element!);
}

function packFits({ op, type, args }: Value): boolean {
  const { lanes, isDouble } = packOf(op);
  const [word, parts] = PACKS.has(op) ? [type, args[0].type] : [args[0].type, type];
  const wordFits = isDouble ? word.kind === Kind.Float && word.bits === 64 : word.kind === Kind.Int && word.bits === 32;
  return wordFits && parts.lanes === lanes && parts.bits === 32 && parts.isInt === isDouble;
}

function isPart(whole: Type, path: readonly number[], part: Type): boolean {
  const found = path.length > 0 ? whole.partAt(path) : null;
  return found !== null && sameType(found, part);
}

/** Do the number and types of the operands suit the operation and its result? */
export function isWellTyped(value: Value): boolean {
  const { op, type, args, literals } = value;
  const operation = operations[op];
  if (operation.arity >= 0 && args.length !== operation.arity) return false;
  if (operation.evaluate !== null) return laneWiseFits(value, operation);

  switch (op) {
    case Op.Load:
      return pointsTo(args[0], type);
    case Op.Store:
      return pointsTo(args[0], args[1].type);
    case Op.Access:
    case Op.Step:
      return accessFits(value);
    case Op.Offset:
      return type.kind === Kind.Pointer && type.space === args[0].type.space && isIndex(args[1]);
    case Op.CopyMemory:
      return args[1].type.kind === Kind.Pointer && pointsTo(args[0], args[1].type.element!);
    case Op.Variable:
    case Op.Global:
      return type.kind === Kind.Pointer && args.length <= 1 && allOfType(args, type.element!);
    case Op.Phi:
    case Op.Copy:
      return type.kind !== Kind.Void && allOfType(args, type);
    case Op.Bitcast:
      return (
        type.bits > 1 && args[0].type.bits > 1 && type.bits * type.lanes === args[0].type.bits * args[0].type.lanes
      );
    case Op.Construct:
    case Op.Aggregate:
      return partsFit(value);
    case Op.Extract:
      return isPart(args[0].type, literals, type);
    case Op.Insert:
      return sameType(args[1].type, type) && isPart(type, literals, args[0].type);
    case Op.Shuffle:
      return shuffleFits(value);
    case Op.ExtractDynamic:
      return isVectorOf(args[0].type, type) && isIndex(args[1]);
    case Op.InsertDynamic:
      return sameType(args[0].type, type) && isVectorOf(type, args[1].type) && isIndex(args[2]);
    case Op.Relayout:
      return haveSameParts(type, args[0].type);
    case Op.Any:
    case Op.All:
      return type.kind === Kind.Bool && isVectorOf(args[0].type, type);
    case Op.Select: {
      const { isBool, lanes } = args[0].type;
      return (
        isBool && (lanes === 1 || lanes === type.lanes) && sameType(args[1].type, type) && sameType(args[2].type, type)
      );
    }
    case Op.Call:
      return callFits(value);
    case Op.Branch:
      return args[0].type.kind === Kind.Bool;
    case Op.Switch:
      return isIndex(args[0]);
    case Op.Return: {
      const { returnType } = value.block!.func;
      return args.length === Number(returnType.kind !== Kind.Void) && allOfType(args, returnType);
    }
    default:
      return op < Op.PackDouble || op > Op.UnpackSnorm16 || packFits(value);
  }
}

/** Equal types, or structs and arrays that differ only in their decorations. */
export function haveSameParts(a: Type, b: Type): boolean {
  if (sameType(a, b)) return true;
  if (a.kind !== b.kind || a.count !== b.count) return false;
  if (a.kind === Kind.Array) return haveSameParts(a.element!, b.element!);
  return a.kind === Kind.Struct && a.members.every((member, i) => haveSameParts(member, b.members[i]));
}
