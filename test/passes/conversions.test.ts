import { describe, expect, it } from "vitest";
import { Op } from "../../src/ir/op.js";
import { expectRewrite, expectUnchanged } from "./harness.js";

/** A function that passes its parameter through steps such as "zext i32". */
function chain(from: string, ...steps: string[]) {
  const body = steps.map((step, i) => `%${i + 1} = ${step} %${i}`);
  return `func @f(%0: ${from}) ${steps.at(-1)?.split(" ")[1] ?? from} {\n${body.join("\n")}\nreturn %${steps.length}\n}`;
}

describe("shorten-conversions", () => {
  it.each([
    ["i8x4", ["zext i32x4", "utof f32x4"], ["utof f32x4"]],
    ["i8", ["zext i32", "stof f32"], ["utof f32"]],
    ["i16", ["sext i64", "stof f64"], ["stof f64"]],
    ["i32", ["zext i64", "utof f32"], ["utof f32"]],
    ["i8", ["zext i16", "sext i32", "zext i64", "trunc i32", "stof f16"], ["utof f16"]],
    ["i8", ["sext i64", "trunc i16"], ["sext i16"]],
    ["i32", ["zext i64", "trunc i8"], ["trunc i8"]],
    ["i16", ["sext i64", "trunc i16"], []],
    ["i8", ["stof f16", "fconvert f64"], ["stof f64"]],
    ["i16", ["utof f32", "ftos i32"], ["zext i32"]],
    ["f16", ["fconvert f32", "fconvert f64"], ["fconvert f64"]],
    ["f16", ["fconvert f32", "ftou i32"], ["ftou i32"]],
    ["f32", ["bitcast i8x4", "bitcast i16x2"], ["bitcast i16x2"]],
  ])("shortens %s through %j", (from, before, after) => {
    expectRewrite("shorten-conversions", chain(from, ...before), chain(from, ...after));
  });

  it.each([
    ["a sign extension read as unsigned", "i8", ["sext i32", "utof f32"]],
    ["a zero extension of a sign extension", "i8", ["sext i16", "zext i32"]],
    ["an extension of a truncation", "i32", ["trunc i8", "zext i32"]],
    ["two roundings of an integer", "i32", ["utof f32", "fconvert f64"]],
    ["two roundings of a float", "f64", ["fconvert f32", "fconvert f16"]],
    ["an integer that its float cannot hold", "i16", ["utof f16", "ftou i32"]],
    ["a round trip that quiets a NaN", "f16", ["fconvert f32", "fconvert f16"]],
  ])("keeps %s", (_, from, steps) => {
    expectUnchanged("shorten-conversions", chain(from, ...steps));
  });

  it("says which capability it lacks", () => {
    const target = {
      supports: (op: Op, { bits }: { bits: number }) => bits !== 8 || op === Op.ZExt,
      missingCapability: ({ bits }: { bits: number }) => (bits === 8 ? "Int8" : undefined),
    };
    const { remarks } = expectUnchanged("shorten-conversions", chain("i8", "zext i32", "utof f32"), { target });
    expect(remarks.missed).toMatchObject([{ reason: "needs the Int8 capability" }]);
  });
});
