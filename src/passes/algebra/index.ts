import { Op } from "../../ir/op.js";
import { sameType } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { opRange, type Peephole, type Visitor } from "../pass.js";
import { Matcher } from "./matcher.js";
import type { RuleGroup } from "./rule.js";
import { bitwiseRules } from "./rules/bitwise.js";
import { choiceRules } from "./rules/choice.js";
import { floatRules } from "./rules/float.js";
import { integerRules } from "./rules/integer.js";
import { RuleTable } from "./table.js";

export const ruleGroups: readonly RuleGroup[] = [...integerRules, ...bitwiseRules, ...choiceRules, ...floatRules];

/** Compiled on first use. */
let table: RuleTable | undefined;

export const simplifyAlgebra: Peephole = {
  name: "simplify-algebra",
  summary: "Applies the table of integer, boolean, comparison, select and float identities",
  scope: "instruction",
  ops: [...opRange(Op.Add, Op.FUGe), Op.Bitcast, Op.Select],
  start: (_, context) => new Algebra((table ??= new RuleTable(ruleGroups)), context),
};

class Algebra implements Visitor {
  private readonly matcher: Matcher;

  constructor(
    private readonly table: RuleTable,
    private readonly context: Context,
  ) {
    this.matcher = new Matcher(context);
  }

  visit(value: Value): void {
    const { context } = this;
    const { op, type, args } = value;
    // The writer casts again where its format insists.
    if (op === Op.Bitcast && sameType(type, args[0].type)) return context.replace("signedness", value, args[0]);
    for (const rule of this.table.candidates(value)) {
      const replacement = this.matcher.apply(rule, value);
      if (replacement !== null) return context.replace(rule.group.name, value, replacement);
    }
  }
}
