import { describePass } from "./cases.js";

/** Loads `%p` on both sides of `between`. */
function reloading(base: string, between: string, { reused = false } = {}) {
  return `
    %p = access *${base}, %a
    %r = load i32 %p
    ${between}
    ${reused ? "-" : ""} %s = load i32 %p
    ${reused ? "- use %r, %s\n+ use %r, %r" : "use %r, %s"}`;
}

const storing = (base: string, index: string) => `%q = access *${base}, ${index}\nstore %q, %b`;
const BUFFER = "buffer i32 @buffer";
const SHARED = "shared i32 @shared";

describePass("forward-loads", {
  "reuses a load across a store to other memory": reloading(BUFFER, storing(SHARED, "%a"), { reused: true }),
  "reuses a load across a store to a restricted binding": reloading(BUFFER, storing("buffer i32 @restricted", "%b"), {
    reused: true,
  }),
  "reuses a load across a store to the next element": reloading(
    SHARED,
    `%n = add i32 %a, 1\n${storing(SHARED, "%n")}`,
    { reused: true },
  ),
  "reuses an input across a barrier": reloading("constant i32 @input", "barrier", { reused: true }),
  "reloads after a store to another binding": reloading(
    BUFFER,
    `%n = add i32 %a, 1\n${storing("buffer i32 @other", "%n")}`,
  ),
  "reloads after a store at an unknown index": reloading(SHARED, storing(SHARED, "%b")),
  "reloads after a store through an unknown pointer": reloading(SHARED, "%q = opaque *unknown i32\nstore %q, %b"),
  "reloads after a barrier": reloading(SHARED, "barrier"),
  "reloads after a volatile store": reloading(SHARED, "store @coherent, 1"),
  "reloads after a store in one arm": reloading(
    SHARED,
    `
      branch %c to then, done merge done
      then: store %p, %b
      jump to done
      done:`,
  ),
  "reloads coherent memory, and stores to it again": `
      %r = load i32 @coherent
      %s = load i32 @coherent
      store @coherent, %s
      store @coherent, %s
      use %r`,
  "reloads where two descriptors of an array may be one buffer": `
      @buffers = global *buffer [2 {i32}]
      func @main() {
      %p = access *buffer i32 @buffers, 0, 0
      %q = access *buffer i32 @buffers, 1, 0
      %r = load i32 %p
      store %q, 1
      %s = load i32 %p
      use %r, %s
      return
      }`,
  "reloads where shared blocks overlap": `
      @one = global *shared i32 !aliased
      @two = global *shared i32 !aliased
      func @main() {
      store @one, 1
      store @two, 2
      %r = load i32 @one
      use %r
      return
      }`,
  "reloads what an inner loop stores later": `
      store @private, 0
      jump to outer
      outer: %r = load i32 @private
      use %r
      branch %c to inner, done merge done continue latch
      inner: store @private, %a
      branch %d to inner, after merge after continue inner
      after: jump to latch
      latch: jump to outer
      done:`,
  "forwards a store through a loop that leaves it alone": `
      store @private, %a
      jump to loop
      loop: store @output, %b
    - %r = load i32 @private
    - use %r
    + use %a
      branch %c to loop, done merge done continue loop
      done:`,
  "forwards a lane of a stored vector": `
      %t = variable *local i32x4
      store %t, %v
      barrier
    - %p = access *local i32 %t, 2
    - %r = load i32 %p
    + %r = extract i32 %v [2]
      use %r`,
  "reloads a local whose address has escaped": `
      %t = variable *local i32
      store %t, %a
      opaque void %t !writes !effect
      %r = load i32 %t
      use %r`,
  "does not forward a store that may be out of bounds": `
      ${storing(BUFFER, "%a")}
      %r = load i32 %q
      use %r`,
  "forwards it under bounds=assume": [
    { bounds: "assume" },
    `
      ${storing(BUFFER, "%a")}
    - %r = load i32 %q
    - use %r
    + use %b`,
  ],
  "drops a store of what was just loaded": `
    - %r = load i32 @private
    - store @private, %r`,
  "keeps a store that restores an older value": `
      %r = load i32 @private
      store @private, %a
      store @private, %r`,
  "reads an input once for both arms, but not at an unknown index": `
      %p = access *constant i32 @input, 1
      %q = access *constant i32 @input, %a
    + %r = load i32 %p
      branch %c to then, else merge done
      then:
    - %r = load i32 %p
      %s = load i32 %q
      use %r, %s
      jump to done
      else:
    - %t = load i32 %p
      %u = load i32 %q
    - use %t, %u
    + use %r, %u
      jump to done
      done:`,
});

describePass("forward-loads,number-values", {
  "reloads a local that a loop stores to through a copy of its address": `
      %t = variable *local i32
    - %p = copy *local i32 %t
      store %t, 1
      jump to loop
      loop: %r = load i32 %t
      %s = add i32 %r, 1
    - store %p, %s
    + store %t, %s
      use %s
      branch %c to loop, done merge done continue loop
      done:`,
});
