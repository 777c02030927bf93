// The forms in which the operation table states what an operation does to one lane.
import { signed, wrap, type Bits } from "./bits.js";
import { fromNumber, round, Rounding, toOrdinary, toReal, type Real } from "./float.js";

export interface LaneFormat {
  /** The width of the first operand. */
  readonly from: number;
  /** The width of the result. */
  readonly to: number;
  readonly rounding: Rounding;
}

/** Answers undefined where the result is undefined, or where devices may disagree on it. */
export type LaneEvaluator = (format: LaneFormat, operands: readonly Bits[]) => Bits | undefined;

type IntegerRule = (a: bigint, b: bigint, width: bigint, c: bigint, d: bigint) => bigint | undefined;

function apply(rule: IntegerRule, { from, to }: LaneFormat, operands: readonly Bits[]): Bits | undefined {
  const [a, b, c, d] = operands.map(BigInt);
  const result = rule(a, b, BigInt(from), c, d);
  return result === undefined ? undefined : wrap(result, to);
}

/** Over unbounded unsigned integers, then wrapped. `fast` spares the commonest operations their bigints. */
export function unsigned(
  rule: IntegerRule,
  fast?: (a: number, b: number, width: number) => number | undefined,
): LaneEvaluator {
  return (format, operands) => {
    const a = operands[0];
    if (fast === undefined || typeof a === "bigint") return apply(rule, format, operands);
    const result = fast(a, Number(operands[1]), format.from);
    return result === undefined ? undefined : wrap(result, format.to);
  };
}

export function twosComplement(rule: IntegerRule): LaneEvaluator {
  return (format, operands) =>
    apply(
      rule,
      format,
      operands.map((bits) => signed(bits, format.from)),
    );
}

export function unsignedTest(test: (a: Bits, b: Bits) => boolean): LaneEvaluator {
  return (_, [a, b]) => Number(test(a, b));
}

export function signedTest(test: (a: Bits, b: Bits) => boolean): LaneEvaluator {
  return ({ from }, [a, b]) => Number(test(signed(a, from), signed(b, from)));
}

/** An operation that devices round correctly. With `Rounding.Exact`, one that they only approximate. */
export function rounded(rule: (a: Real, b: Real) => Real | undefined, rounding?: Rounding): LaneEvaluator {
  return (format, operands) => {
    const reals = operands.map((bits) => toReal(bits, format.from));
    const result = reals.includes(undefined) ? undefined : rule(reals[0]!, reals[1]!);
    return result && round(result, format.to, rounding ?? format.rounding);
  };
}

function onNumbers<T>(
  rule: (a: number, b: number, c: number) => T,
  width: number,
  operands: readonly Bits[],
): T | undefined {
  const numbers = operands.map((bits) => toOrdinary(bits, width));
  return numbers.includes(undefined) ? undefined : rule(numbers[0]!, numbers[1]!, numbers[2]!);
}

/** A float operation whose `rule` gives the true result or undefined, never an approximation. */
export function exact(rule: (a: number, b: number, c: number) => number | undefined): LaneEvaluator {
  return ({ from, to }, operands) => {
    const result = onNumbers(rule, from, operands);
    return result === undefined ? undefined : fromNumber(result, to);
  };
}

export function floatTest(test: (a: number, b: number) => boolean): LaneEvaluator {
  return ({ from }, operands) => {
    const result = onNumbers(test, from, operands);
    return result === undefined ? undefined : Number(result);
  };
}

/** Float to integer, toward zero. Undefined outside the result's range. */
export function truncation(isSigned: boolean): LaneEvaluator {
  return ({ from, to }, [bits]) => {
    const whole = Math.trunc(toOrdinary(bits, from) ?? NaN);
    const limit = 2 ** (isSigned ? to - 1 : to);
    return whole >= (isSigned ? -limit : 0) && whole < limit ? wrap(BigInt(whole), to) : undefined;
  };
}
