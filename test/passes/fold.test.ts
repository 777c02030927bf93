import { describe, it } from "vitest";
import { describePass, expand } from "./cases.js";
import { expectRewrite, expectUnchanged } from "./harness.js";

const computing = (instruction: string) => expand(`%r = ${instruction}\nuse %r`);

describe("fold-constants", () => {
  it.each([
    ["add i8x2 (200, 1), (100, 2)", "i8x2 (44, 3)"],
    ["slt boolx2 i64x2 (-1, 1), 0", "boolx2 (true, false)"],
    ["scale f16x2 (1, 3), 0.5", "f16x2 (0.5, 1.5)"],
    ["umulwide {i32, i32} i32 -1, 2", "{i32, i32} (-2, 1)"],
    ["bitcast i8x4 i32 0x8001fe7f", "i8x4 (127, -2, 1, -128)"],
    ["bitcast i64 i16x4 (-1, 0, -2, 1)", "i64 0x0001fffe0000ffff"],
    ["bitcast i16x4 i32x2 (0x10002, 0x30004)", "i16x4 (2, 1, 4, 3)"],
    ["bitcast f32 i32 0x7f800001", "f32 0x7f800001"],
    ["bitcast i32x2 f64 1", "i32x2 (0, 0x3ff00000)"],
    ["construct i32x4 1, i32x2 (2, 3), 4", "i32x4 (1, 2, 3, 4)"],
    ["shuffle i32x3 i32x2 (1, 2), i32x2 (3, 4) [3, 0, 2]", "i32x3 (4, 1, 3)"],
    ["extract f32 [2 f32x2] zero [1, 1]", "f32 0"],
    ["insert [2 i32x2] i32 7, zero [1, 0]", "[2 i32x2] (0, (7, 0))"],
    ["extractdynamic i32 i32x2 (5, 6), 1", "i32 6"],
    ["insertdynamic i32x2 i32x2 (5, 6), 7, 0", "i32x2 (7, 6)"],
    ["select i32x2 boolx2 (true, false), (1, 2), (3, 4)", "i32x2 (1, 4)"],
    ["any bool boolx2 (false, true)", "bool true"],
    ["all bool boolx2 (false, true)", "bool false"],
  ])("folds %s", (instruction, constant) => {
    expectRewrite("fold-constants", computing(instruction), expand(`use ${constant}`));
  });

  it.each([
    "udiv i32x2 (4, 4), (2, 0)",
    "shl i32 1, 32",
    "add i32 undef, 1",
    "fdiv f32 1, 3",
    "fmul f32 0x00000001, 2",
    "extractdynamic i32 i32x2 (5, 6), 2",
    "insert [1000 i32] 1, zero [3]",
  ])("keeps %s", (instruction) => {
    expectUnchanged("fold-constants", computing(instruction));
  });
});

describePass("fold-constants", {
  "folds through a choice of constants": `
    - %s = select i32 %c, 1, 2
    - %r = sub i32 10, %s
    + %r = select i32 %c, 9, 8
      use %r`,
  "keeps a choice of which one side is undefined": `
      %s = select i32 %c, 0, 2
      %r = udiv i32 10, %s
      use %r`,
  "approximates under math=relaxed, unless precise": [
    { math: "relaxed" },
    `
      %exact = sqrt f32 2 !precise
    - %r = sqrt f32 2
    - use %exact, %r
    + use %exact, f32 0x3fb504f3`,
  ],
});
