import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Rounding } from "../../src/ir/float.js";
import { operations, opsByName } from "../../src/ir/operations.js";
import { anyBits, floatBits, integerEdges, sample } from "./samples.js";

/** One lane of the operation, on and to bigints. A name that ends in ".1" asks for the second result. */
function lane(name: string, from: number, to: number, operands: bigint[], rounding = Rounding.NearestEven) {
  const { evaluate, evaluateSecond } = operations[opsByName.get(name.replace(".1", ""))!];
  const held = operands.map((bits) => (from > 32 ? bits : Number(bits)));
  const result = (name.endsWith(".1") ? evaluateSecond : evaluate)!({ from, to, rounding }, held);
  if (result === undefined) return undefined;
  if (typeof result !== (to > 32 ? "bigint" : "number")) throw new Error(`${name} gave a ${typeof result}`);
  return BigInt(result);
}

// Up to 32 bits these also hold the evaluator's paths without bigints to the same arithmetic.
describe.each([8, 16, 32, 64])("integers of %i bits", (width) => {
  const w = BigInt(width);
  const s = (a: bigint) => BigInt.asIntN(width, a);
  const digits = (a: bigint) => [...a.toString(2).padStart(width, "0")].reverse();
  const divides = (a: bigint, b: bigint) => b !== 0n && s(a) / s(b) === s(s(a) / s(b));
  const edges = integerEdges(width);
  const pairs = [
    ...edges.flatMap((a) => edges.map((b) => [a, b])),
    ...sample(fc.tuple(anyBits(width), anyBits(width)), 200),
  ];

  const oracles: Record<string, (a: bigint, b: bigint) => bigint | boolean | undefined> = {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
    udiv: (a, b) => (b ? a / b : undefined),
    urem: (a, b) => (b ? a % b : undefined),
    sdiv: (a, b) => (divides(a, b) ? s(a) / s(b) : undefined),
    srem: (a, b) => (divides(a, b) ? s(a) % s(b) : undefined),
    smod: (a, b) => (divides(a, b) ? (s(a) % s(b)) + ((s(a) % s(b)) * s(b) < 0n ? b : 0n) : undefined),
    neg: (a) => -a,
    abs: (a) => (s(a) < 0n ? -a : a),
    umin: (a, b) => (a < b ? a : b),
    umax: (a, b) => (a < b ? b : a),
    smin: (a, b) => (s(a) < s(b) ? a : b),
    smax: (a, b) => (s(a) < s(b) ? b : a),
    not: (a) => -1n - a,
    and: (a, b) => a & b,
    or: (a, b) => a | b,
    xor: (a, b) => a ^ b,
    shl: (a, n) => (n < w ? a * 2n ** n : undefined),
    lshr: (a, n) => (n < w ? a / 2n ** n : undefined),
    ashr: (a, n) => (n < w ? s(a) >> n : undefined),
    bitcount: (a) => BigInt(digits(a).filter((digit) => digit === "1").length),
    bitreverse: (a) => BigInt(`0b${digits(a).join("")}`),
    findlsb: (a) => BigInt(digits(a).indexOf("1")),
    findumsb: (a) => BigInt(digits(a).lastIndexOf("1")),
    findsmsb: (a) => BigInt(digits(a).lastIndexOf(s(a) < 0n ? "0" : "1")),
    "addcarry.1": (a, b) => BigInt(a + b >= 2n ** w),
    "subborrow.1": (a, b) => BigInt(a - b < 0n),
    "umulwide.1": (a, b) => (a * b) / 2n ** w,
    "smulwide.1": (a, b) => (s(a) * s(b)) >> w,
    eq: (a, b) => a === b,
    ne: (a, b) => a !== b,
    ult: (a, b) => a < b,
    ule: (a, b) => a <= b,
    ugt: (a, b) => a > b,
    uge: (a, b) => a >= b,
    slt: (a, b) => s(a) < s(b),
    sle: (a, b) => s(a) <= s(b),
    sgt: (a, b) => s(a) > s(b),
    sge: (a, b) => s(a) >= s(b),
  };

  it.each(Object.entries(oracles))("%s agrees with bigint arithmetic", (name, oracle) => {
    const to = typeof oracle(1n, 1n) === "boolean" ? 1 : width;
    const wrong = pairs.filter(([a, b]) => {
      const expected = oracle(a, b);
      return (
        lane(name, width, to, [a, b]) !== (expected === undefined ? expected : BigInt.asUintN(to, BigInt(expected)))
      );
    });
    expect(wrong).toEqual([]);
  });

  it.each([8, 16, 32, 64].filter((to) => to !== width))("resizes to %i bits", (to) => {
    for (const a of edges) {
      expect(lane(to > width ? "zext" : "trunc", width, to, [a])).toBe(BigInt.asUintN(to, a));
      if (to > width) expect(lane("sext", width, to, [a])).toBe(BigInt.asUintN(to, s(a)));
    }
  });
});

it.each([
  ["ubitextract", [0xabcd1234n, 8n, 12n], 0xd12n],
  ["ubitextract", [0xabcd1234n, 0n, 32n], 0xabcd1234n],
  ["ubitextract", [0xabcd1234n, 32n, 0n], 0n],
  ["ubitextract", [0xabcd1234n, 1n, 32n], undefined],
  ["sbitextract", [0xabcd1234n, 8n, 12n], 0xfffffd12n],
  ["sbitextract", [0xabcd1234n, 2n, 0n], 0n],
  ["bitinsert", [0xabcd1234n, 0xf77n, 4n, 8n], 0xabcd1774n],
  ["bitinsert", [0xabcd1234n, 5n, 0n, 32n], 5n],
  ["bitinsert", [0n, 5n, 30n, 3n], undefined],
  ["uclamp", [0xffffffffn, 1n, 9n], 9n],
  ["sclamp", [0xffffffffn, 1n, 9n], 1n],
  ["uclamp", [5n, 9n, 1n], undefined],
])("%s of %s is %s", (name, operands, expected) => {
  expect(lane(name, 32, 32, operands)).toBe(expected);
});

describe.each([32, 64] as const)("floats of %i bits", (width) => {
  // A double holds more than twice the digits of a float, so rounding to it first changes no sum or product.
  const fit = width === 32 ? Math.fround : Number;
  const isOrdinary = (a: number) => a === 0 || (Math.abs(a) >= 2 ** (width === 32 ? -126 : -1022) && isFinite(a));
  const number = fc.oneof(
    fc.constantFrom(0, -0, 1, -1, 0.5, -0.5, 2.5, 3, 2 ** 24, 2 ** 53, 2 ** 127, 2 ** -126),
    fc.tuple(fc.integer(), fc.integer({ min: -9, max: 9 })).map(([a, scale]) => (a / 3 ** 18) * 2 ** scale),
    width === 32 ? fc.float() : fc.double(),
  );
  const pairs = sample(fc.tuple(number.map(fit), number.map(fit)), 1500).filter((pair) => pair.every(isOrdinary));
  const on = (name: string, to: number, operands: number[], rounding?: Rounding) =>
    lane(
      name,
      width,
      to,
      operands.map((a) => floatBits(a, width)),
      rounding,
    );

  const oracles: Record<string, (a: number, b: number) => number> = {
    fadd: (a, b) => a + b,
    fsub: (a, b) => a - b,
    fmul: (a, b) => (a && b && !fit(a * b) ? NaN : a * b),
    fneg: (a) => -a,
    fabs: Math.abs,
    floor: Math.floor,
    ceil: Math.ceil,
    ftrunc: Math.trunc,
  };

  it.each(Object.entries(oracles))("%s agrees with JavaScript, or refuses an overflow or underflow", (name, oracle) => {
    const wrong = pairs.filter(([a, b]) => {
      const expected = fit(oracle(a, b));
      return on(name, width, [a, b]) !== (isOrdinary(expected) ? floatBits(expected, width) : undefined);
    });
    expect(wrong).toEqual([]);
  });

  it.each(
    Object.entries<(a: number, b: number) => boolean>({
      eq: (a, b) => a === b,
      ne: (a, b) => a !== b,
      lt: (a, b) => a < b,
      le: (a, b) => a <= b,
      gt: (a, b) => a > b,
      ge: (a, b) => a >= b,
    }),
  )("compares by %s", (name, oracle) => {
    const isWrong = (pair: number[], op: string) => on(op, 1, pair) !== BigInt(oracle(pair[0], pair[1]));
    expect(pairs.filter((pair) => isWrong(pair, `fo${name}`) || isWrong(pair, `fu${name}`))).toEqual([]);
  });

  it.each([
    ["fdiv", [3, 4], 0.75],
    ["fdiv", [-0, 5], -0],
    ["fma", [3, 0.5, 1], 2.5],
    ["frem", [7.5, 2], 1.5],
    ["fmod", [0.25, 1], 0.25],
    ["fmin", [-Infinity, 1], undefined],
    ["fmax", [-Infinity, 1], 1],
    ["fclamp", [7, 0, 1], 1],
    ["roundeven", [2.5], 2],
    ["roundeven", [-3.5], -4],
    ["roundeven", [-0.5], -0],
    ["fract", [2.75], 0.75],
    ["sqrt", [6.25], 2.5],
    ["inversesqrt", [16], 0.25],
    ["pow", [4, -2], 0.0625],
    ["exp2", [-3], 0.125],
    ["log2", [0.25], -2],
    ["cos", [0], 1],
    ["fdiv", [1, 3], undefined],
    ["fdiv", [1, 0], undefined],
    ["fma", [0.1, 0.1, 1], undefined],
    ["frem", [7, 3], undefined],
    ["fmod", [-1, 2], undefined],
    ["fmod", [1.5, Infinity], undefined],
    ["frem", [1.5, Infinity], undefined],
    ["fmin", [0, -0], undefined],
    ["fclamp", [0.5, 1, 0], undefined],
    ["sqrt", [2], undefined],
    ["sqrt", [-4], undefined],
    ["inversesqrt", [2], undefined],
    ["pow", [-2, 2], undefined],
    ["exp2", [-2000], undefined],
    ["log2", [3], undefined],
    ["sin", [1], undefined],
  ])("%s of %o is %o, since only what all devices agree on is known", (name, operands, expected) => {
    expect(on(name, width, operands)).toBe(expected === undefined ? expected : floatBits(expected, width));
  });

  it.each([
    ["ftou", 8, 255.9, 255n],
    ["ftou", 8, 256, undefined],
    ["ftou", 32, -0.9, 0n],
    ["ftou", 32, -1, undefined],
    ["ftos", 8, -128.9, 0x80n],
    ["ftos", 32, 2 ** 31, undefined],
    ["ftos", 64, -(2 ** 63), 1n << 63n],
    ["ftos", 64, 2 ** 63, undefined],
    ["ftou", 64, Infinity, undefined],
  ])("%s to %i bits of %d is %s", (name, to, operand, expected) => {
    expect(on(name, to, [operand])).toBe(expected);
  });

  it("converts integers as JavaScript does", () => {
    for (const a of sample(anyBits(32), 200)) {
      expect(lane("utof", 32, width, [a])).toBe(floatBits(Number(a), width));
      expect(lane("stof", 32, width, [a])).toBe(floatBits(Number(a) | 0, width));
    }
  });
});

describe("rounding", () => {
  it.each([
    ["one to a half", "fconvert", 32, 16, [floatBits(1, 32)], 0x3c00n, 0x3c00n],
    ["a tenth to a half", "fconvert", 64, 16, [floatBits(0.1, 64)], 0x2e66n, 0x2e66n],
    ["the smallest normal half", "fconvert", 16, 32, [0x8400n], 0xb8800000n, 0xb8800000n],
    ["the largest half", "utof", 32, 16, [65519n], 0x7bffn, 0x7bffn],
    ["just past the largest half", "utof", 32, 16, [65520n], undefined, 0x7bffn],
    ["a tie down to even", "utof", 32, 16, [2049n], 0x6800n, 0x6800n],
    ["a tie up to even", "utof", 32, 16, [2051n], 0x6802n, 0x6801n],
    ["a negative tie", "stof", 16, 16, [0x10000n - 2051n], 0xe802n, 0xe801n],
    ["a carry into the exponent", "utof", 32, 32, [0xffffffffn], 0x4f800000n, 0x4f7fffffn],
    ["an i64 that a double would make a tie", "utof", 64, 32, [0x1000001000000001n], 0x5d800001n, 0x5d800000n],
    ["a double that a float would make a tie", "fconvert", 64, 16, [0x3ff0020000000001n], 0x3c01n, 0x3c00n],
    ["a sum of halves", "fadd", 16, 16, [0x3c01n, 0x1000n], 0x3c02n, 0x3c01n],
    ["one less a trifle", "fsub", 32, 32, [0x3f800000n, 0x00800000n], 0x3f800000n, 0x3f7fffffn],
  ])("rounds %s once, to nearest even or toward zero", (_, name, from, to, operands, nearest, towardZero) => {
    expect(lane(name, from, to, operands)).toBe(nearest);
    expect(lane(name, from, to, operands, Rounding.TowardZero)).toBe(towardZero);
  });

  it("knows only exact results when the mode is unknown", () => {
    expect(lane("utof", 32, 16, [2048n], Rounding.Exact)).toBe(0x6800n);
    expect(lane("utof", 32, 16, [2049n], Rounding.Exact)).toBeUndefined();
  });

  it.each([
    ["a quiet NaN", 0x7e00n],
    ["a signalling NaN", 0x7d01n],
    ["a denormal", 0x03ffn],
  ])("computes nothing from %s", (_, bits) => {
    const names = ["fadd", "fmul", "fdiv", "fneg", "fabs", "fmin", "floor", "sqrt", "foeq", "fune", "ftos", "fconvert"];
    expect(names.filter((name) => lane(name, 16, 16, [bits, 0x3c00n]) !== undefined)).toEqual([]);
  });

  it.each([
    ["a denormal", "fsub", [0x0401n, 0x0400n]],
    ["an underflow to zero", "fmul", [0x0400n, 0x0400n]],
    ["an overflow", "fadd", [0x7bffn, 0x7bffn]],
  ])("does not give %s", (_, name, operands) => {
    expect(lane(name, 16, 16, operands)).toBeUndefined();
  });
});

it("gives every operation a mirror and an inverse that hold", () => {
  const operands = [0x3c00n, 0x4000n, 0xbc00n];
  for (const { name, mirror, inverse } of operations) {
    for (const [a, b] of operands.flatMap((a) => operands.map((b) => [a, b]))) {
      if (mirror !== null) expect(lane(operations[mirror].name, 16, 16, [b, a]), name).toBe(lane(name, 16, 16, [a, b]));
      if (inverse !== null)
        expect(lane(operations[inverse].name, 16, 1, [a, b]), name).toBe(1n - lane(name, 16, 1, [a, b])!);
    }
    // The evaluator never sees a NaN, on which only an ordered comparison and an unordered one are opposite.
    if (inverse !== null && name.startsWith("f")) expect(operations[inverse].name[1], name).not.toBe(name[1]);
  }
});
