// Restores the SPIR-V rules that passes are free to ignore.
import { Builder } from "../ir/builder.js";
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import { Op } from "../ir/op.js";
import { Kind, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { Decoration, Spv, StorageClass } from "./grammar/generated/enums.js";
import { annotate, findDecoration } from "./payload.js";
import { settleSignedness } from "./signedness.js";
import type { SpirvTarget } from "./target.js";

export function legalizeFunction(func: Func, target: SpirvTarget): void {
  // Blocks are written after their dominators.
  const { order } = func.flow;
  func.blocks = [...order, ...func.blocks.filter(({ index }) => index < 0)];

  const builder = new Builder(func.module);
  let splat: Value | null = null;
  for (const value of func.instructions) {
    if (value.block === null) continue;
    if (value.op === Op.Opaque) keepOperandsInBlock(value, builder);
    else if (value.op === Op.Select && !target.selectsVectorsByScalar) splat = widenCondition(value, splat, builder);
    else if (value.op === Op.Variable && value.origin === 0) declarePointerAliasing(value);
    else if (value.op === Op.DebugDeclare || value.op === Op.DebugNote) target.debug.legalize(value);
  }
  settleSignedness(func);
}

/** Splitting a block may have parted an `OpSampledImage` from its user. */
function keepOperandsInBlock(user: Value, builder: Builder): void {
  for (let i = 0; i < user.args.length; i++) {
    const arg = user.args[i];
    if (!arg.has(Flag.BlockLocal) || arg.block === user.block) continue;
    user.setArg(i, builder.before(user).insert(builder.module.copy(arg, [...arg.args])));
    if (arg.uses === 0) arg.erase();
  }
}

/** Takes and returns the last condition that was widened, which neighbouring selects often share. */
function widenCondition(select: Value, last: Value | null, builder: Builder): Value | null {
  const { lanes } = select.type;
  const condition = select.args[0];
  if (lanes <= condition.type.lanes) return last;
  const isShared = last?.block === select.block && last.args[0] === condition && last.type.lanes === lanes;
  const type = builder.types.vector(condition.type, lanes);
  select.setArg(
    0,
    isShared ? last : builder.before(select).emit(Op.Construct, type, new Array<Value>(lanes).fill(condition)),
  );
  return select.args[0];
}

function holdsAddresses(type: Type): boolean {
  if (type.kind === Kind.Array) return holdsAddresses(type.element!);
  return type.kind === Kind.Pointer && type.storage === StorageClass.PhysicalStorageBuffer;
}

/** A variable that holds buffer addresses must say whether they may alias. */
function declarePointerAliasing(variable: Value): void {
  if (!holdsAddresses(variable.type.element!)) return;
  if (findDecoration(variable, Decoration.AliasedPointer) ?? findDecoration(variable, Decoration.RestrictPointer))
    return;
  annotate(variable, Spv.OpDecorate, [Decoration.AliasedPointer], [], 0);
}
