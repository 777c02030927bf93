import { describe, expect, it } from "vitest";
import { describePass } from "../passes/cases.js";
import { LimbProduct } from "./limb-products.js";
import { Dice, expectSameValues, seeds } from "./values.js";

const WORDS = "%a: i32, %b: i32, %c: i32";
const multiplies = (text: string) => text.match(/\b[us]?mul\w*/g) ?? [];

/** The high word of two values that the body has split into `%a0`, `%a1`, `%b0` and `%b1`. */
const rows = (type = "i32") => `
  %p00 = mul ${type} %a0, %b0
  %p01 = mul ${type} %a0, %b1
  %p10 = mul ${type} %a1, %b0
  %p11 = mul ${type} %a1, %b1
  %k = lshr ${type} %p00, 16
  %t = add ${type} %p10, %k
  %t0 = and ${type} %t, 65535
  %t1 = lshr ${type} %t, 16
  %u = add ${type} %p01, %t0
  %u1 = lshr ${type} %u, 16
  %s = add ${type} %p11, %t1
  %r = add ${type} %s, %u1`;
const limbs = (name: string, word = `%${name}`, type = "i32") => `
  %${name}0 = and ${type} ${word}, 65535
  %${name}1 = lshr ${type} ${word}, 16`;
const removed = (lines: string) => lines.replace(/^ *%/gm, "- %");

describePass("join-limbs", {
  "makes one multiply of four": `
    ${removed(limbs("a") + limbs("b") + rows())}
    + %both = umulwide {i32, i32} %b, %a
    + %r = extract i32 %both [1]
      use %r`,
  "needs a target that has the multiply": [
    { target: { supports: () => false } },
    `${limbs("a")} ${limbs("b")} ${rows()}\nuse %r`,
  ],
});

describe("join-limbs on random spellings", () => {
  const secondFactor = (dice: Dice) => dice.pick<string | number>("%b", "%b", "%a", 0xd2511f53, 0x6c078966);
  const kinds = [
    ["highWord", "umulwide"],
    ["signedHighWord", "smulwide"],
    ["lowWord", "mul"],
  ] as const;

  it.each(kinds)("finds every %s, alone and after the other passes", (kind, op) => {
    for (const seed of seeds(40)) {
      const dice = new Dice(seed);
      const code = new LimbProduct(dice);
      const body = code.using(code[kind]("%a", secondFactor(dice)));
      const { text } = expectSameValues(seed % 2 ? "" : "join-limbs,dead-code", WORDS, body, {}, 12);
      expect(multiplies(text), `${body}\n${text}`).toEqual([op]);
    }
  });

  it.each(kinds)("keeps the value of a %s with one wrong instruction", (kind) => {
    for (const seed of seeds(40)) {
      const dice = new Dice(seed);
      const code = new LimbProduct(dice, dice.below(24));
      expectSameValues("join-limbs", WORDS, code.using(code[kind]("%a", secondFactor(dice))));
    }
  });
});

describe("join-limbs", () => {
  it.each([
    ["a shifted factor", `%x = lshr i32 %a, 3 ${limbs("a", "%x")} ${limbs("b")} ${rows()}`],
    ["a factor that is itself a sum", `%x = add i32 %a, %c ${limbs("a", "%x")} ${limbs("b")} ${rows()}`],
    ["a factor with its top bit set", `%x = or i32 %a, 0x80000000 ${limbs("a", "%x")} ${limbs("b")} ${rows()}`],
    ["limbs from different words", `%a0 = lshr i32 %a, 16\n%a1 = and i32 %c, 65535 ${limbs("b")} ${rows()}`],
    [
      "an addend in the middle of the sum",
      limbs("a") + limbs("b") + rows().replace("%s = add i32 %p11,", "%x = add i32 %p11, %c\n%s = add i32 %x,"),
    ],
  ])("sees through %s", (_, body) => {
    const { text } = expectSameValues("", WORDS, `${body}\nuse %r`);
    expect(text.match(/umulwide/g)).toHaveLength(1);
    expect(text).not.toMatch(/mul i32 %\w+, %/);
  });

  it.each([
    ["two vectors", limbs("b", "%b", "i32x2")],
    [
      "a different constant in each lane",
      "%b0 = copy i32x2 i32x2 (0x1f53, 0x8d57)\n%b1 = copy i32x2 i32x2 (0xd251, 0xcd9e)",
    ],
  ])("multiplies %s at once", (_, second) => {
    const body = `${limbs("a", "%a", "i32x2")}\n${second} ${rows("i32x2")}\nuse %r`;
    expect(multiplies(expectSameValues("", "%a: i32x2, %b: i32x2", body).text)).toEqual(["umulwide"]);
  });

  it.each([
    ["a lost carry", rows().replace("add i32 %p01, %t0", "copy i32 %p01")],
    ["a sum that can overflow", rows().replace("%p01, %t0", "%p01, %t").replace("%p11, %t1", "%p11, 0")],
    ["a limb of the wrong word", `%c0 = and i32 %c, 65535 ${rows().replace("%a0, %b0", "%c0, %b0")}`],
    ["a carry read as signed", rows().replace("%u1 = lshr", "%u1 = ashr")],
    ["a carry that is one bit short", rows().replace("%t, 65535", "%t, 65534")],
  ])("leaves %s", (_, sum) => {
    const { text } = expectSameValues("", WORDS, `${limbs("a")} ${limbs("b")}\n${sum}\nuse %r`);
    expect(text).not.toMatch(/mulwide \{i32, i32\} %\w+, %\w+\n.*\n *opaque/);
  });

  it("does not take an or for the sum of two carries that can both happen", () => {
    const body = (join: string) => `${limbs("a")} ${limbs("b")} ${rows().replace(/%k =[^]*/, "")}
      %first = shl i32 %p01, 16
      %second = shl i32 %p10, 16
      %one = addcarry {i32, i32} %p00, %first
      %some = extract i32 %one [0]
      %two = addcarry {i32, i32} %some, %second
      %c1 = extract i32 %one [1]
      %c2 = extract i32 %two [1]
      %carries = ${join} i32 %c1, %c2
      %h1 = lshr i32 %p01, 16
      %h2 = lshr i32 %p10, 16
      %0 = add i32 %h1, %h2
      %1 = add i32 %0, %p11
      %r = add i32 %1, %carries
      use %r`;
    expect(multiplies(expectSameValues("", WORDS, body("add")).text)).toEqual(["umulwide"]);
    for (const join of ["or", "xor"])
      expect(expectSameValues("", WORDS, body(join), {}, 200).text).toContain("addcarry");
  });

  it("makes a signed high word of a corrected unsigned one", () => {
    const body = `
      %both = umulwide {i32, i32} %a, %b
      %high = extract i32 %both [1]
      %0 = ashr i32 %a, 31
      %1 = and i32 %0, %b
      %2 = slt bool %b, 0
      %3 = sub i32 %high, %1
      %4 = sub i32 %3, %a
      %r = select i32 %2, %4, %3
      use %r`;
    expect(multiplies(expectSameValues("", WORDS, body).text)).toEqual(["smulwide"]);
    expect(multiplies(expectSameValues("", WORDS, body.replace("%0, %b", "%0, %c")).text)).toEqual(["umulwide"]);
  });

  it("says that carries are missing", () => {
    const sum = rows().replace("add i32 %p01, %t0", "copy i32 %p01").replace("add i32 %p10, %k", "copy i32 %p10");
    const { remarks, text } = expectSameValues("", WORDS, `${limbs("a")} ${limbs("b")} ${sum}\nuse %r`);
    expect(multiplies(text)).toEqual(["mul", "mul", "mul"]);
    expect(remarks.missed).toMatchObject([{ pass: "join-limbs", reason: expect.stringContaining("carries") }]);
  });
});
