import { describe, expect, it } from "vitest";
import { describePass } from "../passes/cases.js";
import type { Setup } from "../passes/harness.js";
import { Dice, expectSameValues, Listing, scalarTarget, seeds } from "./values.js";

const NARROW = "narrow-int64,share-outputs";

describePass(NARROW, {
  "takes both words of a product from one multiply": `
    - %0 = zext i64 %a
    - %1 = zext i64 %b
    - %p = mul i64 %0, %1
    - %2 = lshr i64 %p, 32
    - %low = trunc i32 %p
    - %high = trunc i32 %2
    + %p = umulwide {i32, i32} %a, %b
    + %low = extract i32 %p [0]
    + %high = extract i32 %p [1]
      use %low, %high`,
  "multiplies signed vectors by a constant": `
    - %0 = sext i64x4 %v
    - %p = mul i64x4 %0, (-3, 5, -7, 9)
    - %1 = ashr i64x4 %p, 32
    - %high = trunc i32x4 %1
    + %p = smulwide {i32x4, i32x4} %v, i32x4 (-3, 5, -7, 9)
    + %high = extract i32x4 %p [1]
      use %high`,
  "narrows through an exclusive or": `
    - %0 = zext i64 %a
    - %p = mul i64 %0, 0xd2511f53
    - %1 = lshr i64 %p, 32
    - %2 = xor i64 %1, %0
    - %r = trunc i32 %2
    + %p = umulwide {i32, i32} %a, i32 0xd2511f53
    + %1 = extract i32 %p [1]
    + %r = xor i32 %1, %a
      use %r`,
  "finds the carry of a widened sum": `
    - %0 = zext i64 %a
    - %1 = zext i64 %b
    - %s = add i64 %0, %1
    - %2 = lshr i64 %s, 32
    - %r = trunc i32 %2
    + %s = addcarry {i32, i32} %a, %b
    + %r = extract i32 %s [1]
      use %r`,
  "narrows around a loop": `
    - %start = zext i64 %a
      jump to loop
    - loop: %state = phi i64 entry %start, loop %next
    - %next = mul i64 %state, 0x500000005
    - %r = trunc i32 %next
    + loop: %state = phi i32 entry %a, loop %r
    + %r = mul i32 %state, 5
      %again = ult bool %r, %b
      branch %again to loop, done merge done continue loop
      done: use %r`,
  "keeps the mark of a value that differs between lanes": `
    - %0 = zext i64 %a
    - %1 = add i64 %0, 1 !nonuniform
    - %r = trunc i32 %1
    + %r = add i32 %a, 1 !nonuniform
      use %r`,
  "multiplies once by a constant that has no low word": `
    - %0 = zext i64 %a
    - %p = mul i64 %0, 0x700000000
    - %1 = lshr i64 %p, 32
    - %r = trunc i32 %1
    + %r = mul i32 %a, 7
      use %r`,
  "narrows the arithmetic of an index that stays in a short range": [
    { target: { isBoundsChecked: () => false } },
    `- %0 = zext i64 %a
     - %i = add i64 %0, 1
     + %i = add i32 %a, 1
       %p = access *buffer i32 @buffer, %i
       store %p, 0`,
  ],
  "leaves factors of mixed signedness": `
      %0 = sext i64 %a
      %1 = zext i64 %b
      %p = mul i64 %0, %1
      %2 = lshr i64 %p, 32
      %r = trunc i32 %2
      use %r`,
  "leaves a constant factor of 33 bits": `
      %0 = zext i64 %a
      %p = mul i64 %0, 0x100000001
      %1 = lshr i64 %p, 32
      %r = trunc i32 %1
      use %r`,
  "leaves a product that is also needed whole": `
      %0 = zext i64 %a
      %p = mul i64 %0, %0
      %1 = lshr i64 %p, 32
      %r = trunc i32 %1
      use %r, %p`,
  "leaves an index that may not fit a word": `
      %0 = zext i64 %a
      %i = add i64 %0, 1
      %p = access *buffer i32 @buffer, %i
      store %p, 0`,
});

const BINARY = ["add", "sub", "mul", "and", "or", "xor", "umin", "umax", "smin", "smax"];
const DIVISIONS = ["udiv", "urem", "sdiv", "srem", "smod"];
const SHIFTS = ["shl", "lshr", "ashr"];
const COMPARISONS = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const UNARY = ["neg", "abs", "sign", "not", "bitreverse", "bitcount", "findlsb", "findumsb", "findsmsb"];

/** Nothing is left at 64 bits but the instructions that take values apart and put them together. */
function expectOnlyMoves(text: string) {
  expect(text).not.toMatch(/= (?!bitcast|extract|construct|zext|or|(shl|lshr) i64 %\d+, i64 32)\w+ i64/);
}

describe.each<[string, string, Setup["target"]]>([
  ["scalars", "", {}],
  ["vectors", "x3", {}],
  ["scalars, without vectors or carries", "", scalarTarget],
])("int64=lower on %s", (_, x, target) => {
  const parameters = `%a: i64${x}, %b: i64${x}, %c: i64${x}, %n: i32${x}, %m: i32, %f: f32${x}`;
  const check = (body: string, runs = 60) => {
    const setup: Setup = { preset: "none", int64: "lower", target };
    const { text } = expectSameValues("", parameters, `${body.replaceAll("#", x)}\nuse %r`, setup, x ? runs / 4 : runs);
    expectOnlyMoves(text);
  };

  it.each(BINARY)("%s", (op) => check(`%r = ${op} i64# %a, %b`));
  it.each(DIVISIONS)("%s", (op) => check(`%r = ${op} i64# %a, %b`, op === "udiv" && !x ? 600 : 60));
  it.each(COMPARISONS)("%s", (op) => check(`%r = ${op} bool# %a, %b`));
  it.each(UNARY.filter((op) => target !== scalarTarget || !op.includes("msb")))("%s", (op) =>
    check(`%r = ${op} i64# %a`),
  );
  it.each(["addcarry", "subborrow", "umulwide", "smulwide"])("%s", (op) => {
    for (const output of [0, 1]) check(`%both = ${op} {i64#, i64#} %a, %b\n%r = extract i64# %both [${output}]`);
  });
  it.each(SHIFTS)("%s", (op) => {
    check(`%k = and i32# %n, 63\n%r = ${op} i64# %a, %k`);
    check(`%k = and i64# %b, 31\n%r = ${op} i64# %a, %k`);
    check(`%k = and i64# %b, 31\n%r = ${op} i32# %n, %k`, 8);
    for (const count of [0, 1, 31, 33, 63]) check(`%r = ${op} i64# %a, ${count}`, 8);
  });
  it.each(["uclamp", "sclamp"])("%s", (op) => check(`%top = ${op[0]}max i64# %b, %c\n%r = ${op} i64# %a, %b, %top`));
  it.each(["ubitextract i64# %a", "sbitextract i64# %a", "bitinsert i64# %a, %b"])("%s", (start) => {
    check(`%at = urem i32 %m, 33\n%0 = lshr i32 %m, 8\n%count = urem i32 %0, 33\n%r = ${start}, %at, %count`);
    check(`%r = ${start}, 0, 64`, 8);
    check(`%r = ${start}, 9, 50`, 8);
  });
  it.each(["utof f32", "stof f32", "utof f64", "stof f64", "trunc i8"])("%s", (cast) => check(`%r = ${cast}# %a`, 200));
  it.each(["ftou", "ftos"])("%s", (op) => {
    for (const float of ["f32", "f64"]) {
      const number = `%0 = lshr i64# %a, 2\n%1 = ${op[3]}tof ${float}# %${op === "ftou" ? 0 : "a"}`;
      check(`${number}\n%2 = fmul ${float}# %1, 0.75\n%r = ${op} i64# %2`);
    }
  });
});

describe("int64=lower", () => {
  it.each([
    ["small cases", "1 one, 2 two"],
    ["cases that differ in their high words", "0x100000001 one, 1 two, -1 one"],
  ])("switches on %s", (_, cases) => {
    const body = `
      %s = and i64 %a, 0x100000003
      switch %s to done, ${cases} merge done
      one: jump to done
      two: jump to done
      done: %r = phi i64 entry 7, one %a, two %s
      use %r`;
    const { module } = expectSameValues("", "%a: i64", body, { preset: "none", int64: "lower" }, 100);
    expect(module.functions[0].entry.terminator.args[0].type.bits).toBe(32);
  });

  it("moves lanes", () => {
    const body = `
      %i = and i64 %c, 1
      %0 = shuffle i64x2 %a, %a [3, 0]
      %1 = insertdynamic i64x2 %0, %c, %i
      %2 = extractdynamic i64 %a, %i
      %3 = construct i64x3 %1, %2
      %4 = insert i64x3 %c, %3 [1]
      %5 = bitcast i16x8 %1
      %6 = bitcast f64x3 %4
      use %5, %6`;
    expectOnlyMoves(expectSameValues("", "%a: i64x2, %c: i64", body, { preset: "none", int64: "lower" }).text);
  });
});

/** A loop of 64-bit arithmetic on extended words, of which some halves are used. */
function randomProgram(dice: Dice) {
  const code = new Listing();
  const values = ["%a", "%b"].flatMap((word) => ["zext", "sext"].map((op) => code.emit(op, "i64", word)));
  const any = () => values[values.length - 1 - dice.below(dice.pick(2, values.length))];
  const operand = () =>
    dice.pick(any(), any(), any(), dice.pick("0xffffffff", "0x100000000", "-5", "77", "0x80000000"));
  const half = () =>
    code.emit("trunc", "i32", code.emit(dice.pick(...SHIFTS), "i64", any(), dice.pick(0, 0, 32, 32, 7, 40)));
  const step = () =>
    dice.pick(
      () => code.emit(dice.pick(...BINARY, "mul", "add"), "i64", any(), operand()),
      () => code.emit(dice.pick(...BINARY.slice(0, 6)), "i64", any(), operand()),
      () => code.emit(dice.pick(...SHIFTS), "i64", any(), dice.pick(1, 16, 32, 32, 47)),
      () => code.emit(dice.pick("zext", "sext"), "i64", half()),
      () =>
        code.emit("select", "i64", code.emit(dice.pick(...COMPARISONS), "bool", any(), operand()), any(), operand()),
      () => code.emit(dice.pick(...DIVISIONS), "i64", any(), dice.pick("10", "0xfffffff1")),
    )();
  const start = any();
  const head = code.lines.length;
  values.push("%state");
  for (let i = 2 + dice.below(5); i > 0; i--) values.push(step());
  code.lines.splice(
    head,
    0,
    `jump to loop\nloop: %state = phi i64 entry ${start}, loop ${any()}\n%i = phi i32 entry 0, loop %j`,
  );
  code.lines.push(
    "%j = add i32 %i, 1\n%again = ult bool %j, 3\nbranch %again to loop, done merge done continue loop dontunroll\ndone:",
  );
  return code.using(half(), dice.below(4) ? half() : any());
}

describe("random 64-bit programs", () => {
  it("know nothing of a word that comes round a loop", () => {
    const body = `
      %start = sext i64 %a
      jump to loop
      loop: %state = phi i64 entry %start, loop %next
      %word = and i64 %state, 0xffffffff
      %next = smax i64 %word, 77
      %again = eq bool %state, -1
      branch %again to loop, done merge done continue loop
      done: use %next`;
    expectSameValues("", "%a: i32", body, { preset: "none", int64: "lower" });
  });

  it.each<[string, string, Setup]>([
    ["narrowed", `dead-code,${NARROW}`, {}],
    ["narrowed without vectors or carries", `dead-code,${NARROW}`, { target: scalarTarget }],
    ["optimized", "", {}],
    ["lowered", "", { int64: "lower" }],
  ])("keep their values when %s", (_, passes, setup) => {
    const results = seeds(50).map((seed) =>
      expectSameValues(passes, "%a: i32, %b: i32", randomProgram(new Dice(seed)), setup, 10),
    );
    expect(results.filter(({ text }) => !text.includes("phi i64")).length).toBeGreaterThan(10);
  });
});
