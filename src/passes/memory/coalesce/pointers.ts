// A pointer to a wider type at the address of a narrow one.
import { addressOf, alignmentOf, type Address, type Stride } from "../../../analysis/addresses.js";
import { isNonNegative } from "../../../analysis/known-bits.js";
import { sizeOf } from "../../../analysis/slices.js";
import { signed } from "../../../ir/bits.js";
import type { Builder } from "../../../ir/builder.js";
import { Flag } from "../../../ir/flags.js";
import { Op } from "../../../ir/op.js";
import type { Type } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import type { Context } from "../../context.js";

export function isFragment({ op, args }: Value, { target }: Context): boolean {
  return (op === Op.Load || op === Op.Store) && args[0].type.element!.bits > 1 && target.layout.isFragment(args[0]);
}

/** May a wider access here behave otherwise at the end of the range, and has the request not ruled that out? */
export function needsLeave(pointer: Value, { settings, target }: Context): boolean {
  return settings.bounds === "robust" && target.layout.mayStraddleBounds(pointer);
}

export function locate({ args: [pointer] }: Value, { target: { layout } }: Context): Address | null {
  // A buffer that needs a view merges only on the promise that its accesses stay within it.
  return addressOf(pointer, layout, layout.needsView(pointer));
}

/** Builds before `anchor`, an access at the same base as `access`. */
export function pointAt(access: Value, address: Address, type: Type, anchor: Value, context: Context): Value {
  const { builder, target } = context;
  const { constants, types } = builder;
  const [pointer] = access.args;
  const at = (value: Value): Value =>
    anchor === access || anchor.op === Op.Store ? value : repeat(value, anchor, address, builder);
  if (!target.layout.needsView(pointer)) {
    const args = pointer.op === Op.Offset ? pointer.args.map(at) : [at(pointer), constants.index(0)];
    return builder.emit(Op.Offset, types.pointerLike(pointer.type, type), args);
  }
  const index = indexInView(address, sizeOf(type) / 8, at, builder);
  const path = [...(address.descriptor === null ? [] : [address.descriptor]), constants.index(0), index];
  const wide = builder.access(target.layout.view(address.root!, type), path, type);
  wide.flags |= pointer.flags & Flag.NonUniform;
  return wide;
}

/**
 * Computes part of an address again at `anchor`, which may come before it. Its root and terms are the anchor's own, and
 * so are at hand. The arithmetic between is shallow, and value numbering removes whatever was there already.
 */
function repeat(value: Value, anchor: Value, address: Address, builder: Builder): Value {
  const isShared =
    value === address.root || value === address.descriptor || address.strides.some(({ terms }) => terms.has(value));
  if (value.block !== anchor.block || isShared) return value;
  const args = value.args.map((arg) => repeat(arg, anchor, address, builder));
  return builder.insert(builder.module.copy(value, args));
}

/** The address in units of `size`, of which it is a multiple. Every index is within its array. */
function indexInView({ strides, offset }: Address, size: number, at: (value: Value) => Value, builder: Builder): Value {
  const { constants } = builder;
  const type = builder.types.int(32);
  const apply = (op: Op, a: Value, b: number): Value => builder.emit(op, a.type, [a, constants.splat(a.type, b)]);
  const resize = (index: Value): Value =>
    index.type.bits === 32 ? index : builder.emit(index.type.bits < 32 ? Op.SExt : Op.Trunc, type, [index]);
  let bytes = offset;
  const parts = strides.map((stride) => {
    const [value, constant] = withoutAddend(stride);
    // Where the stride is smaller than the unit, the index makes up the rest, and its remainder is part of the constant.
    const divisor = size / Math.min(alignmentOf(stride.bytes), size);
    if (divisor > 1 && countsBytesCheaply(stride, value, size)) {
      bytes -= Math.floor(stride.constant / divisor) * size;
      return apply(Op.LShr, apply(Op.Mul, at(stride.index), stride.bytes), Math.log2(size));
    }
    bytes -= Math.floor(constant / divisor) * divisor * stride.bytes;
    // Less what is added to it the index may be negative, and plus what is taken from it, past the sign bit.
    // The true index allows either shift. Neighbours share the signed one, but the other undoes a left shift with a mask.
    const isUnsigned = constant > stride.constant || (constant === stride.constant && value.op === Op.Shl);
    const shift = isUnsigned || isNonNegative(value) ? Op.LShr : Op.AShr;
    // No range reaches 4 GiB, so a wide index that lies between zero and the true one can be narrowed first.
    const operand = isNonNegative(value) && constant <= stride.constant ? resize(at(value)) : at(value);
    const shifted = resize(divisor > 1 ? apply(shift, operand, Math.log2(divisor)) : operand);
    const scale = (stride.bytes * divisor) / size;
    return scale === 1 ? shifted : apply(Op.Mul, shifted, scale);
  });
  if (bytes !== 0 || parts.length === 0) parts.push(constants.index(bytes / size));
  return parts.reduce((sum, part) => builder.emit(Op.Add, type, [sum, part]));
}

/**
 * A driver cancels a shift down from bytes against its own shift up, but not one from any other unit. A multiple of a
 * constant becomes a count of bytes by another constant, and cannot overflow while the access is in range.
 */
function countsBytesCheaply({ bytes, index }: Stride, { op, args }: Value, size: number): boolean {
  const isMultiple = op === Op.Mul && args.some((arg) => arg.isConstant);
  return bytes > 1 && size % bytes === 0 && index.type.bits === 32 && isMultiple;
}

/** Neighbours differ in what they add last, and can share the arithmetic on what they add it to. */
function withoutAddend({ index, constant, terms }: Stride): [Value, number] {
  const { op, args, type } = index;
  const at = op === Op.Add && args[0].isConstant ? 0 : 1;
  const isSum = (op === Op.Add || op === Op.Sub) && type.bits >= 32 && !terms.has(index);
  if (!isSum || args[at].op !== Op.Const || terms.has(args[at])) return [index, constant];
  const addend = Number(signed(args[at].bits, type.bits));
  return [args[1 - at], op === Op.Add ? constant - addend : constant + addend];
}
