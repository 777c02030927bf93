import { splatBits } from "../../../ir/constants.js";
import { evaluate } from "../../../ir/evaluate.js";
import { Op } from "../../../ir/op.js";
import { Domain, operations } from "../../../ir/operations.js";
import type { Type } from "../../../ir/types.js";
import { NO_LITERALS, type Value } from "../../../ir/value.js";
import { ruleGroups } from "../../algebra/index.js";
import { Matcher } from "../../algebra/matcher.js";
import { RuleTable } from "../../algebra/table.js";
import type { Context } from "../../context.js";
import { emitSecondOutput, isWideMultiply, WORD } from "../two-outputs.js";

/** A number stands for a constant in every lane. */
export type Word = Value | number;

const FOLDING_GROUPS = ["identity", "known-comparison", "select"];

/** Compiled on first use. */
let foldingRules: RuleTable | undefined;

/** Builds arithmetic on 32-bit words. It folds as it goes, so a general formula is cheap on a word that is zero. */
export class Words {
  readonly type: Type;
  readonly truth: Type;
  private readonly matcher: Matcher;

  constructor(
    readonly context: Context,
    lanes: number,
  ) {
    const { types } = context.module;
    this.type = types.vector(types.int(WORD), lanes);
    this.truth = types.vector(types.bool, lanes);
    this.matcher = new Matcher(context);
  }

  value(word: Word): Value {
    return typeof word === "number" ? this.context.module.constants.splat(this.type, word) : word;
  }

  emit(op: Op, type: Type, ...operands: Word[]): Value {
    const { module, builder } = this.context;
    const args = operands.map((word) => this.value(word));
    // A type that may only be stored has no constants.
    const folds =
      args.every(({ isConstant }) => isConstant) && (type.bits === 0 || module.target.supports(Op.Const, type));
    const constant = folds ? evaluate(module, { op, type, literals: NO_LITERALS }, args) : null;
    if (constant !== null) return constant;

    const value = builder.emit(op, type, args);
    foldingRules ??= new RuleTable(ruleGroups.filter(({ name }) => FOLDING_GROUPS.includes(name)));
    for (const rule of foldingRules.candidates(value)) {
      const simpler = this.matcher.apply(rule, value);
      if (simpler === null) continue;
      value.erase();
      return simpler;
    }
    return value;
  }

  /** A comparison, or an operation whose result has the type of its first operand. */
  apply(op: Op, first: Word, ...rest: Word[]): Value {
    return this.emit(op, operations[op].gives === Domain.Bool ? this.truth : this.value(first).type, first, ...rest);
  }

  select(condition: Value, a: Word, b: Word): Value {
    return this.emit(Op.Select, this.value(a).type, condition, a, b);
  }

  /** All ones where the word is negative, and otherwise zero. */
  sign(word: Word): Value {
    return this.apply(Op.AShr, word, WORD - 1);
  }

  /** The carry, borrow or high word of a two-output operation. */
  secondOutput(op: Op, a: Value, b: Value): Value {
    const { target, builder } = this.context;
    if (splatBits(b) === 0 || (splatBits(a) === 0 && op !== Op.SubBorrow)) return this.value(0);
    if (isWideMultiply(op) || target.supports(op, this.type)) return emitSecondOutput(builder, op, a, b);
    const wrapped = op === Op.AddCarry ? this.apply(Op.ULt, this.apply(Op.Add, a, b), a) : this.apply(Op.ULt, a, b);
    return this.select(wrapped, 1, 0);
  }

  /** The position of the highest bit that is set, and -1 for zero. */
  topBit(word: Value): Value {
    if (word.isConstant || this.context.target.supports(Op.FindUMsb, this.type)) return this.apply(Op.FindUMsb, word);
    let position = this.value(0);
    for (let step = WORD / 2; step > 0; step /= 2) {
      const higher = this.apply(Op.Or, position, step);
      position = this.select(this.apply(Op.Ne, this.apply(Op.LShr, word, higher), 0), higher, position);
    }
    return this.select(this.apply(Op.Eq, word, 0), -1, position);
  }
}
