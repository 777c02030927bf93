// Exact arithmetic on unknown integers: polynomials of degree two, closed under division by powers of two.
//
// A quotient that cannot be worked out becomes a new unknown. Bounds are found by writing it as (dividend - remainder)
// / divisor, after which the dividends of a chain of carries cancel and only the remainders are left.

/** Coefficients by monomial; none is zero. A monomial is two unknowns, and unknown `ONE` is the number one. */
export type Terms = ReadonlyMap<number, bigint>;

export interface Range {
  readonly min: bigint;
  readonly max: bigint;
}

/** A polynomial, with bounds on its value that may be tighter than its terms show. */
export interface Integer extends Range {
  readonly terms: Terms;
}

export const ONE = 0;
const UNKNOWN_BITS = 15;

export function monomial(x: number, y: number = ONE): number {
  return (Math.min(x, y) << UNKNOWN_BITS) | Math.max(x, y);
}

/** The first is `ONE` unless the monomial is quadratic. */
export function unknownsOf(key: number): [number, number] {
  return [key >> UNKNOWN_BITS, key & ((1 << UNKNOWN_BITS) - 1)];
}

function addTerm(terms: Map<number, bigint>, key: number, coefficient: bigint): void {
  const sum = (terms.get(key) ?? 0n) + coefficient;
  if (sum === 0n) terms.delete(key);
  else terms.set(key, sum);
}

function combine(a: Terms, b: Terms, factor: bigint): Map<number, bigint> {
  const terms = new Map(a);
  for (const [key, coefficient] of b) addTerm(terms, key, coefficient * factor);
  return terms;
}

export function mapTerms(terms: Terms, change: (coefficient: bigint) => bigint): Map<number, bigint> {
  const changed = new Map<number, bigint>();
  for (const [key, coefficient] of terms) addTerm(changed, key, change(coefficient));
  return changed;
}

/** The greatest power of two that divides every coefficient; zero if there is none. */
export function unitOf(terms: Terms): bigint {
  const all = [...terms.values()].reduce((a, b) => a | b, 0n);
  return all & -all;
}

export const least = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const greatest = (a: bigint, b: bigint): bigint => (a > b ? a : b);

function rangeOfProduct(a: Range, b: Range): Range {
  if (a.min >= 0n && b.min >= 0n) return { min: a.min * b.min, max: a.max * b.max };
  const corners = [a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max];
  return { min: corners.reduce(least), max: corners.reduce(greatest) };
}

export function constant(value: bigint): Integer {
  return { terms: new Map(value === 0n ? [] : [[monomial(ONE), value]]), min: value, max: value };
}

export const ZERO = constant(0n);

/** `a + factor * b` */
export function add(a: Integer, b: Integer, factor = 1n): Integer {
  const [min, max] = factor < 0n ? [b.max, b.min] : [b.min, b.max];
  return { terms: combine(a.terms, b.terms, factor), min: a.min + factor * min, max: a.max + factor * max };
}

export function subtract(a: Integer, b: Integer): Integer {
  return add(a, b, -1n);
}

export function power(bits: number): bigint {
  return 1n << BigInt(bits);
}

/** Null if the degree would pass two. */
export function multiply(a: Integer, b: Integer): Integer | null {
  const terms = new Map<number, bigint>();
  for (const [left, p] of a.terms) {
    for (const [right, q] of b.terms) {
      const unknowns = [...unknownsOf(left), ...unknownsOf(right)].filter((unknown) => unknown !== ONE);
      if (unknowns.length > 2) return null;
      addTerm(terms, monomial(unknowns[0] ?? ONE, unknowns[1]), p * q);
    }
  }
  return { terms, ...rangeOfProduct(a, b) };
}

/** The same integer, of which `range` is also known. */
export function within({ terms, min, max }: Integer, range: Range): Integer {
  return { terms, min: greatest(min, range.min), max: least(max, range.max) };
}

/** `unknown * 2 ** bits + remainder = dividend` */
interface Division {
  readonly unknown: number;
  readonly remainder: number;
  readonly dividend: Terms;
  readonly bits: number;
}

/** `terms / 2 ** bits` */
export interface Fraction {
  readonly terms: Terms;
  readonly bits: number;
}

/** The unknowns of one proof. */
export class Unknowns {
  private readonly ranges: Range[] = [{ min: 1n, max: 1n }];
  /** Each dividend holds only unknowns that are older than its quotient. */
  private readonly divisions: Division[] = [];

  create(range: Range): number {
    return this.ranges.push(range) - 1;
  }

  integer(unknown: number): Integer {
    return this.bounded(new Map([[monomial(unknown), 1n]]));
  }

  /** Bounds the terms one by one. */
  bounded(terms: Terms): Integer {
    let [min, max] = [0n, 0n];
    for (const [key, coefficient] of terms) {
      const [x, y] = unknownsOf(key);
      const range = rangeOfProduct(this.ranges[x], this.ranges[y]);
      min += coefficient * (coefficient > 0n ? range.min : range.max);
      max += coefficient * (coefficient > 0n ? range.max : range.min);
    }
    return { terms, min, max };
  }

  /** Tighter bounds than `bounded` gives, for more work. */
  rangeOf(terms: Terms): Range {
    let known = this.bounded(terms);
    this.withoutQuotients(terms, (step) => {
      const { min, max } = this.bounded(step.terms);
      known = within(known, { min: -(-min >> BigInt(step.bits)), max: max >> BigInt(step.bits) });
    });
    return known;
  }

  /** The same number in terms of remainders, but for quotients that are multiplied by another unknown. */
  withoutQuotients(terms: Terms, onStep?: (step: Fraction) => void): Fraction {
    let fraction: Fraction = { terms, bits: 0 };
    for (const { unknown, remainder, dividend, bits } of this.divisions.toReversed()) {
      const coefficient = fraction.terms.get(monomial(unknown));
      if (coefficient === undefined) continue;
      const scaled = mapTerms(fraction.terms, (each) => each << BigInt(bits));
      scaled.delete(monomial(unknown));
      addTerm(scaled, monomial(remainder), -coefficient);
      fraction = { terms: combine(scaled, dividend, coefficient), bits: fraction.bits + bits };
      onStep?.(fraction);
    }
    return fraction;
  }

  /** `a / 2 ** bits`, rounded down. */
  quotient(a: Integer, bits: number): Integer {
    if (bits === 0) return a;
    const shift = BigInt(bits);
    const range = { min: a.min >> shift, max: a.max >> shift };
    if (range.min === range.max) return constant(range.min);

    // Multiples of the divisor pass through. What stays behind may be too narrow to matter, on either side of zero.
    const wholePart = (rest: Terms): Integer =>
      this.bounded(mapTerms(combine(a.terms, rest, -1n), (each) => each >> shift));
    const residue = mapTerms(a.terms, (each) => BigInt.asUintN(bits, each));
    const balanced = mapTerms(a.terms, (each) => BigInt.asIntN(bits, each));
    const residueRange = this.rangeOf(residue);
    for (const rest of [residue, balanced]) {
      const { min, max } = rest === residue || areEqual(rest, residue) ? residueRange : this.rangeOf(rest);
      if (min >> shift === max >> shift) return within(add(wholePart(rest), constant(min >> shift)), range);
    }
    return within(add(wholePart(residue), this.unknownQuotient(residue, residueRange, bits)), range);
  }

  /** `a` modulo `2 ** bits`. */
  remainder(a: Integer, bits: number): Integer {
    return within(add(a, this.quotient(a, bits), -power(bits)), { min: 0n, max: power(bits) - 1n });
  }

  /** The two's-complement reading of the low `bits` bits. */
  signedRemainder(a: Integer, bits: number): Integer {
    const half = constant(power(bits - 1));
    return subtract(this.remainder(add(a, half), bits), half);
  }

  /** In lowest terms, so that every spelling of one quotient is one unknown. */
  private unknownQuotient(terms: Terms, { min, max }: Range, shift: number): Integer {
    const common = unitOf(terms);
    const dividend = mapTerms(terms, (each) => each / common);
    const bits = shift - Math.log2(Number(common));
    let division = this.divisions.find((each) => each.bits === bits && areEqual(each.dividend, dividend));
    if (division === undefined) {
      const unknown = this.create({ min: min >> BigInt(shift), max: max >> BigInt(shift) });
      division = { unknown, remainder: this.create({ min: 0n, max: power(bits) - 1n }), dividend, bits };
      this.divisions.push(division);
    }
    return this.integer(division.unknown);
  }
}

function areEqual(a: Terms, b: Terms): boolean {
  if (a.size !== b.size) return false;
  for (const [key, coefficient] of a) if (b.get(key) !== coefficient) return false;
  return true;
}
