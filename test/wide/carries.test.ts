import { describe, expect, it } from "vitest";
import { Op } from "../../src/ir/op.js";
import { describePass } from "../passes/cases.js";
import { Dice, expectSameValues, Listing, scalarTarget, seeds } from "./values.js";

const PASSES = "find-carries,share-outputs";
const WORDS = "%a: i32, %b: i32, %c: i32";

describePass(PASSES, {
  "takes a sum and its carry from one instruction": `
    - %sum = add i32x4 %v, %w
    - %0 = ult boolx4 %sum, %w
    - %carry = select i32x4 %0, 1, 0
    + %0 = addcarry {i32x4, i32x4} %v, %w
    + %sum = extract i32x4 %0 [0]
    + %carry = extract i32x4 %0 [1]
      use %sum, %carry`,
  "takes a difference and its borrow from one instruction": `
    - %0 = ugt bool %b, %a
    - %borrow = select i32 %0, 1, 0
    - %difference = sub i32 %a, %b
    + %0 = subborrow {i32, i32} %a, %b
    + %borrow = extract i32 %0 [1]
    + %difference = extract i32 %0 [0]
      use %difference, %borrow`,
  "leaves a comparison that no subtraction shares": `
      %0 = ult bool %a, %b
      %r = select i32 %0, 1, 0
      %difference = sub i32 %b, %a
      use %r, %difference`,
  "leaves a carry where the target has no instruction for it": [
    { target: scalarTarget },
    ` %sum = add i32 %a, %b
      %0 = ult bool %sum, %a
      %r = zext i32 %0
      use %r`,
  ],
});

describe("find-carries", () => {
  const SUMS = "%sum = add i32 %a, %b\n%difference = sub i32 %a, %b";

  it.each([
    ["an inverted test", "addcarry", "%0 = uge bool %sum, %a\n%r = select i32 %0, 0, 1"],
    ["a test against the complement", "addcarry", "%0 = not i32 %b\n%1 = ugt bool %a, %0\n%r = zext i32 %1"],
    ["a conditional increment", "addcarry", "%0 = ult bool %sum, %b\n%1 = add i32 %c, 1\n%r = select i32 %0, %1, %c"],
    ["a conditional decrement", "subborrow", "%0 = ult bool %a, %b\n%1 = add i32 %c, -1\n%r = select i32 %0, %1, %c"],
    ["a difference that grew", "subborrow", "%0 = ugt bool %difference, %a\n%r = zext i32 %0"],
    [
      "the top bits of a sum",
      "addcarry",
      "%0 = and i32 %a, %b\n%1 = or i32 %a, %b\n%2 = not i32 %sum\n%3 = and i32 %1, %2\n%4 = or i32 %0, %3\n%r = lshr i32 %4, 31",
    ],
    [
      "the top bits of a difference",
      "subborrow",
      "%0 = xor i32 %a, %b\n%1 = xor i32 %difference, %b\n%2 = or i32 %0, %1\n%3 = xor i32 %a, %2\n%r = lshr i32 %3, 31",
    ],
  ])("finds %s", (_, op, body) => {
    expect(expectSameValues(PASSES, WORDS, `${SUMS}\n${body}\nuse %r, %sum, %difference`).text).toContain(op);
  });

  it("rewrites exactly those tests on a sum or difference that are its overflow", () => {
    const operands = ["%a", "%b", "%sum", "%difference"];
    const tests = ["ult", "ule", "ugt", "uge", "slt"].flatMap((op) =>
      operands.flatMap((x) => operands.map((y) => `${op} bool ${x}, ${y}`)),
    );
    const found = tests.filter((test) => {
      const body = `${SUMS}\n%0 = ${test}\n%r = select i32 %0, 1, 0\nuse %r, %sum, %difference`;
      return !expectSameValues(PASSES, WORDS, body, {}, 20).text.includes("select");
    });
    const less = ["%a, %b", "%a, %difference", "%sum, %a", "%sum, %b"];
    const greater = ["%a, %sum", "%b, %a", "%b, %sum", "%difference, %a"];
    expect(found).toEqual([...less.map((each) => `ult bool ${each}`), ...greater.map((each) => `ugt bool ${each}`)]);
  });

  it("keeps the value of random formulas of top bits", () => {
    for (const seed of seeds(150)) {
      const [dice, code] = [new Dice(seed), new Listing()];
      const result = code.emit(dice.pick("add", "sub"), "i32", "%a", "%b");
      const mix = (x: string, y: string) => code.emit(dice.pick("and", "or", "xor", "xor"), "i32", x, y);
      const [x, y, z] = dice.shuffle(["%a", "%b", result]);
      const top = code.emit("lshr", "i32", mix(dice.pick(x, y, z), mix(mix(x, y), mix(y, z))), 31);
      expectSameValues(PASSES, WORDS, code.using(top), {}, 16);
    }
  });
});

const withoutDivRem = { target: { supports: (op: Op) => op !== Op.UDivRem } };

describePass("share-outputs", {
  "takes a later product from a wide multiply, in any block": `
      %both = smulwide {i32, i32} %a, %b
      %high = extract i32 %both [1]
      branch %c to then, done merge done
    - then: %low = mul i32 %b, %a
    + then: %low = extract i32 %both [0]
      use %low
      jump to done
      done: use %high`,
  "does not move a wide multiply out of its branch": `
      %low = mul i32 %a, %b
      branch %c to then, done merge done
      then: %both = umulwide {i32, i32} %a, %b
      use %both
      jump to done
      done: use %low`,
  "leaves a difference the other way round": `
      %both = subborrow {i32, i32} %a, %b
      %r = sub i32 %b, %a
      use %both, %r`,
  "drops a second output that nothing uses": `
    - %both = umulwide {i32, i32} %a, %b
    - %r = extract i32 %both [0]
    + %r = mul i32 %a, %b
      use %r`,
  "keeps a wide multiply ahead of its users when another loses its high word": `
    - %unsigned = umulwide {i32, i32} %a, %b
      %signed = smulwide {i32, i32} %a, %b
      %high = extract i32 %signed [1]
    - %low = extract i32 %unsigned [0]
    + %low = extract i32 %signed [0]
      use %high, %low`,
  "divides once where the target can": `
    - %r = urem i32 %a, %b
    - %q = udiv i32 %a, %b
    + %both = udivrem {i32, i32} %a, %b
    + %q = extract i32 %both [0]
    + %r = extract i32 %both [1]
      use %q, %r`,
  "otherwise works the remainder out from the quotient": [
    withoutDivRem,
    `- %r = urem i32 %a, %b
       %q = udiv i32 %a, %b
     + %0 = mul i32 %q, %b
     + %r = sub i32 %a, %0
       use %q, %r`,
  ],
  "does so for signed division too": `
      %q = sdiv i32 %a, %b
    - %r = srem i32 %a, %b
    + %0 = mul i32 %q, %b
    + %r = sub i32 %a, %0
      use %q, %r`,
  "withdraws a quotient's promise to be exact": [
    withoutDivRem,
    `- %q = udiv i32 %a, %b !nuw
     - %r = urem i32 %a, %b
     + %q = udiv i32 %a, %b
     + %0 = mul i32 %q, %b
     + %r = sub i32 %a, %0
       use %q, %r`,
  ],
  "keeps the shorter form for size": [
    { ...withoutDivRem, preset: "size" },
    "%q = udiv i32 %a, %b\n%r = urem i32 %a, %b\nuse %q, %r",
  ],
  "leaves a modulus of what may be negative": "%q = sdiv i32 %a, %b\n%r = smod i32 %a, %b\nuse %q, %r",
  "leaves a division of the other signedness": "%q = sdiv i32 %a, %b\n%r = urem i32 %a, %b\nuse %q, %r",
  "leaves a constant divisor to the driver": "%q = udiv i32 %a, 7\n%r = urem i32 %a, 7\nuse %q, %r",
  "leaves a division and a remainder on different paths": `
      branch %c to then, else merge done
      then: %q = udiv i32 %a, %b
      jump to done
      else: %r = urem i32 %a, %b
      jump to done
      done: %either = phi i32 then %q, else %r
      use %either`,
});
