import { expect, it } from "vitest";
import { describePass, expand } from "./cases.js";
import { expectUnchanged } from "./harness.js";

const calledTwice = (flags = "") => `
  func @main(%a: i32) i32 {
  %r = call i32 @cube, %a
  %s = call i32 @cube, %r
  return %s
  }
  func @cube(%n: i32) i32 ${flags} {
  %square = mul i32 %n, %n
  %cube = mul i32 %square, %n
  return %cube
  }`;

describePass("inline", {
  "copies a function into each call": `
      func @main(%a: i32) i32 {
    - %r = call i32 @negate, %a
    - %s = call i32 @negate, %r
    + %r = neg i32 %a
    + %s = neg i32 %r
      return %s
      }
    - func @negate(%n: i32) i32 {
    - %r = neg i32 %n
    - return %r
    - }`,
  "initializes the callee's variables on each call": `
      func @main(%c: bool) {
    + %t = variable *local i32
      jump to loop
      loop:
    - call void @callee
    + store %t, 7
    + use %t
      branch %c to loop, done merge done continue loop
      done: return
      }
    - func @callee() {
    - %t = variable *local i32 7
    - use %t
    - return
    - }`,
  "keeps a function marked DontInline": calledTwice("!dontinline"),
  "keeps a function with two calls under preset=size": [{ preset: "size" }, calledTwice()],
  "keeps a function that calls itself": `
      func @main() {
      call void @again
      return
      }
      func @again() !dontinline {
      call void @again
      return
      }`,
});

describePass("inline,simplify-branches,number-values,dead-code", {
  "joins early returns with a phi": `
      func @main(%c: bool, %a: i32) i32 {
    - %r = call i32 @pick, %c, %a
    + branch %c to done, late merge done
    + late: use %a
    + jump to done
    + done: %r = phi i32 entry 1, late %a
      return %r
      }
    - func @pick(%c: bool, %a: i32) i32 {
    - branch %c to early, late merge late
    - early: return 1
    - late: use %a
    - return %a
    - }`,
  "keeps NonUniform on a copy of a parameter": `
      func @main(%a: i32) {
    - %r = neg i32 %a
    - call void @callee, %r
    - call void @callee, %r
    + %r = neg i32 %a !nonuniform
    + use %r
    + use %r
      return
      }
    - func @callee(%n: i32) {
    - %r = copy i32 %n !nonuniform
    - use %r
    - return
    - }`,
});

it("keeps a discard out of a continue construct, and says so", () => {
  const text = expand(`
    func @main(%c: bool) {
    jump to loop
    loop: branch %c to latch, done merge done continue latch
    latch: call void @discard
    jump to loop
    done: return
    }
    func @discard() {
    exit
    }`);
  const { remarks } = expectUnchanged("inline", text);
  expect(remarks.missed).toMatchObject([{ reason: expect.stringContaining("continue construct") }]);
});
