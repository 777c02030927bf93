import { expect, it } from "vitest";
import { describeWith } from "../support/index.js";
import { compute, expectSameBytes, linesWith, trials, type Shader } from "./harness.js";

/** The body has `a` and `b`, and leaves its result in `r`. */
function lowered(body: string, declarations = "", flags = "-T cs_6_2"): Shader {
  const source = `uint4 w = words.Load4(at);
    uint64_t a = (uint64_t(w.y) << 32 | w.x) >> (id & 63), b = uint64_t(w.w) << 32 | w.z, r;
    ${body}
    words.Store2(at + 16, uint2(r, r >> 32));`;
  return { ...compute(source, declarations, flags), options: { int64: "lower", verify: true } };
}

const FILLED = "for (uint k = 0; k < 6; k++) t[k] = a * k + b; t[w.x % 6] ^= a; r = t[w.y % 6] + t[2];";
const RUNNABLE = {
  "a local array": lowered(`uint64_t t[6]; ${FILLED}`),
  "a static array": lowered(FILLED, "static uint64_t t[6];"),
  "a table of constants": lowered(
    "r = a + table[w.x % 3];",
    "static const uint64_t table[3] = { 0x428a2f98d728ae22ull, 0, 0xffffffff00000001ull };",
  ),
  "accesses to a raw buffer": lowered(
    `uint64_t2 v = words.Load<uint64_t2>(at); r = v.x + words.Load<uint64_t>(at + 24);
     words.Store<uint64_t2>(at, uint64_t2(v.y, v.x * a)); words.Store<uint64_t>(at + 24, b);`,
    "",
    "-T cs_6_3",
  ),
  "counts and searches": lowered(
    `uint64_t up = b << (id & 63);
     r = countbits(a) | (firstbitlow(up) & 255) << 8 | (firstbithigh(a) & 255) << 16 | firstbithigh(int64_t(~a)) << 24;
     r |= uint64_t(firstbithigh(int64_t(a))) << 32;`,
  ),
  "a multiply and add": lowered("r = mad(a, b, ~a) ^ uint64_t(mad(int64_t(b), int64_t(b), int64_t(a)));"),
};

const SHADERS = {
  ...RUNNABLE,
  waves: lowered(
    `r = WaveReadLaneAt(a, w.x & 3) ^ WaveReadLaneFirst(b) ^ WaveActiveBitOr(a) ^ WaveActiveSum(a) ^ WavePrefixSum(b);
     r ^= WaveActiveMin(a) ^ uint64_t(WaveActiveMax(int64_t(b))) ^ uint64_t(WaveActiveAllEqual(a));`,
  ),
  marked: lowered(
    "r = a * b; if (w.x & 1) { uint t[6]; for (uint k = 0; k < 6; k++) t[k] = w.y + k; t[w.z % 6]++; r += t[w.w % 6]; }",
    "",
    "-T cs_6_6 -enable-lifetime-markers",
  ),
  product: lowered("r = WaveActiveProduct(a);"),
  shared: lowered(
    "slots[id] = a; GroupMemoryBarrierWithGroupSync(); r = slots[w.x & 63];",
    "groupshared uint64_t slots[64];",
  ),
};

describeWith(["dxc", "llvm"], "int64=lower on DXIL", () => {
  const trial = trials(SHADERS);

  it.each([...Object.keys(RUNNABLE), "waves"] as (keyof typeof SHADERS)[])("drops Int64 from %s", (name) => {
    const result = trial(name);
    expect(result.report.missed.filter(({ pass }) => pass === "lower-int64")).toEqual([]);
    expect(linesWith(result.after, /i64/)).toEqual([]);
    expect(result.report.featuresRemoved).toContain("Int64");
    if (name in RUNNABLE) for (const seed of [1, 2]) expectSameBytes(result, seed);
  });

  it("finds nothing in the way in a lifetime marker", () => {
    const { after, report } = trial("marked");
    expect(after).toContain("llvm.lifetime.start(i64");
    expect(report).toMatchObject({ missed: [], featuresRemoved: ["Int64"] });
  });

  it.each([
    ["product", /waveActiveOp.* word by word/],
    ["shared", /slots.* cannot change/],
  ] as const)("says what is in the way of %s", (name, reason) => {
    expect(trial(name).report.missed).toContainEqual(
      expect.objectContaining({ reason: expect.stringMatching(reason) }),
    );
  });
});
