// The language of rules: `pattern => replacement`, then perhaps `if condition && condition`.
//
//   x, y      any value; the same value wherever the name recurs
//   #c        a constant that is alike in every lane. Outside the pattern it is plain `c`
//   0, -1.5   that constant, at whatever type; `true` and `false` too; `width` is the width of the rule's values
//   op(a, b)  an operation of the table in ir/operations.ts. On constants alone, it is evaluated
//
// A pattern also matches with any commutative operation or comparison in it mirrored. A rule applies only if it builds
// no more instructions than it frees, and only if the target supports them.
import { wrap, type Bits } from "../../ir/bits.js";
import { fromNumber } from "../../ir/float.js";
import { Op } from "../../ir/op.js";
import { operations, opsByName } from "../../ir/operations.js";
import type { Type } from "../../ir/types.js";

export interface RuleGroup {
  /** The rule's name in reports. */
  readonly name: string;
  /** `exact` rules are right for floats unless denormals must be flushed; `relaxed` ones need `math=relaxed`. */
  readonly floats?: "exact" | "relaxed";
  readonly rules: readonly string[];
}

export const enum Term {
  Variable,
  Constant,
  Literal,
  Width,
  Operation,
}

export interface Expression {
  readonly term: Term;
  readonly op: Op;
  readonly args: readonly Expression[];
  /** The position of a variable or constant among the captures, or a literal's value. */
  readonly number: number;
  /** It can be evaluated once the pattern has matched. */
  readonly isConstant: boolean;
}

export interface Rule {
  readonly group: RuleGroup;
  readonly text: string;
  readonly pattern: Expression;
  readonly replacement: Expression;
  readonly conditions: readonly Expression[];
  readonly captures: number;
  /** How many instructions the replacement builds. */
  readonly cost: number;
}

function leaf(term: Term, number: number): Expression {
  return { term, op: Op.Forward, args: [], number, isConstant: term !== Term.Variable };
}

function operation(op: Op, args: readonly Expression[]): Expression {
  return { term: Term.Operation, op, args, number: 0, isConstant: args.every(({ isConstant }) => isConstant) };
}

const WORDS: Record<string, Expression | undefined> = {
  true: leaf(Term.Literal, -1),
  false: leaf(Term.Literal, 0),
  width: leaf(Term.Width, 0),
};

export function parseRule(group: RuleGroup, text: string): Rule {
  const tokens = text.match(/-?[\d.]+|#?\w+|=>|&&|\S/g)!.reverse();
  const captures = new Map<string, Expression>();
  const accept = (token: string): boolean => tokens.at(-1) === token && tokens.pop() !== undefined;
  const fail = (): never => {
    throw new Error(`Cannot parse the rule "${text}"`);
  };

  const parse = (inPattern: boolean): Expression => {
    const token = tokens.pop() ?? fail();
    if (!Number.isNaN(Number(token))) return leaf(Term.Literal, Number(token));
    if (accept("(")) {
      const args = [parse(inPattern)];
      while (accept(",")) args.push(parse(inPattern));
      const op = opsByName.get(token) ?? fail();
      return accept(")") && operations[op].arity === args.length ? operation(op, args) : fail();
    }
    const name = token.replace("#", "");
    if (inPattern && !WORDS[name] && !captures.has(name))
      captures.set(name, leaf(name === token ? Term.Variable : Term.Constant, captures.size));
    return WORDS[name] ?? captures.get(name) ?? fail();
  };

  const pattern = parse(true);
  const replacement = accept("=>") ? parse(false) : fail();
  const conditions: Expression[] = [];
  while (accept(conditions.length === 0 ? "if" : "&&")) conditions.push(parse(false));
  if (tokens.length > 0 || !conditions.every(({ isConstant }) => isConstant)) fail();
  return { group, text, pattern, replacement, conditions, captures: captures.size, cost: costOf(replacement) };
}

/** By width, then by the reciprocal of the number, which tells the two zeros apart. */
const floatLiterals = new Map([16, 32, 64].map((bits) => [bits, new Map<number, Bits | undefined>()]));

export function literalBits(number: number, type: Type): Bits | undefined {
  if (!type.isFloat) return wrap(Math.trunc(number), type.bits);
  const known = floatLiterals.get(type.bits)!;
  if (!known.has(1 / number)) known.set(1 / number, fromNumber(number, type.bits));
  return known.get(1 / number);
}

function costOf({ term, args, isConstant }: Expression): number {
  return term !== Term.Operation || isConstant ? 0 : args.reduce((cost, arg) => cost + costOf(arg), 1);
}

/** The pattern with each of its operations mirrored or not. */
export function mirrorings(pattern: Expression): Expression[] {
  if (pattern.term !== Term.Operation) return [pattern];
  const { mirror } = operations[pattern.op];
  const choices = pattern.args.reduce<Expression[][]>(
    (lists, arg) => lists.flatMap((list) => mirrorings(arg).map((each) => [...list, each])),
    [[]],
  );
  return choices.flatMap((args) => [
    operation(pattern.op, args),
    ...(mirror === null ? [] : [operation(mirror, args.toReversed())]),
  ]);
}
