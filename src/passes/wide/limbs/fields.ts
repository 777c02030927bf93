// Finds the bits of a word that a factor stands for. It only chooses where to cut words: no proof rests on it.
import { activeBits } from "../../../analysis/known-bits.js";
import { traceLane, WHOLE, type Lane } from "../../../analysis/lanes.js";
import { bitLength, exactLog2 } from "../../../ir/bits.js";
import { laneBits } from "../../../ir/constants.js";
import { Op } from "../../../ir/op.js";
import { Kind } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import { WORD } from "../two-outputs.js";

/** Bits `from` up to `to` of a word. */
export interface Field {
  readonly word: Lane;
  readonly from: number;
  readonly to: number;
}

export const LIMB = WORD / 2;
const MAX_STEPS = 6;

/** Where lane `index` of the value is computed. A scalar serves every lane. */
export function laneOf(value: Value, index: number): Lane {
  const lane = value.type.kind === Kind.Vector ? index : WHOLE;
  return traceLane(value, lane) ?? { source: value, index: lane };
}

export function operandOf({ source, index }: Lane, operand: number): Lane {
  return laneOf(source.args[operand], index);
}

/** Equal for equal lanes. */
export function keyOf({ source, index }: Lane): number {
  return source.id + (index + 1) * 2 ** 32;
}

/** NaN if it is not a constant. */
export function numberAt({ source, index }: Lane): number {
  return source.type.bits > WORD ? NaN : Number(laneBits(source, index) ?? NaN);
}

/** What a multiplication multiplies in one lane, constants aside. Nothing if it is a shift in disguise. */
export function factorsOf(product: Lane): Lane[] {
  const operands = [operandOf(product, 0), operandOf(product, 1)];
  if (operands.some((operand) => exactLog2(numberAt(operand) || 0) >= 0)) return [];
  return operands.flatMap((operand) => {
    // Two partial products that share a limb may have been factored, as those of a square are.
    const addends = operand.source.op === Op.Add ? [operandOf(operand, 0), operandOf(operand, 1)] : [];
    return addends.length > 0 && addends.every(isLimb) ? addends : operand.source.isConstant ? [] : [operand];
  });
}

export function isLimb(factor: Lane): boolean {
  const { from, to } = fieldOf(factor);
  return to - from > LIMB / 2 && to - from <= LIMB;
}

export function fieldOf(factor: Lane): Field {
  let [lane, from, to] = [factor, 0, WORD];
  let field: Field = { word: lane, from, to };
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const step = stepBack(lane);
    // Copies of a sign bit belong to the field only if they are its own.
    if (step === null || (step.isSigned && steps > 0 && to > step.to - step.from)) break;
    [lane, from, to] = [step.word, from + step.from, Math.min(to + step.from, step.to)];
    if (from >= to) break;
    if (lane.source.type.bits === WORD) field = { word: lane, from, to };
  }
  return { ...field, to: Math.min(field.to, activeBits(field.word.source)) };
}

/** The field of an operand that the instruction moves to its lowest bits. */
function stepBack(lane: Lane): (Field & { isSigned: boolean }) | null {
  const { op, type, args } = lane.source;
  if (op < Op.And || op > Op.Bitcast || !args[0].type.isInt || args[0].type.bits > WORD) return null;
  const { bits } = args[0].type;
  const isSigned = op === Op.AShr || op === Op.SBitExtract || op === Op.SExt;
  const number = (operand: number): number => numberAt(operandOf(lane, operand));
  const field = (from: number, to: number, word = operandOf(lane, 0)): (Field & { isSigned: boolean }) | null =>
    from < to && to <= bits ? { word, from, to, isSigned } : null;
  switch (op) {
    case Op.And: {
      const side = Number(!args[0].isConstant);
      const mask = number(side);
      return mask > 0 && exactLog2(mask + 1) >= 0 ? field(0, bitLength(mask), operandOf(lane, 1 - side)) : null;
    }
    case Op.LShr:
    case Op.AShr:
      return field(number(1), bits);
    case Op.UBitExtract:
    case Op.SBitExtract:
      return field(number(1), number(1) + number(2));
    case Op.ZExt:
    case Op.SExt:
    case Op.Trunc:
      return field(0, Math.min(bits, type.bits));
    case Op.Bitcast: {
      const start = Math.max(lane.index, 0) * type.bits;
      return field(start % bits, (start % bits) + type.bits, laneOf(args[0], Math.floor(start / bits)));
    }
    default:
      return null;
  }
}
