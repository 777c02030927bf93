import { wrap, type Bits } from "../../ir/bits.js";
import { splatBits } from "../../ir/constants.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { Domain, operations } from "../../ir/operations.js";
import { sameType, type Type } from "../../ir/types.js";
import { domainOf } from "../../ir/typing.js";
import { sameValue, type Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { approximate } from "./approximate.js";
import { literalBits, Term, type Expression, type Rule } from "./rule.js";

/** Tries rules on instructions. The fields describe the attempt in progress. */
export class Matcher {
  private rule!: Rule;
  private readonly captures: (Value | null)[] = [];
  /** How many instructions would go with the matched one. */
  private freed = 0;
  /** The type at which constants are evaluated. */
  private type!: Type;

  constructor(private readonly context: Context) {}

  /** Builds and returns the replacement, if the rule applies. */
  apply(rule: Rule, value: Value): Value | null {
    this.rule = rule;
    this.freed = 0;
    for (let i = 0; i < rule.captures; i++) this.captures[i] = null;
    return this.matches(rule.pattern, value, true) && rule.cost <= this.freed ? this.rewrite(rule, value) : null;
  }

  private rewrite(rule: Rule, value: Value): Value | null {
    this.type = this.captures.find((capture, i) => i < rule.captures && !capture!.type.isBool)?.type ?? value.type;
    const { floats } = rule.group;
    if (floats === "relaxed" && !this.context.mayRelaxMath) return null;
    if (floats !== undefined && this.context.target.flushesDenormals(this.type.bits)) return null;
    if (!rule.conditions.every((condition) => this.evaluate(condition, this.type) === 1)) return null;
    return this.canBuild(rule.replacement, value.type) ? this.build(rule.replacement, value.type) : null;
  }

  private matches(pattern: Expression, value: Value, dies: boolean): boolean {
    const { term, args, number } = pattern;
    if (term === Term.Operation) {
      if (value.op !== pattern.op || value.has(Flag.Precise)) return false;
      if (dies) this.freed++;
      for (let i = 0; i < args.length; i++)
        if (!this.matches(args[i], value.args[i], dies && value.args[i].uses === 1)) return false;
      return true;
    }
    if (term !== Term.Variable) {
      const bits = splatBits(value);
      if (bits === undefined) return false;
      if (term === Term.Literal) return bits === literalBits(number, value.type);
    }
    return sameValue((this.captures[number] ??= value), value);
  }

  private evaluate({ term, op, args, number }: Expression, type: Type): Bits | undefined {
    if (term === Term.Literal) return literalBits(number, type);
    if (term === Term.Width) return wrap(type.bits, type.bits);
    // A shift count need not be as wide as what it shifts.
    if (term === Term.Constant) return wrap(splatBits(this.captures[number]!)!, type.bits);

    const { evaluate, gives } = operations[op];
    const from = gives === Domain.Bool ? this.type : type;
    const operands = args.map((arg) => this.evaluate(arg, from));
    if (!operands.every((bits) => bits !== undefined)) return undefined;
    const format = {
      from: from.bits,
      to: gives === Domain.Bool ? 1 : type.bits,
      rounding: this.context.target.rounding(type.bits),
    };
    return (
      evaluate!(format, operands) ??
      (this.rule.group.floats === "relaxed" ? approximate(op, type.bits, operands) : undefined)
    );
  }

  /** The type of operand `index` of an operation that gives `result`. */
  private operandType({ op, args }: Expression, index: number, result: Type): Type {
    const { gives, uniform } = operations[op];
    const isOwn = (op === Op.Select && index === 0) || (index >= uniform && op !== Op.Select);
    if (isOwn && args[index].term === Term.Variable) return this.captures[args[index].number]!.type;
    if (isOwn && op === Op.Select)
      return this.context.module.types.vector(this.context.module.types.bool, this.type.lanes);
    return gives === Domain.Bool ? this.type : op === Op.Scale && index === 1 ? result.scalar : result;
  }

  private canBuild(expression: Expression, type: Type): boolean {
    const { term, op, args, number, isConstant } = expression;
    if (isConstant) return type.bits > 0 && this.evaluate(expression, type) !== undefined;
    if (term === Term.Variable) return sameType(this.captures[number]!.type, type);
    const operandType = this.operandType(expression, Number(op === Op.Select), type);
    const { takes } = operations[op];
    if (op !== Op.Select && ((takes & domainOf(operandType)) === 0 || operandType.lanes !== type.lanes)) return false;
    return (
      this.context.target.supports(op, operandType) &&
      args.every((arg, i) => this.canBuild(arg, this.operandType(expression, i, type)))
    );
  }

  private build(expression: Expression, type: Type): Value {
    const { term, op, args, number, isConstant } = expression;
    const { builder } = this.context;
    if (isConstant) return builder.constants.splat(type, this.evaluate(expression, type)!);
    if (term === Term.Variable) return this.captures[number]!;
    const operands = args.map((arg, i) => this.build(arg, this.operandType(expression, i, type)));
    return builder.emit(op, type, operands);
  }
}
