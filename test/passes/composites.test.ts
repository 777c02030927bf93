import { describePass } from "./cases.js";

describePass("simplify-composites", {
  "takes a lane from where it came": `
    - %s = shuffle i32x4 %v, %w [0, 6, 1, 2]
    - %t = insert i32x4 %a, %s [0]
    - %r = extract i32 %t [1]
    + %r = extract i32 %w [2]
      use %r`,
  "makes one shuffle of a construct": `
    - %0 = extract i32 %w [3]
    - %1 = extract i32 %v [0]
    - %r = construct i32x3 %0, %1, %0
    + %r = shuffle i32x3 %w, %v [3, 4, 3]
      use %r`,
  "drops shuffles that cancel": `
    - %s = shuffle i32x4 %v, %v [3, 2, 1, 0]
    - %r = shuffle i32x4 %s, %w [3, 2, 1, 0]
    - use %r
    + use %v`,
  "fixes a lane that is constant and in bounds": `
    - %r = extractdynamic i32 %v, 3
    + %r = extract i32 %v [3]
      %s = extractdynamic i32 %v, 4
      use %r, %s`,
  "scales by a scalar in place of its splat, still precise": `
      %f = bitcast f32x4 %v
    - %s = construct f32x4 %x, %x, %x, %x
    - %r = fmul f32x4 %s, %f !precise
    + %r = scale f32x4 %f, %x !precise
      use %r`,
  "joins access chains, still non-uniform": `
      func @main(%base: *buffer [4 i32x2], %a: i32) {
    - %p = access *buffer i32x2 %base, %a !nonuniform
    - %q = access *buffer i32 %p, 1
    + %q = access *buffer i32 %base, %a, 1 !nonuniform
      use %q
      return
      }`,
  "makes one construct of a struct filled part by part": `
    - %s = insert {i32, f32} %a, undef [0]
    - %r = insert {i32, f32} %x, %s [1]
    + %r = construct {i32, f32} %a, %x
      use %r`,
  "looks past an insert elsewhere, but not one inside the part": `
      %s = opaque [2 [2 i32]]
      %t = insert [2 [2 i32]] %a, %s [0, 1]
    - %past = extract i32 %t [0, 0]
    + %past = extract i32 %s [0, 0]
      %inside = extract [2 i32] %t [0]
      use %past, %inside`,
  "drops a struct that is put together as it was": `
      %s = opaque {i32, f32}
    - %0 = extract i32 %s [0]
    - %1 = extract f32 %s [1]
    - %r = construct {i32, f32} %0, %1
    - use %r
    + use %s`,
  "keeps an array made of the start of a longer one": `
      %s = opaque [3 i32]
      %0 = extract i32 %s [0]
      %1 = extract i32 %s [1]
      %r = construct [2 i32] %0, %1
      use %r`,
});

/** Two lanes of `%v`, each through its own operation, in one vector. */
const perLane = (first: string, second: string) => `
  %0 = extract i32 %v [0]
  %1 = extract i32 %v [1]
  %2 = ${first}
  %3 = ${second}
  %r = construct f32x2 %2, %3
  use %r`;

describePass("gather-lanes", {
  "gathers a chain of operations, with their constants": `
      func @main(%v: i32x2) f32x2 {
    - %0 = extract i32 %v [0]
    - %1 = extract i32 %v [1]
    - %2 = lshr i32 %0, 8
    - %3 = lshr i32 %1, 16
    - %4 = utof f32 %2 !precise
    - %5 = utof f32 %3 !precise
    - %r = construct f32x2 %4, %5
    + %s = lshr i32x2 %v, (8, 16)
    + %r = utof f32x2 %s !precise
      return %r
      }`,
  "keeps lanes with different operations": perLane("utof f32 %0", "stof f32 %1"),
  "keeps lanes with different precision": perLane("utof f32 %0 !relaxed", "utof f32 %1"),
  "keeps a lane that is also used alone": perLane("utof f32 %0", "utof f32 %1\nuse %3"),
  "keeps lanes of different blocks": perLane("utof f32 %0", "utof f32 %1\njump to next\nnext:"),
});

describePass("dead-lanes", {
  "drops an insert that nothing reads": `
    - %s = insert i32x4 %a, %v [3]
    - %t = add i32x4 %s, %w
    + %t = add i32x4 %v, %w
      %r = extract i32 %t [0]
      use %r`,
  "keeps a lane of a divisor": `
      %s = insert i32x4 1, %v [3]
      %t = udiv i32x4 %w, %s
      %r = extract i32 %t [0]
      use %r`,
  "keeps a lane that a loop rotates into view": `
      %s = insert i32x4 %a, %v [3]
      jump to loop
      loop: %p = phi i32x4 entry %s, loop %n
      %n = shuffle i32x4 %p, %p [1, 2, 3, 0]
      branch %c to loop, done merge done continue loop
      done: %r = extract i32 %p [0]
      use %r`,
  "keeps a lane that a variable index may read": `
      %s = insert i32x4 %a, %v [3]
      %r = extractdynamic i32 %s, %b
      use %r`,
});
