// The interpreter's floats and the operation table's are computed apart, and must agree wherever the table answers.
import fc from "fast-check";
import { expect, it } from "vitest";
import { decodeFloat, encodeFloat, FLOAT_RULES } from "../../src/interpreter/floats.js";
import { wrap } from "../../src/ir/bits.js";
import { Rounding, toNumber } from "../../src/ir/float.js";
import { Op } from "../../src/ir/op.js";
import { Domain, operations } from "../../src/ir/operations.js";
import { anyBits, sample } from "../ir/samples.js";
import { times } from "../random/random.js";

const TAME = [0, -0, 1, -1, 2, 0.5, -0.25, 3, 1.5, -2.5, 4, 16, Infinity];

it("decodes and encodes every half", () => {
  const wrong = times(65536, (bits) => bits).filter((bits) => {
    const number = decodeFloat(bits, 16);
    return !Object.is(number, toNumber(bits, 16)) || (!Number.isNaN(number) && encodeFloat(number, 16) !== bits);
  });
  expect(wrong).toEqual([]);
  expect([65519.9, 65520, 2 ** -25, 3 * 2 ** -25].map((number) => encodeFloat(number, 16))).toEqual([
    0x7bff, 0x7c00, 0, 2,
  ]);
});

const pools = [16, 32, 64].map((width) => {
  const tame = fc.constantFrom(...TAME.map((number) => encodeFloat(number, width)));
  return { width, pool: sample(fc.oneof(tame, anyBits(width)), 3000).map((bits) => wrap(bits, width)) };
});

const floatOps = operations.flatMap(({ name, takes, gives }, op: Op) =>
  takes === Domain.Float && gives !== Domain.Int ? [[name, op] as const] : [],
);

it.each(floatOps)("computes %s as the table does", (_, op) => {
  const { arity, gives, evaluate } = operations[op];
  for (const { width, pool } of pools) {
    const to = gives === Domain.Bool ? 1 : op === Op.FConvert ? (width === 16 ? 32 : 16) : width;
    const answers = times(1000, (i) => pool.slice(3 * i, 3 * i + arity)).flatMap((operands) => {
      const expected = evaluate!({ from: width, to, rounding: Rounding.NearestEven }, operands);
      const [a, b, c] = operands.map((bits) => decodeFloat(bits, width));
      const result = FLOAT_RULES[op]!(a, b, c, width);
      const actual = typeof result === "boolean" ? Number(result) : encodeFloat(result, to);
      return expected === undefined ? [] : { operands, expected, actual };
    });
    expect(answers).not.toEqual([]);
    expect(answers.filter(({ expected, actual }) => expected !== actual)).toEqual([]);
  }
});
