import { describe, expect, it } from "vitest";
import { expand } from "./cases.js";
import { run } from "./harness.js";

const load = (n: number, flags = "") => `%v${n} = load i8 %p${n} ${flags}\nuse %v${n}`;
const store = (n: number) => `store %p${n}, %byte`;

/** The accesses that are left, in order, where `%p0` to `%p3` are adjacent bytes from `scale * %a` on. */
function accessesAfter(body: string[], scale = 4) {
  const pointers = [0, 1, 2, 3].map((n) => `%i${n} = add i32 %base, ${n}\n%p${n} = access *buffer i8 @bytes, %i${n}`);
  const { text } = run(
    "coalesce-memory",
    expand(`
      @bytes = global *buffer [0 i8]
      @other = global *buffer i8
      func @main(%a: i32, %byte: i8) {
      %base = mul i32 %a, ${scale}
      ${[...pointers, ...body].join("\n")}
      return
      }`),
  );
  return text.match(/load \w+|store/g)!.join(", ");
}

describe("coalesce-memory", () => {
  it.each([
    ["merges loads in any order", [load(2), load(0), load(3), load(1)], "load i32"],
    ["merges stores in any order", [store(3), store(0), store(1), store(2)], "store"],
    ["touches no byte that the pieces did not", [load(0), load(1), load(3)], "load i16, load i8"],
    ["keeps a pair that is not aligned", [load(1), load(2)], "load i8, load i8"],
    ["keeps a volatile load", [load(0), load(1, "!volatile")], "load i8, load i8"],
    ["moves no load over a barrier", [load(0), "barrier", load(1)], "load i8, load i8"],
    ["moves no load over a store to its byte", [load(0), store(1), load(1)], "load i8, store, load i8"],
    ["moves no load over a store to another binding", [load(0), "store @other, 1", load(1)], "load i8, store, load i8"],
    ["moves no store over a load of its byte", [store(0), load(0), store(1)], "store, load i8, store"],
    [
      "moves no store over a load from another binding",
      [store(0), "%o = load i8 @other", store(1)],
      "store, load i8, store",
    ],
  ])("%s", (_, body, expected) => {
    expect(accessesAfter(body)).toBe(expected);
  });

  it.each([
    [2, "load i16, load i16"],
    [3, "load i8, load i8, load i8, load i8"],
  ])("merges only as far as a stride of %i proves", (scale, expected) => {
    expect(
      accessesAfter(
        [0, 1, 2, 3].map((n) => load(n)),
        scale,
      ),
    ).toBe(expected);
  });
});
