import { wrap } from "../ir/bits.js";
import { Role, type Execution, type Home, type MatrixLayout, type Meaning } from "../ir/execution.js";
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import { Kind, Space, type Type } from "../ir/types.js";
import { isWellTyped } from "../ir/typing.js";
import { Value } from "../ir/value.js";
import { readString } from "./binary.js";
import { Decoration, Spv, StorageClass } from "./grammar/generated/enums.js";
import { opOfCore } from "./opcodes.js";
import { instructionSpec } from "./operands.js";
import { findDecoration, isHole, ungroupedAnnotationsOf } from "./payload.js";
import { isWritableBlock } from "./views.js";

const POINTER_CASTS = [
  Spv.OpBitcast,
  Spv.OpConvertPtrToU,
  Spv.OpConvertUToPtr,
  Spv.OpPtrCastToGeneric,
  Spv.OpGenericCastToPtr,
];

export class SpirvExecution implements Execution {
  constructor(private readonly module: Module) {}

  entryPoints(): Map<string, Func> {
    const entries = new Map<string, Func>();
    for (const { op, args, literals } of this.module.globals) {
      if (op === Op.EntryPoint) entries.set(`${readString(literals, 2)} (model ${literals[0]})`, args[0].func);
    }
    for (const func of this.module.functions) {
      const linkage = findDecoration(func.value, Decoration.LinkageAttributes);
      if (linkage !== undefined) entries.set(readString(linkage.literals, 1), func);
    }
    return entries;
  }

  homeOf(global: Value): Home {
    const { space, storage, element } = global.type;
    const number = (decoration: Decoration): number | undefined => findDecoration(global, decoration)?.literals[1];
    const home = (name: string | undefined, role: Role, mayAlias = false): Home => ({ name, role, mayAlias });
    const binding = number(Decoration.Binding);
    if (binding !== undefined) {
      const name = `set ${number(Decoration.DescriptorSet) ?? 0} binding ${binding}`;
      if (space !== Space.Buffer) return home(`descriptor at ${name}`, Role.Setting);
      return isWritableBlock(global) ? home(name, Role.Data, !global.has(Flag.Restrict)) : home(name, Role.Setting);
    }
    if (storage === StorageClass.PushConstant) return home("push constants", Role.Setting);
    if (space === Space.Private || (space === Space.Constant && global.args.length > 0))
      return home(undefined, Role.Private);
    if (space === Space.Shared) {
      const isBlock = findDecoration(element!.declaration!, Decoration.Block) !== undefined;
      return home(isBlock ? "shared blocks" : undefined, Role.Shared);
    }
    const builtIn = number(Decoration.BuiltIn);
    if (storage === StorageClass.Input && builtIn !== undefined) return home(`built-in ${builtIn}`, Role.Position);
    return home(undefined, space === Space.Constant ? Role.Setting : Role.Data);
  }

  meaningOf(value: Value): Meaning {
    const { type, args } = value;
    const code: Spv = value.code;
    const words = value.literals.filter((word) => !isHole(word));
    const specId = findDecoration(value, Decoration.SpecId)?.literals[1];
    if (code >= Spv.OpSpecConstantTrue && code <= Spv.OpSpecConstant && type.lanes === 1) {
      const [low = Number(code === Spv.OpSpecConstantTrue), high = 0] = words;
      const byDefault = wrap(BigInt(low) | (BigInt(high) << 32n), type.bits);
      return { kind: "tunable", name: specId === undefined ? "" : `specialization constant ${specId}`, byDefault };
    }
    const neutral =
      code === Spv.OpSpecConstantOp ? asNeutral(value, words[0], words.slice(1)) : asNeutral(value, code, []);
    if (neutral !== undefined) return neutral;

    // An extended instruction's first operand is its set, and so its name is in its operands.
    const name = [instructionSpec(code).name, ...words].join(" ");
    const isBarrier = code === Spv.OpControlBarrier || code === Spv.OpMemoryBarrier;
    return { kind: "uninterpreted", name, args, role: Role.Setting, isBarrier };
  }

  lengthOf({ declaration }: Type): Value | undefined {
    return declaration?.code === Spv.OpTypeArray ? declaration.args[1] : undefined;
  }

  matrixLayout({ declaration }: Type, member: number): MatrixLayout | undefined {
    const decorations = (declaration === null ? [] : ungroupedAnnotationsOf(declaration))
      .filter(({ code, literals }) => code === Spv.OpMemberDecorate && literals[0] === member)
      .map(({ literals }) => literals.slice(1));
    const stride = decorations.find(([decoration]) => decoration === Decoration.MatrixStride)?.[1];
    if (stride === undefined) return undefined;
    return { stride, isRowMajor: decorations.some(([decoration]) => decoration === Decoration.RowMajor) };
  }
}

/** Passes keep away from these for their operands or their place, but they compute what the neutral ones do. */
function asNeutral({ type, args, code: own }: Value, code: Spv, words: number[]): Meaning | undefined {
  const from = args.at(0)?.type;
  if (from === undefined) return undefined;
  if (POINTER_CASTS.includes(code) && [type, from].some(({ kind }) => kind === Kind.Pointer)) {
    const isPlain = [type, from].every((each) => each.kind === Kind.Pointer || each.isInt);
    return isPlain ? { kind: "neutral", op: Op.Bitcast, args } : undefined;
  }
  let op: Op = code === Spv.OpSpecConstantComposite || code === Spv.OpConstantComposite ? Op.Construct : opOfCore[code];
  const isAccess = op === Op.Load || op === Op.Store || op === Op.CopyMemory;
  // Anything else is opaque for a type or a decoration that changes what it computes.
  if (
    !isAccess &&
    own !== Spv.OpSpecConstantOp &&
    code !== Spv.OpSpecConstantComposite &&
    code !== Spv.OpConstantComposite
  )
    return undefined;
  if (op <= Op.Opaque || op >= Op.Call || op === Op.Phi || op === Op.Variable) return undefined;
  if ((op === Op.ZExt || op === Op.SExt) && type.bits <= from.bits) op = type.bits < from.bits ? Op.Trunc : Op.Copy;

  const trial = new Value(0, op, type, Flag.None);
  trial.args = isAccess ? args.slice(0, op === Op.Load ? 1 : 2) : args;
  trial.literals = words.map((word) => word | 0);
  return isWellTyped(trial) ? { kind: "neutral", op, args: trial.args, literals: trial.literals } : undefined;
}
