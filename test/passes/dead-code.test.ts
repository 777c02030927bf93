import { describePass } from "./cases.js";

describePass("dead-code", {
  "drops unused values, loads and convergent operations": `
    - %r = load i32 @private
    - %s = add i32 %r, 1
    - %t = opaque.2 i32 %s !convergent`,
  "drops stores to variables that nothing reads": `
    - %t = variable *local i32
    - store %t, 1
    - store @private, 1
      store @output, 1`,
  "drops a branch that decides nothing": `
    - branch %c to then, done merge done
    - then: jump to done
    - done: %p = phi i32 entry 1, then 2
    + jump to done
    + done:`,
  "drops a loop that computes nothing": `
      jump to loop
      loop:
    - %i = phi i32 entry 0, loop %n
    - %n = add i32 %i, 1
    - %more = ult bool %n, %a
    - branch %more to loop, done merge done continue loop
    + jump to done
      done:`,
  "keeps volatile accesses and effects": `
      %t = variable *local i32 !volatile
      store %t, 1
      %r = load i32 @coherent
      barrier`,
  "keeps a volatile store to a plain variable": `
      %t = variable *local i32
      store %t, 1 !volatile`,
  "keeps a store that another function reads": `
      @g = global *private i32
      func @main() i32 {
      store @g, 1
      %r = call i32 @read
      return %r
      }
      func @read() i32 {
      %r = load i32 @g
      return %r
      }`,
  "keeps a branch that picks a value": `
      branch %c to then, done merge done
      then: jump to done
      done: %p = phi i32 entry 1, then 2
      use %p`,
  "keeps a branch that returns": `
      branch %c to then, done merge done
      then: return
      done: use %a`,
  "keeps the breaks and continues of a live loop": `
      jump to loop
      loop: jump to first merge done continue latch
      first: branch %c to leave, second merge second
      leave: jump to done
      second: switch %a to third, 1 skip merge third
      skip: jump to latch
      third: use %a
      jump to latch
      latch: jump to loop
      done:`,
});
