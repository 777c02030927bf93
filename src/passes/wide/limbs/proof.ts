// Reads two factors off a polynomial, and then proves that it is a word of their product. Only the proof must be right.
import type { Lane } from "../../../analysis/lanes.js";
import { Op } from "../../../ir/op.js";
import { WORD } from "../two-outputs.js";
import { findCuts } from "./cuts.js";
import { keyOf, LIMB, type Field } from "./fields.js";
import {
  add,
  mapTerms,
  monomial,
  multiply,
  ONE,
  power,
  subtract,
  unknownsOf,
  ZERO,
  type Integer,
  type Terms,
} from "./integers.js";
import { Meaning } from "./meaning.js";

/** A multiple of a field. */
export interface Piece extends Field {
  readonly isSigned: boolean;
  readonly weight: bigint;
}

/** The sum of its pieces and a constant. */
export interface Factor {
  readonly pieces: readonly Piece[];
  readonly constant: bigint;
}

export interface Product {
  /** Each of these gives the value: `Op.Mul` as its result, the wide ones as their high word. */
  readonly ops: readonly Op[];
  readonly factors: readonly [Factor, Factor];
}

/** The high word of a product but for a few carries. */
export const NEARLY = "nearly";

/** Carries that are left out put the high word off by no more than this. */
const MAX_LOST_CARRIES = 4n;

/** The product of which the sum of `addends` is one word, for every input. */
export function proveProduct(addends: readonly Lane[]): Product | typeof NEARLY | null {
  const cuts = findCuts(addends);
  if (cuts === null) return null;
  const meaning = new Meaning(cuts);
  const { terms } = addends.reduce((sum, addend) => add(sum, meaning.of(addend)), ZERO);
  return asLowWord(terms, meaning) ?? asHighWord(terms, meaning);
}

function asLowWord(value: Terms, meaning: Meaning): Product | null {
  const wrap = (terms: Terms): Terms => mapTerms(terms, (coefficient) => BigInt.asUintN(WORD, coefficient));
  const low = wrap(value);
  const factors = guessFactors(low, meaning, (a, b) => a < b);
  const product = factors && multiply(...factors);
  if (product === null || wrap(subtract(product, meaning.unknowns.bounded(low)).terms).size > 0) return null;
  return describe([Op.Mul], factors!, meaning);
}

/** An integer is the high word of a product exactly when what it leaves of that is one word. */
function asHighWord(value: Terms, meaning: Meaning): Product | typeof NEARLY | null {
  const { unknowns } = meaning;
  const scaled = mapTerms(value, (coefficient) => BigInt.asIntN(WORD, coefficient) << BigInt(WORD));
  const { terms, bits } = unknowns.withoutQuotients(scaled);
  const wholeTerms = mapTerms(terms, (coefficient) => coefficient >> BigInt(bits));
  const factors = guessFactors(wholeTerms, meaning, (a, b) => a > b);
  const product = factors && multiply(...factors);
  if (product === null || isRaisedLimb(factors![1])) return null;

  const fit = (min: bigint): boolean => factors!.every((each) => each.min >= min && each.max < min + power(WORD));
  const ops = [...(fit(0n) ? [Op.UMulWide] : []), ...(fit(-power(WORD - 1)) ? [Op.SMulWide] : [])];
  const { min, max } = unknowns.rangeOf(subtract(product, unknowns.bounded(scaled)).terms);
  if (ops.length === 0 || min < 0n) return null;
  if (max < power(WORD)) return describe(ops, factors!, meaning);
  return max < MAX_LOST_CARRIES * power(WORD) && product.max >= power(2 * WORD - 2) ? NEARLY : null;
}

/** Moving a limb up would cost what the wide multiply saves. */
function isRaisedLimb({ terms, min, max }: Integer): boolean {
  return min !== max && [...terms.values()].every((coefficient) => lowestBit(coefficient) >= power(LIMB));
}

const lowestBit = (coefficient: bigint): bigint => coefficient & -coefficient;

/**
 * In a product, the terms that hold one limb of either factor are a multiple of the other. They are taken at the limbs
 * whose term has the weight that `isBetter` prefers: the end of the product that the word does not lose.
 */
function guessFactors(
  terms: Terms,
  { limbs, unknowns }: Meaning,
  isBetter: (weight: bigint, other: bigint) => boolean,
): [Integer, Integer] | null {
  const isLimb = (unknown: number): boolean => unknown === ONE || limbs.has(unknown);
  const isQuadratic = (key: number): boolean => unknownsOf(key)[0] !== ONE;
  const keys = [...terms.keys()].filter((key) => key !== monomial(ONE) && unknownsOf(key).every(isLimb));
  if (keys.length < 2) return null;
  const pivot = (keys.some(isQuadratic) ? keys.filter(isQuadratic) : keys).reduce((best, key) =>
    isBetter(lowestBit(terms.get(key)!), lowestBit(terms.get(best)!)) ? key : best,
  );
  const [y, x] = unknownsOf(pivot);
  const beside = (limb: number): Map<number, bigint> => {
    const row = new Map<number, bigint>();
    for (const other of [ONE, ...limbs.keys()]) {
      const coefficient = terms.get(monomial(limb, other)) ?? 0n;
      // A square has each of its mixed terms twice.
      if (coefficient !== 0n) row.set(monomial(other), x === y && other !== x ? coefficient / 2n : coefficient);
    }
    return row;
  };

  const row = beside(y);
  row.delete(monomial(ONE));
  const unit = [...row.values()].reduce((a, b) => (lowestBit(b) < lowestBit(a) ? b : a), terms.get(pivot)!);
  if (unit === 0n) return null;
  const first = mapTerms(row, (each) => (lowestBit(each) / lowestBit(unit)) * (each < 0n === unit < 0n ? 1n : -1n));
  const second = mapTerms(beside(x), (each) => each / first.get(monomial(x))!);
  return [unknowns.bounded(first), unknowns.bounded(second)];
}

function describe(ops: readonly Op[], [a, b]: readonly Integer[], meaning: Meaning): Product {
  return { ops, factors: [inPieces(a.terms, meaning), inPieces(b.terms, meaning)] };
}

/** Joins the limbs that lie side by side both in their word and in the factor. A sign bit weighs negatively. */
function inPieces(terms: Terms, { limbs }: Meaning): Factor {
  const pieces: Piece[] = [];
  for (const [limb, field] of limbs) {
    const weight = terms.get(monomial(limb));
    if (weight === undefined) continue;
    const last = pieces.at(-1);
    const follows = last && !last.isSigned && keyOf(last.word) === keyOf(field.word) && last.to === field.from;
    const next = follows ? last.weight * power(last.to - last.from) : 0n;
    if (weight === next || (weight === -next && field.to - field.from === 1))
      pieces[pieces.length - 1] = { ...last!, to: field.to, isSigned: weight !== next };
    else pieces.push({ ...field, weight, isSigned: false });
  }
  return { pieces, constant: terms.get(monomial(ONE)) ?? 0n };
}
