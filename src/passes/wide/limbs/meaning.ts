import { activeBits, lowZeros } from "../../../analysis/known-bits.js";
import type { Lane } from "../../../analysis/lanes.js";
import { bitLength, signed } from "../../../ir/bits.js";
import { laneBits } from "../../../ir/constants.js";
import { Op } from "../../../ir/op.js";
import { hasTwoOutputs, isWideMultiply } from "../two-outputs.js";
import { MAX_NODES, type Cuts } from "./cuts.js";
import { keyOf, laneOf, numberAt, operandOf, type Field } from "./fields.js";
import {
  add,
  constant,
  greatest,
  least,
  multiply,
  power,
  subtract,
  unitOf,
  Unknowns,
  within,
  ZERO,
  type Integer,
} from "./integers.js";

const MINUS_ONE = constant(-1n);

/**
 * What instructions compute, as polynomials in the limbs of the words that they multiply. Each is right modulo two to
 * the power of its value's width. Whatever is not understood is an unknown of its own, which is always true.
 */
export class Meaning {
  readonly unknowns = new Unknowns();
  /** By unknown. */
  readonly limbs = new Map<number, Field>();
  private readonly known = new Map<number, Integer>();
  /** Also bounds the depth of recursion. */
  private budget = MAX_NODES;

  constructor(private readonly cuts: Cuts) {}

  of(node: Lane): Integer {
    const { source, index } = node;
    const bits = laneBits(source, index);
    if (bits !== undefined) return constant(BigInt(source.type.isBool ? bits : signed(bits, source.type.bits)));
    const key = keyOf(node);
    let integer = this.known.get(key);
    if (integer === undefined) {
      const cuts = this.cuts.get(key);
      integer = cuts ? this.inLimbs(node, cuts) : (this.derive(node) ?? this.anything(activeBits(source)));
      this.known.set(key, integer);
    }
    return integer;
  }

  private anything(bits: number): Integer {
    return this.unknowns.integer(this.unknowns.create({ min: 0n, max: power(bits) - 1n }));
  }

  private inLimbs(word: Lane, cuts: ReadonlySet<number>): Integer {
    const top = activeBits(word.source);
    let sum = ZERO;
    for (let from = 0, to = 1; to <= top; to++) {
      if (to < top && !cuts.has(to)) continue;
      const limb = this.unknowns.create({ min: 0n, max: power(to - from) - 1n });
      this.limbs.set(limb, { word, from, to });
      sum = add(sum, this.unknowns.integer(limb), power(from));
      from = to;
    }
    return sum;
  }

  /** The node's value itself, under one of its two readings. */
  private exactly(node: Lane, isSigned: boolean): Integer {
    return this.low(this.of(node), node.source.type.bits, isSigned);
  }

  private low(integer: Integer, bits: number, isSigned: boolean): Integer {
    return isSigned ? this.unknowns.signedRemainder(integer, bits) : this.unknowns.remainder(integer, bits);
  }

  /** The field must lie within the node's width. */
  private field(node: Lane, offset: number, count: number, isSigned = false): Integer {
    const whole = this.low(this.of(node), offset + count, isSigned);
    return this.unknowns.quotient(whole, offset);
  }

  private derive(node: Lane): Integer | null {
    const { op, type, args } = node.source;
    if (op < Op.Add || op > Op.Select || this.budget-- <= 0) return null;
    if (op === Op.Extract) return hasTwoOutputs(args[0]) ? this.output(node) : null;
    if (!args.every((arg) => arg.type.isInt || arg.type.isBool)) return null;
    if (op === Op.Bitcast) return this.regrouped(node);

    const [a, b, c, d] = args.map((_, i) => operandOf(node, i));
    const { bits } = type;
    switch (op) {
      case Op.Add:
        return add(this.of(a), this.of(b));
      case Op.Sub:
        return subtract(this.of(a), this.of(b));
      case Op.Neg:
        return subtract(ZERO, this.of(a));
      case Op.Not:
        return subtract(MINUS_ONE, this.of(a));
      case Op.Mul:
        return multiply(this.of(a), this.of(b));
      case Op.Or:
      case Op.Xor:
        return this.areDisjoint(a, b) ? add(this.of(a), this.of(b)) : null;
      case Op.And:
        return a.source.isConstant ? this.masked(b, a) : this.masked(a, b);
      case Op.Shl:
        return numberAt(b) < bits ? add(ZERO, this.of(a), power(numberAt(b))) : null;
      case Op.LShr:
      case Op.AShr:
        return numberAt(b) < bits ? this.field(a, numberAt(b), bits - numberAt(b), op === Op.AShr) : null;
      case Op.UBitExtract:
      case Op.SBitExtract:
        return isField(b, c, bits) ? this.field(a, numberAt(b), numberAt(c), op === Op.SBitExtract) : null;
      case Op.BitInsert: {
        if (!isField(c, d, bits)) return null;
        const change = subtract(this.field(b, 0, numberAt(d)), this.field(a, numberAt(c), numberAt(d)));
        return add(this.of(a), change, power(numberAt(c)));
      }
      case Op.ZExt:
      case Op.SExt:
        return this.exactly(a, op === Op.SExt);
      case Op.Trunc:
        return this.of(a);
      case Op.ULt:
      case Op.SLt:
        return this.isLess(a, b, op === Op.SLt);
      case Op.UGt:
      case Op.SGt:
        return this.isLess(b, a, op === Op.SGt);
      case Op.UGe:
      case Op.SGe:
        return subtract(constant(1n), this.isLess(a, b, op === Op.SGe));
      case Op.ULe:
      case Op.SLe:
        return subtract(constant(1n), this.isLess(b, a, op === Op.SLe));
      case Op.UMin:
      case Op.SMin:
        return choose(this.isLess(a, b, op === Op.SMin), this.of(a), this.of(b));
      case Op.Select:
        return choose(this.exactly(a, false), this.of(b), this.of(c));
      default:
        return null;
    }
  }

  /** No bit is ever set in both: one lies below the other, or they are carries of which at most one can happen. */
  private areDisjoint(a: Lane, b: Lane): boolean {
    if (liesBelow(a, b) || liesBelow(b, a)) return true;
    const [x, y] = [a, b].map((node) => this.exactly(node, false));
    if (x.max < unitOf(y.terms) || y.max < unitOf(x.terms)) return true;
    return this.unknowns.rangeOf(add(x, y).terms).max <= least(unitOf(x.terms), unitOf(y.terms));
  }

  /** One or zero: the sign of the difference, read at the lowest bit that holds it, where a field's carry would be. */
  private isLess(a: Lane, b: Lane, isSigned: boolean): Integer {
    const difference = subtract(this.exactly(a, isSigned), this.exactly(b, isSigned));
    const signBit = bitLength(greatest(difference.max, ~difference.min));
    return subtract(ZERO, this.unknowns.quotient(difference, signBit));
  }

  /** The mask must be one run of ones, or else one of the two must be either all ones or zero. */
  private masked(node: Lane, mask: Lane): Integer | null {
    const ones = numberAt(mask);
    const [from, to] = [bitLength(ones & -ones) - 1, bitLength(ones)];
    if (ones === 2 ** to - 2 ** from) return add(ZERO, this.field(node, from, to - from), power(from));
    return this.switchedBy(node, mask) ?? this.switchedBy(mask, node);
  }

  private switchedBy(node: Lane, mask: Lane): Integer | null {
    const all = this.exactly(mask, true);
    return all.min >= -1n && all.max <= 0n ? multiply(subtract(ZERO, all), this.of(node)) : null;
  }

  private output({ source: { args, literals, type }, index }: Lane): Integer | null {
    const { op, args: operands } = args[0];
    const [a, b] = operands.map((operand) => this.exactly(laneOf(operand, literals[1] ?? index), op === Op.SMulWide));
    const whole =
      op === Op.AddCarry
        ? add(a, b)
        : op === Op.SubBorrow
          ? subtract(a, b)
          : isWideMultiply(op)
            ? multiply(a, b)
            : null;
    if (whole === null || literals[0] === 0) return whole;
    return add(ZERO, this.unknowns.quotient(whole, type.bits), op === Op.SubBorrow ? -1n : 1n);
  }

  private regrouped({ source: { type, args }, index }: Lane): Integer {
    const [whole] = args;
    const { bits } = whole.type;
    const start = Math.max(index, 0) * type.bits;
    if (type.bits < bits) return this.field(laneOf(whole, Math.floor(start / bits)), start % bits, type.bits);
    let sum = ZERO;
    for (let at = 0; at < type.bits; at += bits)
      sum = add(sum, this.exactly(laneOf(whole, (start + at) / bits), false), power(at));
    return sum;
  }
}

function choose(condition: Integer, yes: Integer, no: Integer): Integer | null {
  const change = multiply(condition, subtract(yes, no));
  return change && within(add(no, change), { min: least(yes.min, no.min), max: greatest(yes.max, no.max) });
}

/** Every bit that `a` may have is lower than any that `b` may have. */
function liesBelow(a: Lane, b: Lane): boolean {
  return activeBits(a.source) <= lowZeros(b.source);
}

function isField(offset: Lane, count: Lane, bits: number): boolean {
  return numberAt(count) > 0 && numberAt(offset) + numberAt(count) <= bits;
}
