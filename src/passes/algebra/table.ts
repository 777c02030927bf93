import type { Bits } from "../../ir/bits.js";
import { splatBits } from "../../ir/constants.js";
import { Op, OP_COUNT } from "../../ir/op.js";
import type { Type } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import { literalBits, mirrorings, parseRule, Term, type Expression, type Rule, type RuleGroup } from "./rule.js";

/** An operand's shape is its operation, or one of these. */
const enum Shape {
  /** A constant that some pattern spells out, such as 0 or 1. */
  Literal = Op.Zero,
  OtherConstant = Op.Const,
  /** The same value as the operand before it. */
  Repeated = Op.Forward,
}

const NO_RULES: readonly Rule[] = [];

/** Rules indexed by an instruction's operation and the shapes of its first two operands, so that most find none. */
export class RuleTable {
  private readonly byOp: Rule[][] = Array.from({ length: OP_COUNT }, () => []);
  private readonly byShape = new Map<number, readonly Rule[]>();
  private readonly literals = new Set<number>();
  /** By kind and width of scalar. */
  private readonly literalsAsBits: (ReadonlySet<Bits | undefined> | undefined)[] = new Array<undefined>(256).fill(
    undefined,
  );

  constructor(groups: readonly RuleGroup[]) {
    for (const group of groups) {
      for (const text of group.rules) {
        const rule = parseRule(group, text);
        for (const { term, number } of rule.pattern.args) if (term === Term.Literal) this.literals.add(1 / number);
        for (const pattern of distinct(mirrorings(rule.pattern), rule))
          this.byOp[pattern.op].push({ ...rule, pattern });
      }
    }
  }

  candidates({ op, args }: Value): readonly Rule[] {
    if (this.byOp[op].length === 0) return NO_RULES;
    const first = this.shapeOf(args[0]);
    const second = args.length === 1 || args[0] === args[1] ? Shape.Repeated : this.shapeOf(args[1]);
    const key = (op << 16) | (first << 8) | second;
    let rules = this.byShape.get(key);
    if (rules === undefined) this.byShape.set(key, (rules = this.select(op, first, second)));
    return rules;
  }

  private select(op: Op, first: number, second: number): Rule[] {
    return this.byOp[op].filter(({ pattern }) => {
      const [a, b] = pattern.args;
      if (b === undefined || second === Shape.Repeated)
        return admits(a, first) && (b === undefined || admits(b, first));
      return a !== b && admits(a, first) && admits(b, second);
    });
  }

  private shapeOf(value: Value): number {
    if (!value.isConstant) return value.op;
    const bits = splatBits(value);
    return bits !== undefined && this.literalsOf(value.type).has(bits) ? Shape.Literal : Shape.OtherConstant;
  }

  private literalsOf(type: Type): ReadonlySet<Bits | undefined> {
    const key = type.bits * 2 + Number(type.isFloat);
    return (this.literalsAsBits[key] ??= new Set(
      [...this.literals].map((reciprocal) => literalBits(1 / reciprocal, type)),
    ));
  }
}

function admits({ term, op }: Expression, shape: number): boolean {
  if (term === Term.Variable) return true;
  if (term === Term.Operation) return shape === op;
  return shape === Shape.Literal || (shape === Shape.OtherConstant && term === Term.Constant);
}

/** Patterns that differ only in their names match the same instructions, unless a condition tells the names apart. */
function distinct(patterns: Expression[], { conditions }: Rule): Expression[] {
  if (conditions.length > 0) return patterns;
  const outline = (expression: Expression, names: Expression[]): string => {
    const { term, op, args, number } = expression;
    if (term === Term.Operation) return `${op}(${args.map((arg) => outline(arg, names)).join()})`;
    if (term !== Term.Literal && !names.includes(expression)) names.push(expression);
    return term === Term.Literal ? String(1 / number) : `${term}.${names.indexOf(expression)}`;
  };
  return [...new Map(patterns.toReversed().map((pattern) => [outline(pattern, []), pattern])).values()];
}
