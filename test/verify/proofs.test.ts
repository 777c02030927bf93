// Proves each integer rule of the table with Z3. A new rule needs no change here.
import { afterAll, expect, it } from "vitest";
import { init, killThreads } from "z3-solver";
import { wrap } from "../../src/ir/bits.js";
import { Rounding } from "../../src/ir/float.js";
import { Domain, operations, opsByName } from "../../src/ir/operations.js";
import { ruleGroups } from "../../src/passes/algebra/index.js";
import { parseRule, type Expression, type Rule } from "../../src/passes/algebra/rule.js";
import { integerEdges } from "../ir/samples.js";
import { apply, counterexampleTo, knownOperations, literal } from "./smt.js";

const { Z3, em } = await init();
const context = Z3.mk_context(Z3.mk_config());
afterAll(() => killThreads(em));

/** Solvers need very long for wide products and quotients. `PROVE=all` adds 16 bits for them. */
const NONLINEAR_WIDTHS = process.env.PROVE === "all" ? [8, 16] : [8];
const TOO_HARD_AT_16_BITS = "urem(urem(x, #a), #b) => urem(x, b) if eq(urem(a, b), 0)";

const symbol = (name: string) => Z3.mk_string_symbol(context, name);

/** The solver works on bits, or else translates to integers, where the identities of division are short. */
async function solve(script: string, onIntegers = false) {
  const solver = onIntegers ? Z3.mk_simple_solver(context) : Z3.mk_solver_for_logic(context, symbol("QF_BV"));
  Z3.solver_inc_ref(context, solver);
  if (onIntegers) {
    const parameters = Z3.mk_params(context);
    Z3.params_inc_ref(context, parameters);
    Z3.params_set_uint(context, parameters, symbol("bv.solver"), 2);
    Z3.solver_set_params(context, solver, parameters);
  }
  Z3.solver_from_string(context, solver, script);
  expect(Z3.get_error_code(context)).toBe(0);
  const answer = ["unsat", "unknown", "sat"][(await Z3.solver_check(context, solver)) + 1];
  Z3.solver_dec_ref(context, solver);
  return answer;
}

const usesFloats = ({ op, args }: Expression): boolean =>
  operations[op].takes === Domain.Float || args.some(usesFloats);
const rules = ruleGroups
  .flatMap((group) => group.rules.map((text) => parseRule(group, text)))
  .filter(({ group, pattern }) => group.floats === undefined && !usesFloats(pattern));

/** The solver's answer for each typing of the rule. "unsat" is a proof. */
async function answersFor(rule: Rule) {
  const answers: Record<string, string> = {};
  const widths = /mul|div|rem|mod/.test(rule.text) ? NONLINEAR_WIDTHS : [1, 8, 16, 32, 64];
  for (const width of rule.text === TOO_HARD_AT_16_BITS ? [8] : widths) {
    for (const result of new Set([width, 1])) {
      const script = counterexampleTo(rule, width, result);
      if (script !== undefined)
        answers[`${width} to ${result}`] = await solve(script, width === 16 && /udiv.*mul|mul.*udiv/.test(rule.text));
    }
  }
  return answers;
}

it.each(rules.map((rule) => [rule.text, rule] as const))("proves %s", { timeout: 1_200_000 }, async (_, rule) => {
  const answers = await answersFor(rule);
  expect(new Set(Object.values(answers)), JSON.stringify(answers)).toEqual(new Set(["unsat"]));
});

it.each([
  "sdiv(x, 2) => ashr(x, 1)",
  "shl(shl(x, #m), #n) => shl(x, add(m, n))",
  "ult(add(x, #a), #b) => ult(x, sub(b, a))",
  "select(eq(y, 0), 0, udiv(0, y)) => udiv(0, y)",
  "udiv(udiv(x, #a), #b) => udiv(x, mul(a, b))",
])("refutes %s", async (text) => {
  expect(Object.values(await answersFor(parseRule({ name: "wrong", rules: [] }, text)))).toContain("sat");
});

it.each(knownOperations.filter((name) => name !== "select"))("states %s as the operation table does", async (name) => {
  const op = opsByName.get(name)!;
  const { arity, gives, evaluate } = operations[op];
  const format = { from: 8, to: gives === Domain.Bool ? 1 : 8, rounding: Rounding.NearestEven };
  const edges = integerEdges(8);
  const claims = edges.flatMap((a, i) =>
    (arity === 1 ? [a] : edges).map((b, j) => {
      const operands = [a, b, edges[(i + 3 * j) % edges.length]].slice(0, arity);
      const { value, defined } = apply(
        op,
        operands.map((bits) => ({ value: literal(bits, 8), defined: "true" })),
        8,
      );
      const expected = evaluate!(
        format,
        operands.map((bits) => wrap(bits, 8)),
      );
      return expected === undefined
        ? `(not ${defined})`
        : `(and ${defined} (= ${value} ${literal(expected, format.to)}))`;
    }),
  );
  expect(await solve(`(assert (not (and ${claims.join(" ")})))`)).toBe("unsat");
});
