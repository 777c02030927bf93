// Passes ignore whether an integer type is signed, and SPIR-V sometimes cares. This chooses a tag for each value that
// is free to have either, so that few operands disagree with their instruction, and casts those that still do.
import { Builder } from "../ir/builder.js";
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import { Op } from "../ir/op.js";
import { Kind, sameType } from "../ir/types.js";
import { freshMark, type Value } from "../ir/value.js";
import { isHole, typeIdOfHole } from "./payload.js";

/** Must operand `index` have the same tag as the result? */
function sharesTag({ op, type, args }: Value, index: number): boolean {
  switch (op) {
    case Op.Phi:
    case Op.Copy:
    case Op.Shuffle:
    case Op.Select:
    case Op.Construct:
    case Op.Insert:
    case Op.UDiv:
    case Op.URem:
    case Op.BitReverse:
      return type.isInt;
    case Op.Extract:
      return args[0].type.kind === Kind.Vector;
    case Op.ExtractDynamic:
    case Op.UBitExtract:
    case Op.SBitExtract:
      return index === 0;
    case Op.InsertDynamic:
    case Op.BitInsert:
      return index < 2;
    default:
      return false;
  }
}

/** Whether integer operand `index` must be signed, or undefined if it may be either. */
function demandOn(user: Value, index: number): boolean | undefined {
  const { op, type, args, literals } = user;
  if (sharesTag(user, index)) return type.signed;
  switch (op) {
    case Op.Store:
      return args[0].type.element!.signed;
    case Op.Variable:
      return type.element!.signed;
    case Op.Construct:
      return type.part(index).signed;
    case Op.Insert:
      return type.partAt(literals)!.signed;
    case Op.AddCarry:
    case Op.SubBorrow:
    case Op.UMulWide:
    case Op.SMulWide:
      return type.part(0).signed;
    case Op.Call:
      return args[0].type.members[index - 1].signed;
    case Op.Return:
      return user.block!.func.returnType.signed;
    case Op.Bitcast:
      return sameType(type, args[0].type) && user.origin > 0 ? !type.signed : undefined;
    case Op.Opaque:
    case Op.Exit: {
      const held = user.block!.func.module.types.all[typeIdOfHole(literals.filter(isHole)[index])];
      return args[index].op === Op.TypeDeclaration ? undefined : held.signed;
    }
    default:
      return undefined;
  }
}

function mustBeUnsigned({ op }: Value): boolean {
  return op === Op.ZExt || op === Op.FToU || op === Op.UDiv || op === Op.URem;
}

function isFree(value: Value): boolean {
  const { op, type, args } = value;
  // At relaxed precision the tag says how a result is extended.
  if (!type.isInt || value.has(Flag.RelaxedPrecision) || mustBeUnsigned(value)) return false;
  if (op === Op.Extract) return args[0].type.kind === Kind.Vector;
  if (op === Op.Bitcast) return !sameType(type, args[0].type);
  return op >= Op.Add && op <= Op.Phi;
}

/** The tag that SPIR-V itself gives to a result, whatever a pass built it with. */
function settleResult(value: Value): void {
  const { op, type, args, literals } = value;
  if (mustBeUnsigned(value)) value.type = type.signless;
  else if (op === Op.Load) value.type = args[0].type.element!;
  else if (op === Op.Extract && args[0].type.kind !== Kind.Vector) value.type = args[0].type.partAt(literals)!;
}

export function settleSignedness(func: Func): void {
  for (const value of func.instructions) if (value.origin === 0 && value.type.isInt) settleResult(value);
  if (!func.instructions.some(hasMismatch)) return;
  const instructions = func.instructions.filter((value) => !value.has(Flag.Debug));
  chooseTags(func, instructions);
  insertCasts(func, instructions);
}

function disagrees(user: Value, index: number): boolean {
  const { type } = user.args[index];
  return type.isInt && demandOn(user, index) === !type.signed;
}

function hasMismatch(user: Value): boolean {
  for (let i = 0; i < user.args.length; i++) if (disagrees(user, i)) return true;
  return false;
}

/** Free values that must agree form a class, by union-find on `link`. Each takes the tag that most of its ties want. */
function chooseTags(func: Func, instructions: readonly Value[]): void {
  const free = freshMark();
  const members = instructions.filter(isFree);
  for (const value of members) {
    value.mark = free;
    value.link = value;
    value.slot = 0;
  }
  const find = (value: Value): Value => {
    while (value.link !== value) value = value.link = value.link!.link!;
    return value;
  };
  const vote = (value: Value, signed: boolean): void => {
    find(value).slot += signed ? 1 : -1;
  };

  for (const user of instructions) {
    for (let i = 0; i < user.args.length; i++) {
      const arg = user.args[i];
      if (!arg.type.isInt || arg.isConstant) continue;
      if (user.mark !== free || !sharesTag(user, i)) {
        const demand = arg.mark === free ? demandOn(user, i) : undefined;
        if (demand !== undefined) vote(arg, demand);
      } else if (arg.mark !== free) {
        vote(user, arg.type.signed);
      } else if (find(arg) !== find(user)) {
        find(arg).slot += find(user).slot;
        find(user).link = find(arg);
      }
    }
  }
  for (const value of members) {
    const { slot: votes, type } = find(value);
    value.type = func.module.types.withSign(value.type, votes === 0 ? type.signed : votes > 0);
  }
}

function insertCasts(func: Func, instructions: readonly Value[]): void {
  const builder = new Builder(func.module);
  const { types, constants, target } = func.module;
  const hasCast = freshMark();
  const castOf = (value: Value): Value => {
    const type = types.withSign(value.type, !value.type.signed);
    if (value.isConstant) return constants.retag(value, type);
    if (value.mark !== hasCast) {
      // One cast, at the definition, serves every use.
      if (value.block !== null) builder.after(value);
      else builder.before(func.variables.at(-1)?.next ?? func.entry.first!);
      value.mark = hasCast;
      value.link = target.supports(Op.Bitcast, type)
        ? builder.emit(Op.Bitcast, type, [value])
        : builder.emit(Op.Trunc, type, [builder.emit(Op.ZExt, types.vector(types.int(32), type.lanes), [value])]);
    }
    return value.link!;
  };
  for (const user of instructions) {
    for (let i = 0; i < user.args.length; i++) if (disagrees(user, i)) user.setArg(i, castOf(user.args[i]));
  }
}
