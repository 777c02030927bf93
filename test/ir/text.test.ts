import { expect, it } from "vitest";
import { printModule } from "../../src/ir/text/print.js";
import { parse } from "../passes/harness.js";

const EVERYTHING = `@g0 = global *buffer {i32, [0 f16x2]} !restrict
@g1 = global *private [2 i8] [2 i8] (1, -128)
func @f0(%0: i64, %1: f32x4, %2: bool) f32 {
b0:
  %3 = variable *local i32 i32 7 !volatile
  %4 = access *buffer i32 @g0, i32 0 !nonuniform
  %5 = load i32 %4 align 4
  %6 = shuffle f32x2 %1, f32x4 (0.5, -0, 0x7fc00001, 0xff800000) [-1, 7]
  jump to b1
b1:
  %7 = phi i32 b0 i32 undef, b2 %8
  branch %2 to b2, b3 merge b3 continue b2 unroll
b2:
  %8 = add i32 %7, %5 !nsw
  jump to b1
b3:
  switch %0 to b5, 4294967296 b4 merge b5 dontflatten
b4:
  exit.3
b5:
  call void @f1
  %9 = opaque.2 f32 %6, {bool, i32} zero !convergent !precise
  return %9
}
func @f1() void !dontinline {
b0:
  return
}
`;

it("prints what it has read", () => {
  expect(printModule(parse(EVERYTHING))).toBe(EVERYTHING);
});

it("gives a bare constant the type of its place, and names everything by position", () => {
  const text = printModule(parse("func @f(%byte: i8) bool {\n%small = ult bool %byte, 0xfe ; why\nreturn %small\n}"));
  expect(text).toBe("func @f0(%0: i8) bool {\nb0:\n  %1 = ult bool %0, i8 -2\n  return %1\n}\n");
});

it.each([
  ["%r = frob i32 %a", '"frob" is not an operation'],
  ["%r = neg int %a", '"int" is not a type'],
  ["%r = neg i32 %b", "%b is never defined"],
  ["%a = neg i32 1", "%a is defined twice"],
  ["%r = neg i32 %a !fast", "unknown flag"],
  ["%r = neg i32 %a %a", 'unexpected "%a"'],
])("refuses %s", (line, message) => {
  expect(() => parse(`func @f(%a: i32) {\n${line}\nreturn\n}`)).toThrow(message);
});
