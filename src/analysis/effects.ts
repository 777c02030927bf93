import { isZero, signed } from "../ir/bits.js";
import { splatBits } from "../ir/constants.js";
import { Flag } from "../ir/flags.js";
import { Op } from "../ir/op.js";
import { Kind } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { isAlwaysReadable, isVolatile } from "./aliasing.js";

/** May the instruction go, once nothing uses its result? */
export function isRemovable(value: Value): boolean {
  return !value.has(Flag.Effect | Flag.Debug) && (value.op !== Op.Load || !isVolatile(value));
}

/** May it run on paths where it did not? Its result may then be undefined, but nothing else is. */
export function isSpeculatable(value: Value): boolean {
  const { op, args } = value;
  switch (op) {
    case Op.UDiv:
    case Op.URem:
    case Op.SDiv:
    case Op.SRem:
    case Op.SMod: {
      const divisor = splatBits(args[1]);
      return divisor !== undefined && !isZero(divisor) && Number(signed(divisor, value.type.bits)) !== -1;
    }
    case Op.Load:
      return isAlwaysReadable(args[0]);
    case Op.Access:
      return isAlwaysReadable(value);
    case Op.Opaque:
      return !value.has(Flag.Unknown | Flag.Decorated) && value.type.isFloat && args.every(isPlainNumber);
    case Op.ExtractDynamic:
    case Op.InsertDynamic:
    case Op.FToU:
    case Op.FToS:
      return false;
    default:
      return op >= Op.Add && op <= Op.Copy && !value.has(Flag.NoWrap);
  }
}

/** The instruction set of an extended instruction has no type. */
function isPlainNumber({ type }: Value): boolean {
  return type.bits > 0 || type.kind === Kind.Matrix || type.kind === Kind.Void;
}
