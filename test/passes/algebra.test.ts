// What surrounds the rules. algebra-rules.test.ts checks each rule itself.
import { Op } from "../../src/ir/op.js";
import { describePass } from "./cases.js";

describePass("simplify-algebra", {
  "applies one rule to the result of another": `
    - %s = add i32 %a, 3
    - %r = sub i32 %s, 3
    - use %r
    + use %a`,
  "drops a promise not to wrap that the new sum has not earned": `
    - %s = add i32 %a, 1 !nsw
    - %r = add i32 %s, 0x7fffffff !nsw
    + %r = add i32 %a, 0x80000000
      use %r`,
  "keeps the result non-uniform": `
    - %r = udiv i32 %a, 4 !nonuniform
    + %r = lshr i32 %a, 2 !nonuniform
      use %r`,
  "does not relax the precision of what it fuses": `
    - %s = mul i32 %a, 3
    - %r = mul i32 %s, 5 !relaxed
    + %r = mul i32 %a, 15
      use %r`,
  "shifts by a count of another width": `
    - %s = shl i32 %a, i8 3
    - %r = shl i32 %s, i64 4
    + %r = shl i32 %a, 7
      use %r`,
  "builds no more than it frees": `
      %s = mul i32 %a, %b
      %t = mul i32 %a, 5
      %r = add i32 %s, %t
      use %r, %s, %t`,
  "builds only what the target has": [
    { target: { supports: (op) => op !== Op.UMin } },
    `
      %less = ult bool %a, %b
      %r = select i32 %less, %a, %b
      use %r`,
  ],
  "keeps a signed division by a power of two": `
      %q = sdiv i32 %a, 4
      %r = srem i32 %a, 4
      use %q, %r`,
  "keeps a constant whose lanes differ": `
      %r = mul i32x4 %v, (1, 1, 1, 2)
      use %r`,
  "takes no shortcut past a NaN, an infinity or the sign of zero": `
      %0 = fadd f32 %x, 0
      %1 = fmul f32 %x, 0
      %2 = fsub f32 %x, %x
      %3 = fsub f32 0, %x
      %4 = foeq bool %x, %x
      %5 = fdiv f32 %x, 3
      use %0, %1, %2, %3, %4, %5`,
  "keeps a precise operation under math=relaxed": [
    { math: "relaxed" },
    `
      %r = fadd f32 %x, 0 !precise
      use %r`,
  ],
  "keeps what feeds an invariant output under math=relaxed": [
    { math: "relaxed" },
    `
      @position = global *output f32 !invariant
      func @main(%x: f32) {
      %r = fadd f32 %x, 0
      store @position, %r
      return
      }`,
  ],
  "keeps a multiply that must flush denormals": [
    { target: { flushesDenormals: () => true } },
    `
      %r = fmul f32 %x, 1
      use %r`,
  ],
});
