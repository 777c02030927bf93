// The integer rules as SMT-LIB, over bit vectors. A boolean is a vector of one bit.
import { Op } from "../../src/ir/op.js";
import { Domain, operations } from "../../src/ir/operations.js";
import { Term, type Expression, type Rule } from "../../src/passes/algebra/rule.js";
import { times } from "../random/random.js";

/** A value, and when it is defined. */
export interface Formula {
  value: string;
  defined: string;
}

export const literal = (number: number | bigint, width: number) =>
  `(_ bv${BigInt.asUintN(width, BigInt(number))} ${width})`;
const bit = (a: string, i: number) => `((_ extract ${i} ${i}) ${a})`;
const pick = (test: string, a: string, b: string) => `(ite (${test} ${a} ${b}) ${a} ${b})`;

// prettier-ignore
const BUILT_IN: Record<string, string> = {
  add: "bvadd", sub: "bvsub", mul: "bvmul", udiv: "bvudiv", sdiv: "bvsdiv", urem: "bvurem", srem: "bvsrem", smod: "bvsmod",
  neg: "bvneg", not: "bvnot", and: "bvand", or: "bvor", xor: "bvxor", shl: "bvshl", lshr: "bvlshr", ashr: "bvashr",
  eq: "=", ne: "distinct", ult: "bvult", ule: "bvule", ugt: "bvugt", uge: "bvuge", slt: "bvslt", sle: "bvsle", sgt: "bvsgt", sge: "bvsge",
};

const SPELLED_OUT: Record<string, (args: string[], width: number) => string> = {
  select: ([test, a, b]) => `(ite (= ${test} #b1) ${a} ${b})`,
  abs: ([a], width) => `(ite (bvslt ${a} ${literal(0, width)}) (bvneg ${a}) ${a})`,
  sign: ([a], width) => pick("bvslt", pick("bvsgt", a, literal(-1, width)), literal(1, width)),
  umin: ([a, b]) => pick("bvult", a, b),
  umax: ([a, b]) => pick("bvugt", a, b),
  smin: ([a, b]) => pick("bvslt", a, b),
  smax: ([a, b]) => pick("bvsgt", a, b),
  uclamp: ([x, low, high]) => pick("bvult", pick("bvugt", x, low), high),
  sclamp: ([x, low, high]) => pick("bvslt", pick("bvsgt", x, low), high),
  bitreverse: ([a], width) => `(concat ${times(width, (i) => bit(a, i)).join(" ")})`,
  bitcount: ([a], width) => `(bvadd ${times(width, (i) => `((_ zero_extend ${width - 1}) ${bit(a, i)})`).join(" ")})`,
  findlsb: ([a], width) =>
    times(width, (i) => i).reduceRight(
      (rest, i) => `(ite (= ${bit(a, i)} #b1) ${literal(i, width)} ${rest})`,
      literal(-1, width),
    ),
};

export const knownOperations = [...Object.keys(BUILT_IN), ...Object.keys(SPELLED_OUT)];

function domainOf(name: string, [a, b, c]: string[], width: number) {
  if (/^u(div|rem)$/.test(name)) return `(distinct ${b} ${literal(0, width)})`;
  if (/^s(div|rem|mod)$/.test(name)) {
    const overflows = `(and (= ${a} ${literal(1n << BigInt(width - 1), width)}) (= ${b} ${literal(-1, width)}))`;
    return `(not (or (= ${b} ${literal(0, width)}) ${overflows}))`;
  }
  if (/^(shl|[la]shr)$/.test(name)) return `(bvult ${b} ${literal(width, width)})`;
  return name.endsWith("clamp") ? `(bv${name[0]}le ${b} ${c})` : "true";
}

/** `width` is that of the last operand. */
export function apply(op: Op, args: readonly Formula[], width: number): Formula {
  const { name, gives } = operations[op];
  if (!knownOperations.includes(name)) throw new Error(`${name} has no formula yet`);
  const values = args.map(({ value }) => value);
  const result = name in BUILT_IN ? `(${BUILT_IN[name]} ${values.join(" ")})` : SPELLED_OUT[name](values, width);
  const value = gives === Domain.Bool ? `(ite ${result} #b1 #b0)` : result;
  const [a, b, c] = args.map(({ defined }) => defined);
  // A choice does not depend on the arm that it leaves.
  if (op === Op.Select) return { value, defined: `(and ${a} (ite (= ${values[0]} #b1) ${b} ${c}))` };
  return { value, defined: `(and ${args.map(({ defined }) => defined).join(" ")} ${domainOf(name, values, width)})` };
}

/**
 * A script that is satisfiable just where the rule is wrong, for values of `width` bits and a result of `resultWidth`.
 * Undefined if the rule cannot be typed so.
 */
export function counterexampleTo({ pattern, replacement, conditions }: Rule, width: number, resultWidth: number) {
  const widths = new Map<number, number>();
  /** The matcher evaluates these, and gives up if one is undefined. */
  const evaluated: string[] = [];
  let isTyped = true;
  const translate = ({ term, op, args, number, isConstant }: Expression, bits: number): Formula => {
    if (term === Term.Literal || term === Term.Width)
      return { value: literal(term === Term.Width ? bits : number, bits), defined: "true" };
    if (term !== Term.Operation) {
      isTyped &&= (widths.get(number) ?? bits) === bits;
      widths.set(number, bits);
      return { value: `v${number}`, defined: "true" };
    }
    const { takes, gives } = operations[op];
    const from = gives === Domain.Bool ? width : bits;
    isTyped &&=
      op === Op.Select ||
      ((takes & (from === 1 ? Domain.Bool : Domain.Int)) !== 0 && (gives !== Domain.Bool || bits === 1));
    const operands = args.map((arg, i) => translate(arg, op === Op.Select && i === 0 ? 1 : from));
    if (!isTyped) return operands[0];
    const formula = apply(op, operands, from);
    if (isConstant) evaluated.push(formula.defined);
    return formula;
  };

  const [before, after] = [pattern, replacement].map((side) => translate(side, resultWidth));
  const assumptions = [
    before.defined,
    ...conditions.map((condition) => `(= ${translate(condition, 1).value} #b1)`),
    ...evaluated,
  ];
  if (!isTyped) return undefined;
  return [
    ...Array.from(widths, ([number, bits]) => `(declare-const v${number} (_ BitVec ${bits}))`),
    ...assumptions.map((assumption) => `(assert ${assumption})`),
    `(assert (not (and ${after.defined} (= ${before.value} ${after.value}))))`,
  ].join("\n");
}
