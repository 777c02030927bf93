import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { BuiltIn, Decoration, Spv } from "../grammar/generated/enums.js";
import { MARK_DECORATIONS } from "../opcodes.js";
import { instructionSpec } from "../operands.js";
import { annotate, findDecoration } from "../payload.js";
import type { Reader } from "./reader.js";

/** Inputs that change while an invocation runs, whether or not the module says so. */
const CHANGING_INPUTS = [BuiltIn.HelperInvocation, BuiltIn.RayTmaxKHR, BuiltIn.RayTminKHR];

const INHERITED = Flag.Volatile | Flag.Restrict | Flag.Aliased | Flag.Invariant;

/** What a decoration tells the passes. On a member, it is told of the whole struct. */
function flagsOf(decoration: Decoration, operand: number): Flag {
  switch (decoration) {
    case Decoration.Volatile:
    case Decoration.Coherent:
      return Flag.Volatile;
    case Decoration.Restrict:
      return Flag.Restrict;
    case Decoration.Aliased:
      return Flag.Aliased;
    case Decoration.Invariant:
      return Flag.Invariant;
    case Decoration.BuiltIn:
      return CHANGING_INPUTS.includes(operand) ? Flag.Volatile : Flag.None;
    case Decoration.SpecId:
    case Decoration.LinkageAttributes:
      return Flag.Pinned;
    default:
      return Flag.None;
  }
}

/** Hangs a name or decoration on its target, which is usually yet to be defined. */
export function readAnnotation(reader: Reader): void {
  const { opcode, at } = reader;
  const target = reader.forward(1);
  const { args, literals } = reader.operands(instructionSpec(opcode), 1, true);

  if (opcode !== Spv.OpName && opcode !== Spv.OpMemberName) {
    const onMember =
      opcode === Spv.OpMemberDecorate || opcode === Spv.OpMemberDecorateString || opcode === Spv.OpMemberDecorateIdEXT;
    const decoration: Decoration = literals[Number(onMember)];
    const mark = onMember ? undefined : MARK_DECORATIONS.get(decoration);
    target.flags |= mark ?? flagsOf(decoration, literals[Number(onMember) + 1]) | Flag.Decorated;
    reader.module.hasVolatile ||= target.has(Flag.Volatile) && decoration !== Decoration.BuiltIn;
    if (mark !== undefined) return;
  }
  annotate(target, opcode, literals, args, at);
}

/** Gives each target of a decoration group its own link to the group, so that copies of it stay members. */
export function readGroupDecoration(reader: Reader): void {
  const { opcode, at, length } = reader;
  const group = reader.value(1);
  if (group.op !== Op.Opaque) reader.fail(`%${group.id} is not a decoration group`);
  const args = [group];
  // A group is always pinned itself, so its flags do not tell whether its targets are imports or exports.
  const linked = findDecoration(group, Decoration.LinkageAttributes) ? Flag.Pinned : Flag.None;
  const flags = (group.flags & INHERITED) | linked | Flag.Decorated;
  const onMembers = opcode === Spv.OpGroupMemberDecorate;
  for (let offset = 2; offset < length; offset += onMembers ? 2 : 1) {
    const target = reader.forward(offset);
    target.flags |= flags;
    annotate(target, opcode, onMembers ? [reader.word(offset + 1)] : [], args, at + offset);
  }
}
