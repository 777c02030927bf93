// An address in bytes: a root, a sum of scaled values, and a constant. Two addresses with the same root and sum lie
// exactly the difference of their constants apart, even where an index wraps around.
import { signed } from "../ir/bits.js";
import { constantIndex } from "../ir/constants.js";
import { Flag } from "../ir/flags.js";
import { Op } from "../ir/op.js";
import type { MemoryLayout } from "../ir/target.js";
import { Kind } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { activeBits, lowZeros, trailingZeros } from "./known-bits.js";

/** One index that is not constant. Its value is `terms` plus `constant`, in its own width. */
export interface Stride {
  readonly index: Value;
  readonly bytes: number;
  readonly terms: ReadonlyMap<Value, number>;
  readonly constant: number;
  /** Constants are comparable only within one window, across which the index cannot wrap. */
  readonly window: number;
  /** What `terms` is known to be a multiple of. */
  readonly multipleOf: number;
}

export interface Address {
  /** Null for a pointer that was made from an integer, which is then the first stride. */
  readonly root: Value | null;
  readonly storage: number;
  /** Which of an array of descriptors. */
  readonly descriptor: Value | null;
  readonly strides: readonly Stride[];
  /** Includes the constant part of each index. */
  readonly offset: number;
}

/** No access is wider than this, so no greater alignment matters. */
export const MAX_ALIGNMENT = 16;
const MAX_DEPTH = 8;
const MAX_CHAIN = 8;

/** Null if the layout along the way is unknown. `staysInBounds`: no index leaves its array, even one of unknown length. */
export function addressOf(pointer: Value, layout: MemoryLayout, staysInBounds: boolean): Address | null {
  const chain: Value[] = [];
  let root = pointer;
  for (; root.op >= Op.Access && root.op <= Op.Offset && chain.length < MAX_CHAIN; root = root.args[0])
    chain.unshift(root);

  const strides: Stride[] = [];
  let descriptor: Value | null = null;
  let offset = 0;
  const advance = (index: Value, bytes: number, isBounded: boolean): void => {
    const stride = index.op === Op.Const ? null : strideOf(index, bytes, isBounded);
    offset += (stride?.constant ?? Number(signed(index.bits, index.type.bits))) * bytes;
    if (stride !== null) strides.push(stride);
  };

  const integer = layout.integerAddress(root);
  if (integer !== null) advance(integer, 1, false);
  for (const { op, args } of chain) {
    let type = args[0].type.element!;
    for (let i = 1; i < args.length; i++) {
      if (i === 1 && op !== Op.Access) {
        const bytes = op === Op.Offset ? 1 : layout.stride(args[0].type);
        // A byte offset is unsigned, so -4 is no neighbour of 0.
        if (bytes === undefined || (op === Op.Offset && constantIndex(args[i]) >= 2 ** 31)) return null;
        advance(args[i], bytes, false);
        continue;
      }
      const member = type.kind === Kind.Struct ? constantIndex(args[i]) : 0;
      const bytes = type.kind === Kind.Struct ? layout.memberOffset(type, member) : layout.stride(type);
      if (i === 1 && layout.isDescriptorArray(args[0])) descriptor = args[i];
      else if (bytes === undefined) return null;
      else if (type.kind === Kind.Struct) offset += bytes;
      else advance(args[i], bytes, staysInBounds || type.count > 0);
      type = type.part(member);
    }
  }
  if (!Number.isSafeInteger(offset)) return null;
  return { root: integer === null ? root : null, storage: pointer.type.storage, descriptor, strides, offset };
}

function strideOf(index: Value, bytes: number, isBounded: boolean): Stride {
  // An extension keeps distances wherever what it extends does not wrap.
  const isExtended = index.op === Op.ZExt || index.op === Op.SExt;
  const inner = isExtended ? index.args[0] : index;
  const terms = new Map<Value, number>();
  const constant = inner.type.bits < 32 ? addTerm(terms, inner, 1) : linearize(inner, 1, terms, 0);

  let zeros = 30;
  for (const [value, scale] of terms) zeros = Math.min(zeros, lowZeros(value) + trailingZeros(scale >>> 0, 32));
  const multipleOf = 2 ** zeros;
  const staysPositive = activeBits(inner) < inner.type.bits - 1 || (inner.type.bits === 64 && !isExtended);
  const cannotWrap = isBounded || staysPositive;
  const window = cannotWrap
    ? Infinity
    : Math.floor(constant / multipleOf) * 4 + (isExtended ? 1 + Number(index.op === Op.SExt) : 0);
  return { index, bytes, terms, constant, window, multipleOf };
}

function addTerm(terms: Map<Value, number>, value: Value, scale: number): number {
  terms.set(value, (terms.get(value) ?? 0) + scale);
  return 0;
}

/** Small enough that no sum or product below loses a digit, or wraps in 32 bits. */
const MAX_SCALE = 2 ** 20;

function smallConstant(value: Value): number {
  const number = value.op === Op.Const ? Number(signed(value.bits, value.type.bits)) : NaN;
  return Math.abs(number) <= MAX_SCALE ? number : NaN;
}

/** A value, and a small constant that only fills low bits which are zero in it. Their sum carries nowhere. */
function splitLowBits(value: Value): [Value, number] {
  const { op, args } = value;
  const at = op === Op.Add || op === Op.Or ? args.findIndex((arg) => smallConstant(arg) >= 0) : -1;
  return at >= 0 && activeBits(args[at]) <= lowZeros(args[1 - at])
    ? [args[1 - at], smallConstant(args[at])]
    : [value, 0];
}

/** Adds the terms of `scale * value` to `terms`, and returns its constant part. */
function linearize(value: Value, scale: number, terms: Map<Value, number>, depth: number): number {
  const constant = smallConstant(value) * scale;
  if (Math.abs(constant) <= MAX_SCALE) return constant;
  const { op, args } = value;
  if (op === Op.ZExt) {
    // Among wider terms, a narrow one stands for its own zero extension.
    const [narrow, low] = splitLowBits(args[0]);
    return addTerm(terms, narrow, scale) + low * scale;
  }
  if (depth < MAX_DEPTH && args.length === 2 && !value.has(Flag.RelaxedPrecision)) {
    const [a, b] = args;
    // Compilers write `base | 4` for `base + 4` where the two share no bit.
    const isSum = op === Op.Add || (op === Op.Or && (activeBits(a) <= lowZeros(b) || activeBits(b) <= lowZeros(a)));
    if (isSum || op === Op.Sub)
      return linearize(a, scale, terms, depth + 1) + linearize(b, isSum ? scale : -scale, terms, depth + 1);
    const [operand, factor] =
      op === Op.Mul && a.op === Op.Const
        ? [b, smallConstant(a)]
        : [a, op === Op.Mul ? smallConstant(b) : 2 ** smallConstant(b)];
    const scales =
      (op === Op.Mul || op === Op.Shl) && Number.isInteger(factor) && Math.abs(scale * factor) <= MAX_SCALE;
    if (scales) return linearize(operand, scale * factor, terms, depth + 1);
  }
  return addTerm(terms, value, scale);
}

export function sameBase(a: Address, b: Address): boolean {
  return sameSum(a, b) && a.strides.every(({ window }, i) => window === b.strides[i].window);
}

/** The same base, unless an index wraps between the two. */
export function sameSum(a: Address, b: Address): boolean {
  if (a.root !== b.root || a.storage !== b.storage || a.descriptor?.leader !== b.descriptor?.leader) return false;
  if (a.strides.length !== b.strides.length) return false;
  return a.strides.every(({ bytes, terms }, i) => {
    const other = b.strides[i];
    if (bytes !== other.bytes || terms.size !== other.terms.size) return false;
    for (const [value, scale] of terms) if (other.terms.get(value) !== scale) return false;
    return true;
  });
}

/** The greatest power of two, up to `MAX_ALIGNMENT`, that divides `bytes`. */
export function alignmentOf(bytes: number): number {
  return bytes % MAX_ALIGNMENT === 0 ? MAX_ALIGNMENT : (bytes % MAX_ALIGNMENT) & -(bytes % MAX_ALIGNMENT);
}

/** What the root and the arithmetic alone prove. */
export function provenAlignment({ root, strides, offset }: Address, layout: MemoryLayout): number {
  const ofStrides = strides.map(({ bytes, multipleOf }) => alignmentOf(bytes * multipleOf));
  return Math.min(root === null ? MAX_ALIGNMENT : layout.rootAlignment(root), alignmentOf(offset), ...ofStrides);
}
