import { expect, it } from "vitest";
import { expand } from "../passes/cases.js";
import { parse } from "../passes/harness.js";

const parseLines = (lines: string) => parse(expand(lines.replaceAll(" | ", "\n")));

it.each([
  "%r = add i32 %a",
  "%r = add i32 %a, %x",
  "%r = add i64 %a, %b",
  "%r = fadd i32 %a, %b",
  "%r = ult bool %v, %w",
  "%r = shl i32x4 %v, %a",
  "%r = zext i16 %a",
  "%r = trunc i32 %a",
  "%r = fconvert f32 %x",
  "%r = bitcast i64 %a",
  "%r = umulwide i32 %a, %b",
  "%r = construct i32x4 %a, %b",
  "%r = extract i32 %v [4]",
  "%r = insert i32x4 %x, %v [0]",
  "%r = shuffle i32x2 %v, %w [0, 8]",
  "%r = select i32 %a, %a, %b",
  "%r = load f32 @private",
  "store @private, %x",
  "%r = access *shared f32 @shared, 0",
  "%r = access *buffer i32 @shared, 0",
  "call void @main",
  "return %a | next:",
  "branch %a to next, next merge next | next:",
])("refuses the operands of %s", (lines) => {
  expect(() => parseLines(lines)).toThrow("number and types");
});

it.each([
  ["a use before its definition", "use %r | %r = neg i32 %a", "not defined on every path to this use"],
  ["an instruction that uses itself", "%r = neg i32 %r", "not defined on every path to this use"],
  [
    "a value of one arm, used after it",
    "branch %c to t, e merge e | t: %r = neg i32 %a | jump to e | e: use %r",
    "to this use",
  ],
  [
    "a phi operand from the wrong arm",
    "branch %c to t, e merge e | t: %r = neg i32 %a | jump to e | e: %p = phi i32 entry %r, t %r",
    "to its edge",
  ],
  ["a late phi", "jump to e | e: use %a | %p = phi i32 entry %a", "phis must come first"],
  ["a late variable", "use %a | %r = variable *local i32", "variables must come first"],
  ["a terminator in mid-block", "return | use %a", "one terminator"],
  ["a block without a terminator", "use %a | e:", "one terminator"],
  ["a branch with one target", "branch %c to e | e:", "wrong number of targets"],
  ["an edge to the entry", "jump to entry | e:", "first block"],
  ["a selection without a header", "branch %c to t, e | t: jump to e | e:", "needs a merge block"],
  ["a switch without a header", "switch %a to e | e:", "needs a merge block"],
  ["a selection header on a jump", "jump to e merge e | e:", "does not suit"],
  [
    "a merge block of two headers",
    "branch %c to t, e merge e | t: branch %d to u, e merge e | u: jump to e | e:",
    "two headers",
  ],
  ["a loop without a back edge", "jump to h | h: jump to l merge e continue l | l: jump to e | e:", "one back edge"],
  ["a back edge to a plain block", "jump to h | h: branch %c to h, e | e:", "back edge"],
  [
    "a break from two loops at once",
    "jump to h | h: jump to i merge e continue l | i: branch %c to e, k merge m continue k | k: branch %d to i, m | m: jump to l | l: jump to h | e:",
    "not a structured exit",
  ],
])("refuses %s", (_, lines, message) => {
  expect(() => parseLines(lines)).toThrow(message);
});
