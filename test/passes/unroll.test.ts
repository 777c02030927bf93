import { expect, it } from "vitest";
import { MAX_UNROLLED } from "../../src/passes/flow/unroll.js";
import { describePass, expand } from "./cases.js";
import { run } from "./harness.js";

const loop = (limit: number | string, hint = "unroll", body = "use %i") => `
  jump to loop
  loop: %i = phi i32 entry 0, latch %n
  %more = ult bool %i, ${limit}
  branch %more to body, done merge done continue latch ${hint}
  body: ${body}
  jump to latch
  latch: %n = add i32 %i, 1
  jump to loop
  done: use %i`;

const becomes = (before: string, after: string) => `${before.replace(/^/gm, "-")}\n${after.replace(/^/gm, "+")}`;

describePass("unroll-loops,fold-constants,simplify-branches,dead-code", {
  "unrolls a marked loop": becomes(loop(2), "use 0\nuse 1\nuse 2"),
  "removes a loop that never runs, marked or not": becomes(loop(0, ""), "use 0"),
  "unrolls a loop whose body may continue": becomes(
    loop(3, "unroll", "%skip = eq bool %i, 1\nbranch %skip to latch, rest\nrest: use %i"),
    "use 0\nuse 2\nuse 3",
  ),
  "unrolls a loop that tests at its end, and swaps its phis at once": becomes(
    `jump to loop
     loop: %i = phi i8 entry 254, loop %n
     %p = phi i32 entry %a, loop %q
     %q = phi i32 entry %b, loop %p
     use %p
     %n = add i8 %i, 1
     %more = ne bool %n, 1
     branch %more to loop, done merge done continue loop unroll
     done:`,
    "use %a\nuse %b\nuse %a",
  ),
});

describePass("unroll-loops", {
  "keeps an unmarked loop": loop(2, ""),
  "keeps a loop marked DontUnroll": loop(1, "dontunroll"),
  "keeps a loop of unknown length": loop("%a"),
  "keeps a loop that may break": loop(2, "unroll", "branch %c to done, rest\nrest: use %i"),
  "keeps a marked loop under preset=size": [{ preset: "size" }, loop(2)],
});

const storing = (pointee: string, index: string, limit = 4) => `
  @narrow = global *buffer [0 ${pointee}]
  func @main(%a: i32, %piece: ${pointee}) {
    ${loop(limit, "", `%at = ${index}\n%p = access *buffer ${pointee} @narrow, %at\nstore %p, %piece`)}
    return
  }`;

it.each([
  ["stores neighbouring bytes", storing("i8", "add i32 %a, %i"), true],
  ["stores neighbouring shorts backwards", storing("i16", "sub i32 %a, %i"), true],
  ["stores every other byte", storing("i8", "mul i32 %i, 2"), false],
  ["stores bytes at an unknown distance", storing("i8", "mul i32 %i, %a"), false],
  ["stores words", storing("i32", "add i32 %a, %i"), false],
  ["stores more bytes than one access holds", storing("i8", "add i32 %a, %i", 17), false],
])("unrolls an unmarked loop only if its accesses may merge: one that %s", (_, text, unrolls) => {
  expect(run("unroll-loops", expand(text)).text.includes("continue")).toBe(!unrolls);
  expect(run("unroll-loops", expand(text), { preset: "size" }).text).toContain("continue");
});

it("leaves a marked loop to the driver if it both scales its counter and waits at a barrier", () => {
  const doubling = (body: string) =>
    loop(8, "unroll", body).replace("entry 0", "entry 1").replace("add i32", "shl i32");
  const stays = (text: string) => run("unroll-loops", expand(text)).text.includes("unroll");
  expect([doubling("barrier"), doubling("use %i"), loop(8, "unroll", "barrier")].map(stays)).toEqual([
    true,
    false,
    false,
  ]);
});

it("unrolls up to its growth limit, and says when it stops", () => {
  const trips = Math.floor(MAX_UNROLLED / 3);
  expect(run("unroll-loops", expand(loop(trips))).text).not.toContain("continue");
  const { text, remarks } = run("unroll-loops", expand(loop(trips + 1)));
  expect(text).toContain("unroll");
  expect(remarks.missed).toMatchObject([{ reason: expect.stringContaining(String(MAX_UNROLLED)) }]);
});
