// How many of an integer's lowest and highest bits are known to be zero, in every lane. That is all that alignment
// and range proofs need, and it fits one small integer, which each value keeps once it has been asked.
import { bitLength, exactLog2, type Bits } from "../ir/bits.js";
import { laneBits, splatBits } from "../ir/constants.js";
import { ANY_LANE, Op } from "../ir/op.js";
import { Kind } from "../ir/types.js";
import type { Value } from "../ir/value.js";

const MAX_DEPTH = 12;

/** The value is a multiple of two to this power. */
export function lowZeros(value: Value): number {
  return lowOf(factsOf(value, 0));
}

/** Read as unsigned, the value is less than two to this power. */
export function activeBits(value: Value): number {
  return activeOf(factsOf(value, 0));
}

export function isNonNegative(value: Value): boolean {
  return activeBits(value) < value.type.bits;
}

export function trailingZeros(bits: Bits, width: number): number {
  const lowest = typeof bits === "number" ? (bits & -bits) >>> 0 : bits & -bits;
  return lowest ? exactLog2(lowest) : width;
}

const lowOf = (facts: number): number => facts >> 8;
const activeOf = (facts: number): number => facts & 0xff;

function pack(low: number, active: number, width: number): number {
  active = Math.min(active, width);
  return low >= active ? width << 8 : (low << 8) | active;
}

/** What holds of both. */
function either(a: number, b: number): number {
  return (Math.min(lowOf(a), lowOf(b)) << 8) | Math.max(activeOf(a), activeOf(b));
}

function factsOf(value: Value, depth: number): number {
  if (value.knownBits >= 0) return value.knownBits;
  const unknown = value.type.bits;
  if (depth > MAX_DEPTH || !value.type.isInt) return unknown;
  // A cycle of phis finds this answer.
  value.knownBits = unknown;
  return (value.knownBits = derive(value, depth + 1));
}

function derive(value: Value, depth: number): number {
  const { op, type, args } = value;
  const width = type.bits;
  if (value.isConstant) return ofConstant(value);
  if (op === Op.Phi) return ofPhi(value, depth);
  if (op < Op.Add || op > Op.Copy || (!args[0].type.isInt && op !== Op.Select && op !== Op.ZExt)) return width;

  const first = factsOf(args[op === Op.Select ? 1 : 0], depth);
  const second = args.length > 1 ? factsOf(args[args.length - 1], depth) : first;
  const [lowA, lowB, activeA, activeB] = [lowOf(first), lowOf(second), activeOf(first), activeOf(second)];
  const count = args.length > 1 ? Number(splatBits(args[1]) ?? NaN) : NaN;
  switch (op) {
    case Op.Add: {
      const disjoint = activeA <= lowB || activeB <= lowA;
      return pack(Math.min(lowA, lowB), Math.max(activeA, activeB) + Number(!disjoint), width);
    }
    case Op.Sub:
    case Op.Neg:
      return pack(Math.min(lowA, lowB), width, width);
    case Op.Mul:
      // A power of two only shifts.
      return pack(lowA + lowB, activeA + activeB - Number(activeA === lowA + 1 || activeB === lowB + 1), width);
    case Op.And:
      return pack(Math.max(lowA, lowB), Math.min(activeA, activeB), width);
    case Op.Shl:
      return count < width ? pack(lowA + count, activeA + count, width) : pack(lowA, activeA + 2 ** activeB - 1, width);
    case Op.AShr:
    case Op.LShr: {
      const active = op === Op.AShr && activeA === width ? Infinity : activeA;
      return count < width
        ? pack(Math.max(lowA - count, 0), Math.max(active - count, 0), width)
        : pack(0, active, width);
    }
    case Op.UDiv:
      return pack(0, count > 0 ? Math.max(activeA - bitLength(splatBits(args[1])!) + 1, 0) : activeA, width);
    case Op.URem:
    case Op.UMin:
      return pack(Math.min(lowA, lowB), Math.min(activeA, activeB), width);
    case Op.ZExt:
    case Op.Trunc:
      return pack(lowA, activeA, width);
    case Op.SExt:
      return pack(lowA, activeA < args[0].type.bits ? activeA : width, width);
    case Op.UBitExtract:
      return pack(0, Number(splatBits(args[2]) ?? width), width);
    case Op.BitCount:
      return pack(0, bitLength(args[0].type.bits), width);
    case Op.Construct:
      return args.reduce((facts, arg) => either(facts, factsOf(arg, depth)), first);
    case Op.Extract:
    case Op.ExtractDynamic:
      return args[0].type.kind === Kind.Vector ? first : width;
    case Op.Or:
    case Op.Xor:
    case Op.UMax:
    case Op.SMin:
    case Op.SMax:
    case Op.Select:
    case Op.Insert:
    case Op.Shuffle:
    case Op.Copy:
      return op === Op.Shuffle && value.literals.includes(ANY_LANE) ? width : either(first, second);
    default:
      return width;
  }
}

function ofConstant(constant: Value): number {
  const { bits: width, lanes } = constant.type;
  let facts = width << 8;
  for (let lane = 0; lane < lanes; lane++) {
    const bits = laneBits(constant, lane);
    facts = either(facts, bits === undefined ? width : pack(trailingZeros(bits, width), bitLength(bits), width));
  }
  return facts;
}

/** A counter stays a multiple of whatever divides both its start and its step. */
function ofPhi(phi: Value, depth: number): number {
  const width = phi.type.bits;
  let facts = width << 8;
  for (const arg of phi.args) {
    const step = arg.op === Op.Add && arg.args.includes(phi) ? arg.args[Number(arg.args[0] === phi)] : null;
    facts = either(facts, step === null ? factsOf(arg, depth) : (lowOf(factsOf(step, depth)) << 8) | width);
  }
  return facts;
}
