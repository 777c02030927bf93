// Compares what a function in the IR's text form computes before and after passes.
import fc from "fast-check";
import { expect } from "vitest";
import { laneBits } from "../../src/ir/constants.js";
import { evaluate } from "../../src/ir/evaluate.js";
import type { Module } from "../../src/ir/module.js";
import { Op } from "../../src/ir/op.js";
import type { Type } from "../../src/ir/types.js";
import type { Value } from "../../src/ir/value.js";
import { integerEdges } from "../ir/samples.js";
import { expand } from "../passes/cases.js";
import { parse, run, type Setup } from "../passes/harness.js";

/** What DXIL refuses. */
export const scalarTarget: Setup["target"] = {
  supports: (op, { lanes }) => lanes <= 1 && op !== Op.AddCarry && op !== Op.SubBorrow && op !== Op.FindUMsb,
};

/** The lanes that the first function hands to its opaque instructions. Null if any step is undefined. */
function interpret(module: Module, inputs: readonly bigint[][]) {
  const [func] = module.functions;
  const known = new Map(func.parameters.map((each, i) => [each, module.constants.fromLanes(each.type, inputs[i])]));
  const read = (value: Value) => known.get(value) ?? value;
  const seen = [];
  for (let block = func.entry; ;) {
    for (let value = block.body; !value.isTerminator; value = value.next!) {
      const args = value.args.map(read);
      const result = value.op === Op.Opaque ? value : evaluate(module, value, args);
      if (result === null) return null;
      if (result !== value) known.set(value, result);
      else seen.push(...args.flatMap((arg) => Array.from({ length: arg.type.lanes }, (_, i) => laneBits(arg, i))));
    }
    const { op, args } = block.terminator;
    if (op === Op.Return) return seen;
    const choice = op === Op.Jump ? 1 : read(args[0]).bits;
    const next = block.successors[op === Op.Switch ? block.cases.indexOf(choice) + 1 : 1 - Number(choice)];
    const incoming = next.phis.map((phi) => [phi, read(phi.args[next.predecessors.indexOf(block)])]);
    for (const [phi, value] of incoming) known.set(phi, value);
    block = next;
  }
}

/** Carries go wrong where limbs are nearly full or empty, and division where the operands differ in length. */
function lane({ bits, isFloat }: Type) {
  const any = fc.bigInt(0n, (1n << BigInt(bits)) - 1n);
  if (isFloat || bits < 32) return any;
  const limb = fc.oneof(fc.constantFrom(0n, 1n, 0x7fffn, 0x8000n, 0xfffen, 0xffffn), fc.bigInt(0n, 0xffffn));
  return fc.oneof(
    any,
    fc.constantFrom(...integerEdges(bits)),
    fc.tuple(any, fc.nat(bits - 1)).map(([number, shift]) => number >> BigInt(shift)),
    fc.array(limb, { minLength: bits / 16, maxLength: bits / 16 }).map((all) => all.reduce((a, b) => (a << 16n) | b)),
  );
}

/** Runs the passes on a function with these parameters and this body, and returns the result with its report. */
export function expectSameValues(passes: string, parameters: string, body: string, setup: Setup = {}, numRuns = 40) {
  const text = expand(`func @f(${parameters}) {\n${body}\nreturn\n}`);
  const [before, after] = [parse(text), run(passes, text, setup)];
  const inputs = before.functions[0].parameters.map(({ type }) =>
    fc.array(lane(type), { minLength: type.lanes, maxLength: type.lanes }),
  );
  let compared = 0;
  for (const input of fc.sample(fc.tuple(...inputs), { seed: 1, numRuns, unbiased: true })) {
    const expected = interpret(before, input);
    if (expected === null) continue;
    const actual = interpret(after.module, input);
    if (String(actual) !== String(expected)) expect(actual, `${text}\n${after.text}\non ${input}`).toEqual(expected);
    compared++;
  }
  expect(compared, text).toBeGreaterThan(0);
  return after;
}

/** Collects a function's body, one named instruction at a time. */
export class Listing {
  readonly lines: string[] = [];

  emit(op: string, type: string, ...operands: (string | number | bigint)[]) {
    const name = `%t${this.lines.length}`;
    this.lines.push(`${name} = ${op} ${type} ${operands.join(", ")}`);
    return name;
  }

  using(...results: string[]) {
    return [...this.lines, `use ${results.join(", ")}`].join("\n");
  }
}

/** Seeded choices. */
export class Dice {
  private readonly rolls: number[];

  constructor(seed: number) {
    this.rolls = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 1000 });
  }

  below(limit: number) {
    return this.rolls.pop()! % limit;
  }

  pick<T>(...options: T[]) {
    return options[this.below(options.length)];
  }

  shuffle<T>(items: readonly T[]) {
    const left = [...items];
    return items.map(() => left.splice(this.below(left.length), 1)[0]);
  }
}

export const seeds = (count: number) => Array.from({ length: count }, (_, i) => i + 1);
