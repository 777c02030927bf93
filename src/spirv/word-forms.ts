// The opaque instructions that can do on words what they do on 64-bit integers.
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import { WordForm } from "../ir/target.js";
import { Kind, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { featureName } from "./features.js";
import { Spv, StorageClass } from "./grammar/generated/enums.js";
import { instructionSpec } from "./operands.js";
import { holeFor, isHole } from "./payload.js";
import type { SpirvTarget } from "./target.js";

const enum GroupOperation {
  Reduce = 0,
  ClusteredReduce = 3,
}

const ACROSS_LANES: Partial<Record<Spv, WordForm>> = {
  [Spv.OpGroupNonUniformBroadcast]: WordForm.EachWord,
  [Spv.OpGroupNonUniformBroadcastFirst]: WordForm.EachWord,
  [Spv.OpGroupNonUniformShuffle]: WordForm.EachWord,
  [Spv.OpGroupNonUniformShuffleXor]: WordForm.EachWord,
  [Spv.OpGroupNonUniformShuffleUp]: WordForm.EachWord,
  [Spv.OpGroupNonUniformShuffleDown]: WordForm.EachWord,
  [Spv.OpGroupNonUniformRotateKHR]: WordForm.EachWord,
  [Spv.OpGroupNonUniformQuadBroadcast]: WordForm.EachWord,
  [Spv.OpGroupNonUniformQuadSwap]: WordForm.EachWord,
  [Spv.OpGroupNonUniformBitwiseAnd]: WordForm.EachWord,
  [Spv.OpGroupNonUniformBitwiseOr]: WordForm.EachWord,
  [Spv.OpGroupNonUniformBitwiseXor]: WordForm.EachWord,
  [Spv.OpSubgroupFirstInvocationKHR]: WordForm.EachWord,
  [Spv.OpSubgroupReadInvocationKHR]: WordForm.EachWord,
  [Spv.OpGroupNonUniformAllEqual]: WordForm.AllWords,
  [Spv.OpGroupNonUniformIAdd]: WordForm.Sum,
  [Spv.OpGroupNonUniformUMin]: WordForm.UMin,
  [Spv.OpGroupNonUniformUMax]: WordForm.UMax,
  [Spv.OpGroupNonUniformSMin]: WordForm.SMin,
  [Spv.OpGroupNonUniformSMax]: WordForm.SMax,
};

const isWide = ({ type }: Value): boolean => type.isInt && type.bits === 64;
const isAddressCast = (code: Spv): boolean =>
  code === Spv.OpConvertUToPtr || code === Spv.OpConvertPtrToU || code === Spv.OpBitcast;

export function wordFormOf(value: Value, module: Module, target: SpirvTarget): WordForm {
  const { type, args, literals } = value;
  const code: Spv = value.code;
  if (instructionSpec(code).category === "Atomic") return WordForm.Atomic;
  if (args.filter(isWide).length > 1) return WordForm.None;
  if (code === Spv.OpReadClockKHR || code === Spv.OpConvertUToAccelerationStructureKHR) return WordForm.TwoWords;
  if (isAddressCast(code))
    return castsToWords(isWide(value) ? args[0].type : type, module, target) ? WordForm.TwoWords : WordForm.None;

  const form = ACROSS_LANES[code] ?? WordForm.None;
  // Otherwise what is wide is the number of a lane.
  if (form !== WordForm.AllWords && !isWide(value)) return WordForm.None;
  const operation: GroupOperation = literals[1];
  const reduces = operation === GroupOperation.Reduce || operation === GroupOperation.ClusteredReduce;
  return form >= WordForm.UMin && !reduces ? WordForm.None : form;
}

function castsToWords(pointer: Type, module: Module, target: SpirvTarget): boolean {
  if (pointer.kind !== Kind.Pointer || pointer.storage !== StorageClass.PhysicalStorageBuffer) return false;
  const allows = (global: Value): boolean =>
    global.op === Op.Opaque &&
    global.code === Spv.OpExtension &&
    featureName(global) === "SPV_KHR_physical_storage_buffer";
  if (target.binary.version < 0x0105 && !module.globals.some(allows)) return false;
  // To cast a pointer is to compute with all that it leads to.
  const reached = new Set([pointer]);
  for (const { element, members } of reached) for (const part of element ? [element] : members) reached.add(part);
  return [...reached].every((type) => target.missingCapability(type) === undefined);
}

export function copyOnWords(value: Value, type: Type, args: Value[], module: Module): Value {
  const copy = module.copy(value, args);
  copy.type = type;
  copy.annotations = null;
  if (isAddressCast(value.code)) copy.code = Spv.OpBitcast;
  let next = 0;
  copy.literals = value.literals.map((word) => {
    if (!isHole(word)) return word;
    const [old, arg] = [value.args[next], args[next++]];
    return arg === old ? word : holeFor(arg.type.signless);
  });
  return copy;
}
