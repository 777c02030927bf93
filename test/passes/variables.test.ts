import { describePass } from "./cases.js";

describePass("promote-variables", {
  "joins stores with a phi": `
    - %t = variable *local i32 7 !relaxed
      branch %c to then, done merge done
      then:
    - store %t, %a
      jump to done
      done:
    - %r = load i32 %t
    + %r = phi i32 entry 7, then %a !relaxed
      use %r`,
  "carries a value around a loop, undefined at first": `
    - %t = variable *local i32
      jump to loop
      loop:
    - %r = load i32 %t
    + %r = phi i32 entry undef, loop %s
      %s = add i32 %r, 1
    - store %t, %s
      branch %c to loop, done merge done continue loop
      done:`,
  "reaches lanes at constant and variable indices": `
    - %t = variable *local i32x4
    - store %t, %v
    - %p = access *local i32 %t, %a
    - store %p, %b
    - %q = access *local i32 %t, 3
    - %r = load i32 %q
    + %n = insertdynamic i32x4 %v, %b, %a
    + %r = extract i32 %n [3]
      use %r`,
  "keeps an array with a variable index, or one out of bounds": `
      %t = variable *local [4 i32]
      %u = variable *local [4 i32]
      %p = access *local i32 %t, %a
      %q = access *local i32 %u, 4
      store %p, 1
      store %q, 1`,
  "keeps a volatile variable, and one whose address escapes": `
      %t = variable *local i32 !volatile
      %u = variable *local i32
      store %t, 1
      use %u`,
  "keeps a variable with a volatile access": `
      %t = variable *local i32
      store %t, 1 !volatile`,
  "keeps a handle that would need a phi": `
      %t = variable *local opaque
      %one = opaque.2 opaque
      store %t, %one
      branch %c to then, done merge done
      then: %two = opaque.3 opaque
      store %t, %two
      jump to done
      done: %r = load opaque %t
      use %r`,
});

describePass("split-aggregates", {
  "gives a part its own variable and its share of the initializer": `
    - %t = variable *local {f32, [2 i32]} (1, (2, 3))
    - %p = access *local i32 %t, 1, %a
    + %t = variable *local [2 i32] (2, 3)
    + %p = access *local i32 %t, %a
      %r = load i32 %p
      use %r`,
  "splits whole loads": `
    - %t = variable *local {i32, f32}
    - %p = access *local i32 %t, 0
    + %q = variable *local f32
    + %p = variable *local i32
      store %p, %a
    - %r = load {i32, f32} %t
    + %0 = load i32 %p
    + %1 = load f32 %q
    + %r = construct {i32, f32} %0, %1
      use %r`,
  "keeps a large array that is loaded whole": `
      %t = variable *local [65 i32]
      %p = access *local i32 %t, 0
      store %p, %a
      %r = load [65 i32] %t
      use %r`,
  "keeps an array with one variable index": `
      %t = variable *local [2 i32]
      %p = access *local i32 %t, 0
      %q = access *local i32 %t, %a
      use %p, %q`,
});

describePass("localize-globals", {
  "makes a private variable local, with its initializer": `
      @g = global *private i32 5
      func @main() i32 {
    - %r = load i32 @g
    + %t = variable *local i32 5
    + %r = load i32 %t
      return %r
      }`,
  "keeps one that a callee uses, and a shared one": `
      @g = global *private i32
      @s = global *shared i32
      func @main() {
      store @g, 1
      store @s, 1
      call void @callee
      return
      }
      func @callee() {
      %r = load i32 @g
      use %r
      return
      }`,
  "keeps one that lasts from call to call": `
      @g = global *private i32 0
      func @main() {
      call void @count
      call void @count
      return
      }
      func @count() {
      %r = load i32 @g
      %s = add i32 %r, 1
      store @g, %s
      return
      }`,
});

describePass("split-aggregates", {
  "expands a copy into part of a local": `
      %t = variable *local i32x2
      %p = access *local i32 %t, 1
    - copymemory %p, @private
    + %0 = load i32 @private
    + store %p, %0`,
  "keeps a copy from coherent memory": `
      %t = variable *local i32x2
      %p = access *local i32 %t, 1
      copymemory %p, @coherent`,
});

/** Copies a buffer's array to a local, and reads that after `between`. */
const copying = (between: string, { direct = false } = {}) => `
  @source = global *buffer [4 i32]
  @sink = global *buffer i32
  func @main(%a: i32) i32 {
  ${direct ? "-" : ""} %t = variable *local [4 i32]
  ${direct ? "-" : ""} %all = load [4 i32] @source
  ${direct ? "-" : ""} store %t, %all
  ${between}
  ${direct ? "+ %p = access *buffer i32 @source, %a\n-" : ""} %p = access *local i32 %t, %a
  %r = load i32 %p
  return %r
  }`;

describePass("propagate-copies", {
  "reads an array from where it was copied": copying("", { direct: true }),
  "keeps the copy if any buffer is written": copying("store @sink, 1"),
  "keeps the copy across a barrier": copying("barrier"),
  "keeps a copy that is then changed": copying("%q = access *local i32 %t, 0\nstore %q, 1"),
  "turns the only store of a constant into an initializer, and shares it": `
    - %t = variable *local [2 i32]
    - %u = variable *local [2 i32] (4, 5)
    - store %t, (4, 5)
    + %t = variable *local [2 i32] (4, 5)
      %p = access *local i32 %t, %a
    - %q = access *local i32 %u, %b
    + %q = access *local i32 %t, %b
      %r = load i32 %p
      %s = load i32 %q
      use %r, %s`,
  "keeps a store over an initializer": `
      %t = variable *local [2 i32] (1, 2)
      %p = access *local i32 %t, %a
      %r = load i32 %p
      store %t, (4, 5)
      use %r`,
});
