// Every rule of the table, at every type that it fits, against the evaluator. A new rule needs no change here.
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { laneBits } from "../../src/ir/constants.js";
import { evaluate } from "../../src/ir/evaluate.js";
import { fromNumber, toNumber } from "../../src/ir/float.js";
import type { Module } from "../../src/ir/module.js";
import { Op } from "../../src/ir/op.js";
import { Domain, operations } from "../../src/ir/operations.js";
import type { Value } from "../../src/ir/value.js";
import { InvalidIr } from "../../src/ir/verify.js";
import { approximate } from "../../src/passes/algebra/approximate.js";
import { ruleGroups } from "../../src/passes/algebra/index.js";
import { Matcher } from "../../src/passes/algebra/matcher.js";
import { mirrorings, parseRule, Term, type Expression, type Rule } from "../../src/passes/algebra/rule.js";
import { anyBits, integerEdges, sample } from "../ir/samples.js";
import { parse, run } from "./harness.js";

const FLOATS = ["f16", "f32", "f64"];
const SCALARS = ["bool", "i8", "i16", "i32", "i64", ...FLOATS];
const TAME_FLOATS = [0, -0, 1, -1, 2, 0.5, -0.25, 3, 1.5, -2.5, 4, 0.75];

const widthOf = (scalar: string) => Number(scalar.slice(1)) || 1;
const scalarOf = ({ type }: Value) => (type.isBool ? "bool" : `${type.isFloat ? "f" : "i"}${type.bits}`);

function edgesOf(scalar: string) {
  if (!FLOATS.includes(scalar)) return integerEdges(widthOf(scalar));
  return TAME_FLOATS.map((number) => BigInt(fromNumber(number, widthOf(scalar))!));
}

const pools = new Map(
  SCALARS.map((scalar) => {
    const edge = fc.constantFrom(...edgesOf(scalar));
    return [scalar, { tame: sample(edge, 1009), any: sample(fc.oneof(edge, anyBits(widthOf(scalar))), 1009) }];
  }),
);

/** Relaxed rules are only close, and only on values of like size. */
function drawer({ group }: Rule) {
  let drawn = 0;
  return (scalar: string) => pools.get(scalar)![group.floats === "relaxed" ? "tame" : "any"][drawn++ % 1009];
}

/** Values for the rule's constants. The narrowest types get every pair of edges, which meets conditions at their limits. */
function constantChoices(rule: Rule, type: string, scalar: string) {
  const count = new Set(rule.text.match(/#\w+/g)).size;
  const draw = drawer(rule);
  const random = Array.from({ length: count ? 16 : 4 }, () => Array.from({ length: count }, () => draw(scalar)));
  if (count === 0 || (type !== "i8" && type !== "f16")) return random;
  const edges = edgesOf(scalar);
  const pairs = edges.flatMap((a) => (count === 1 ? [[a]] : edges.map((b) => [a, b])));
  return [...pairs.map((pair) => [...pair, ...random[0].slice(2)]), ...random];
}

/** A function that computes the pattern once for each choice of constants, and uses each result. */
function instantiate(rule: Rule, scalar: string, lanes: string, result: string) {
  const parameters = new Map<number, string>();
  const lines: string[] = [];
  const patterns = mirrorings(rule.pattern);
  constantChoices(rule, scalar + lanes, scalar).forEach((choices, i) => {
    const constants = new Map<number, bigint>();
    const spell = ({ term, op, args, number }: Expression, type: string): string => {
      if (term === Term.Width) return `${type} ${widthOf(scalar)}`;
      if (term === Term.Literal) return `${type} ${Object.is(number, -0) ? "-0" : number}`;
      if (term === Term.Constant) {
        if (!constants.has(number)) constants.set(number, choices[constants.size]);
        return `${type} 0x${constants.get(number)!.toString(16)}`;
      }
      if (term === Term.Variable) {
        parameters.set(number, `%p${number}: ${type}`);
        return `%p${number}`;
      }
      const operands = args.map((arg, at) => {
        if (op === Op.Select && at === 0) return spell(arg, `bool${lanes}`);
        if (op === Op.Scale && at === 1) return spell(arg, scalar);
        return spell(arg, operations[op].gives === Domain.None ? type : scalar + lanes);
      });
      lines.push(`%${lines.length} = ${operations[op].name} ${type} ${operands.join(", ")}`);
      return `%${lines.length - 1}`;
    };
    lines.push(`opaque void ${spell(patterns[i % patterns.length], result + lanes)} !effect`);
  });
  return `func @f(${[...parameters.values()].join(", ")}) {\n${lines.join("\n")}\nreturn\n}`;
}

function parseIfTyped(text: string) {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof InvalidIr) return null;
    throw error;
  }
}

function resultsOf({ functions }: Module) {
  const results = [];
  for (let value = functions[0].entry.first; value; value = value.next) if (value.op === Op.Opaque) results.push(value);
  return results.map(({ args }) => args[0]);
}

/** The lanes of `root`, given those of each parameter. Undefined where the evaluator has no answer. */
function compute(module: Module, root: Value, inputs: bigint[][], isRelaxed: boolean) {
  const lanesOf = ({ type }: Value) => [...Array(type.lanes).keys()];
  const constantOf = (value: Value): Value | null => {
    const { op, type } = value;
    if (value.isConstant) return value;
    if (op === Op.Parameter)
      return module.constants.fromLanes(type, inputs[module.functions[0].parameters.indexOf(value)]);
    const args = value.args.map(constantOf);
    if (!args.every((arg) => arg !== null)) return null;
    const exact = evaluate(module, value, args);
    if (exact !== null || !isRelaxed) return exact;
    const close = lanesOf(value).map((lane) =>
      approximate(
        op,
        type.bits,
        args.map((arg) => laneBits(arg, lane)!),
      ),
    );
    return close.every((bits) => bits !== undefined) ? module.constants.fromLanes(type, close) : null;
  };
  const constant = constantOf(root);
  return constant ? lanesOf(root).map((lane) => laneBits(constant, lane)!) : undefined;
}

/** Fails unless `after` gives what `before` does wherever that is defined. Returns how often it was. */
function compare(rule: Rule, before: Module, after: Module) {
  const isRelaxed = rule.group.floats === "relaxed";
  const draw = drawer(rule);
  const rewritten = resultsOf(after);
  let compared = 0;
  resultsOf(before).forEach((result, i) => {
    for (let trial = 0; trial < (rewritten.length > 4 ? 6 : 16); trial++) {
      const inputs = before.functions[0].parameters.map((parameter) =>
        Array.from({ length: parameter.type.lanes }, () => draw(scalarOf(parameter))),
      );
      const expected = compute(before, result, inputs, isRelaxed);
      if (expected === undefined) continue;
      const actual = compute(after, rewritten[i], inputs, isRelaxed);
      const agrees = expected.every((bits, lane) => {
        if (actual === undefined || !isRelaxed) return actual?.[lane] === bits;
        const [a, b] = [bits, actual[lane]].map((each) => toNumber(each, result.type.bits));
        return Math.abs(a - b) <= Math.abs(a) / 256;
      });
      if (!agrees)
        expect.fail(`Instance ${i} at ${scalarOf(result)} of (${inputs.join("; ")}): ${actual}, not ${expected}`);
      compared++;
    }
  });
  return compared;
}

const rules = ruleGroups.flatMap((group) => group.rules.map((text) => parseRule(group, text)));
const attempts = vi.spyOn(Matcher.prototype, "apply");

it.each(rules.map((rule) => [rule.group.name, rule.text, rule] as const))("%s: %s", (_name, _text, rule) => {
  const { floats } = rule.group;
  let comparedAfterFiring = 0;
  for (const scalar of floats ? FLOATS : SCALARS) {
    for (const [lanes, result] of ["", "x2"].flatMap((each) => [...new Set([scalar, "bool"])].map((r) => [each, r]))) {
      if (floats && result !== scalar && operations[rule.pattern.op].gives !== Domain.Bool) continue;
      const text = instantiate(rule, scalar, lanes, result);
      const before = parseIfTyped(text);
      if (before === null) continue;
      attempts.mockClear();
      const { module } = run("simplify-algebra", text, { math: floats });
      const { calls, results } = attempts.mock;
      const fired = calls.some(
        ([tried], i) => tried.text === rule.text && tried.group === rule.group && results[i].value,
      );
      const compared = compare(rule, before, module);
      if (fired) comparedAfterFiring += compared;
    }
  }
  expect(comparedAfterFiring, "the rule never fired, or never on defined values").toBeGreaterThan(0);
});
