import { describePass } from "./cases.js";

describePass("number-values", {
  "merges mirrored operations": `
      %r = slt bool %a, %b
    - %s = sgt bool %b, %a
    - use %r, %s
    + use %r, %r`,
  "keeps only the promises that both made, and NonUniform from either": `
    - %r = add i32 %a, %b !nsw !nuw
    - %s = add i32 %b, %a !nuw !nonuniform
    - use %r, %s
    + %r = add i32 %a, %b !nuw !nonuniform
    + use %r, %r`,
  "moves NonUniform from a copy to its source": `
    - %r = neg i32 %a
    - %s = copy i32 %r !nonuniform
    + %s = neg i32 %a !nonuniform
      use %s`,
  "removes a phi of one value": `
      branch %c to then, done merge done
      then: jump to done
      done:
    - %p = phi i32 entry %a, then undef
    - use %p
    + use %a`,
  "keeps a phi whose one value is not defined on every path": `
      branch %c to then, done merge done
      then: %r = neg i32 %a
      jump to done
      done: %p = phi i32 entry undef, then %r
      use %p`,
  "keeps like phis of different blocks": `
      branch %c to then, middle merge middle
      then: jump to middle
      middle: %p = phi i32 entry 1, then 2
      branch %d to again, done merge done
      again: jump to done
      done: %q = phi i32 middle 1, again 2
      use %p, %q`,
  "keeps operations that differ in order, precision, lane or opcode": `
      %0 = sub i32 %a, %b
      %1 = sub i32 %b, %a
      %2 = fmul f32 %x, %y
      %3 = fmul f32 %x, %y !precise
      %4 = fmul f32 %x, %y !relaxed
      %5 = extract i32 %v [0]
      %6 = extract i32 %v [1]
      %7 = opaque.1 i32 %a
      %8 = opaque.2 i32 %a
      use %0, %1, %2, %3, %4, %5, %6, %7, %8`,
  "keeps a value that only one arm computes": `
      branch %c to then, done merge done
      then: %r = neg i32 %a
      use %r
      jump to done
      done: %s = neg i32 %a
      use %s`,
  "merges convergent operations that the same lanes reach": `
      %r = opaque.2 i32 %a !convergent
    - %s = opaque.2 i32 %a !convergent
    - use %r, %s
    + use %r, %r`,
  "keeps convergent operations across a demotion or a branch": `
      %r = opaque.2 i32 %a !convergent
      opaque.3 void !effect
      %s = opaque.2 i32 %a !convergent
      branch %c to then, done merge done
      then: %t = opaque.2 i32 %a !convergent
      use %r, %s, %t
      jump to done
      done:`,
});
