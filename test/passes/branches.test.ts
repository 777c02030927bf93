import { describePass } from "./cases.js";

describePass("simplify-branches", {
  "folds a constant branch": `
    - branch false to then, done merge done
    - then: use %a
    - jump to done
    - done: %p = phi i32 entry %b, then %a
    - use %p
    + use %b`,
  "folds a constant switch, and falls through": `
    - switch 2 to done, 1 one, 2 two, 3 three merge done
    - one: use 1
    - jump to two
    - two:
      use 2
    - jump to three
    - three:
      use 3
    - jump to done
    - done:`,
  "swaps the arms of a negated branch": `
    - %n = not bool %c
    - branch %n to then, done merge done
    + branch %c to done, then merge done
      then: use %a
      jump to done
      done:`,
  "removes a loop that runs once": `
    - jump to loop
    - loop: jump to body merge done continue latch
    - body:
      use %a
    - jump to latch
    - latch: branch false to loop, done
    - done:`,
  "turns a break from a default-only switch into a selection": `
    - switch 0 to body merge done
    - body: branch %c to done, rest
    + branch %c to done, rest merge done
      rest: use %a
      jump to done
      done:`,
  "keeps the back edge of a one-trip loop that both breaks and continues": `
      jump to loop
      loop: branch %c to done, more merge done continue latch
      more: branch %d to latch, rest
      rest: use %a
      jump to latch
      latch: use %b
      branch false to loop, done
      done:`,
  "keeps a convergent operation on the way out of a loop inside it": `
      jump to loop
      loop: branch %c to leave, latch merge done continue latch
      leave: %r = opaque.2 i32 %a !convergent
      jump to done
      latch: jump to loop
      done: use %r`,
  "keeps an empty arm that a phi tells from the other": `
      branch %c to then, done merge done
      then: jump to done
      done: %p = phi i32 entry 1, then 2
      use %p`,
  "merges blocks without structure": [
    { target: { structured: false } },
    `
    - switch 5 to other, 5 next
    - other: use %b
    - jump to next
    - next:
      use %a`,
  ],
});

const diamond = (instruction: string, hint = "") => `
  branch %c to then, done merge done ${hint}
  then: %r = ${instruction}
  jump to done
  done: %p = phi i32 entry %b, then %r
  use %p`;

describePass("convert-ifs", {
  "selects between small arms": `
    - branch %c to done, else merge done
    - else:
      %r = udiv i32 %a, 3
    - jump to done
    - done: %p = phi i32 entry %b, else %r !nonuniform
    + %p = select i32 %c, %b, %r !nonuniform
      use %p`,
  "keeps a branch marked DontFlatten": diamond("neg i32 %a", "dontflatten"),
  "keeps a guarded division": diamond("udiv i32 %b, %a"),
  "keeps a guarded division by minus one": diamond("sdiv i32 %a, -1"),
  "keeps a guarded conversion": diamond("ftos i32 %x"),
  "keeps a guarded lane index": diamond("extractdynamic i32 %v, %a"),
  "keeps a guarded promise not to wrap": diamond("add i32 %a, 1 !nsw"),
  "keeps a guarded load": diamond("neg i32 %a\n%q = access *buffer i32 @buffer, 0\n%s = load i32 %q"),
  "keeps a guarded store": diamond("neg i32 %a\nstore @output, %r"),
  "keeps a convergent operation": diamond("neg i32 %a\n%s = opaque.2 f32 %x !convergent"),
  "keeps a costly arm": diamond("neg i32 %a\n%s = mul i32x4 %v, %w\n%t = mul i32x4 %s, %w"),
});

describePass("propagate-constants", {
  "finds a value that a loop never changes": `
      jump to loop
      loop:
    - %p = phi i32 entry 1, loop %n
    - %n = mul i32 %p, %p
    - use %n
    + use 1
      branch %c to loop, done merge done continue loop
      done:`,
  "ignores an edge that cannot run": `
      branch true to then, done merge done
      then: jump to done
      done:
    - %p = phi i32 entry %a, then 2
    - use %p
    + use 2`,
  "keeps values that change only on a later trip": `
      jump to loop
      loop: %p = phi i32 entry 0, loop %q
      %q = phi i32 entry 0, loop %r
      %r = phi i32 entry 0, loop 1
      use %p
      branch %c to loop, done merge done continue loop
      done:`,
});
