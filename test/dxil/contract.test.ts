// What must not be done to DXIL, each beside the nearest thing that may.
import { expect, it } from "vitest";
import { describeWith } from "../support/index.js";
import { forceThroughWriter } from "../support/rewrite.js";
import { compute, expectSameBytes, expectUntouched, linesWith, never, trials } from "./harness.js";

const twoLoads = (buffer: string, between = "") =>
  `uint a = ${buffer}.Load(at); ${between} words.Store(at + 16, a * ${buffer}.Load(at + 4));`;
const smallBranch = (hint: string) =>
  compute(`uint x = words.Load(at); ${hint} if (x > id) x = x * 3 ^ id; words.Store(at, x);`, "", "-T cs_6_2 -Od");
const timesOne = (qualifier: string) =>
  compute(`${qualifier} float x = asfloat(words.Load(at)) * float(1 + min(id, 0u)); words.Store(at, asuint(x));`);

describeWith(["dxc", "llvm"], "the contract, in DXIL", () => {
  const trial = trials({
    plain: compute(twoLoads("words")),
    coherent: compute(twoLoads("seen"), "globallycoherent RWByteAddressBuffer seen;"),
    "coherent, annotated": compute(twoLoads("seen"), "globallycoherent RWByteAddressBuffer seen;", "-T cs_6_6"),
    barrier: compute(twoLoads("words", "DeviceMemoryBarrier();")),
    "another binding's store": compute(twoLoads("words", "other.Store(id * 4, 1);"), "RWByteAddressBuffer other;"),
    atomic: compute(twoLoads("words", "words.InterlockedAdd(id * 4, 1);")),
    "wave operation": compute(twoLoads("words", "a = WaveActiveMax(a);")),
    status: compute(
      "uint s; uint a = words.Load(at, s); words.Store(at + 16, a * words.Load(at + 4) + CheckAccessFullyMapped(s));",
    ),
    "wrap of the address": compute("words.Store(at + 8, words.Load(0xfffffffc) * 3 + words.Load(0));"),
    "wrap of a sum": compute("words.Store(at + 8, words.Load(id * 4 - 4) * 3 + words.Load(id * 4));"),
    halves: compute(
      "words.Store(at, words.Load<uint16_t>(at + 4) * words.Load<uint16_t>(at + 6));",
      "",
      "-T cs_6_2 -enable-16bit-types",
    ),
    branch: smallBranch(""),
    hinted: smallBranch("[branch]"),
    fast: timesOne(""),
    precise: timesOne("precise"),
    flushing: { ...timesOne(""), flags: "-T cs_6_2 -denorm ftz" },
    break: compute(`uint x = words.Load(at) + min(id, 0u);
      for (;;) if (WaveReadLaneFirst(x) == x) { words.Store(at, WaveActiveSum(x)); break; }`),
    derivative: {
      flags: "-T ps_6_0",
      source: `float4 main(float x : X) : SV_Target {
        float slope = x; if (x > min(uint(x), 0u)) slope = ddx(x);
        return float4(slope, ddx(x), 0, 0); }`,
    },
    "zero divisor": compute("words.Store(at, words.Load(at) / min(id, 0u));"),
    "index out of range": compute(
      "board[id] = id; words.Store(at, board[64 + min(id, 0u)]);",
      "groupshared uint board[64];",
    ),
    "array, unsplit": {
      ...compute("uint t[2]; t[min(id, 0u)] = id; t[1] = at; words.Store(at, t[1 - min(at, 0u)] * t[min(at, 0u)]);"),
      options: { skip: "split-aggregates" },
    },
    uninitialized: compute(
      "uint t[2]; t[min(id, 0u)] = id; words.Store2(at, uint2(t[1 - min(at, 0u)], t[1 - min(id, 0u)] + id));",
    ),
    "constant buffer index": compute(
      "words.Store(at, table[9 + min(id, 0u)]);",
      "cbuffer Constants { uint table[4]; };",
    ),
    "infinite operand": compute("words.Store(at, asuint(log2(asfloat(0x7f800000 + min(id, 0u)))));"),
    "row and bias": {
      flags: "-T ps_6_0",
      source: `Texture2D image; SamplerState filter;
        float4 main(float2 uv[2] : UV, uint id : ID) : SV_Target {
          return image.SampleBias(filter, uv[5 + min(id, 0u)], float(20 + min(id, 0u))); }`,
    },
    "wide product": compute("words.Store(at, uint(uint64_t(words.Load(at)) * words.Load(at + 4) >> 32));"),
    "endless loop": compute(`for (;;) { words.Store(at, id); if (${never("id")}) break; }`),
    "last store of an output": {
      flags: "-T gs_6_0",
      source: `struct V { float4 p : SV_Position; };
        [maxvertexcount(1)] void main(point V v[1], uint id : SV_PrimitiveID, inout PointStream<V> stream) {
          if (${never("id")}) stream.Append(v[0]); }`,
    },
    "last use of a library's resource": {
      flags: "-T lib_6_3",
      source: `RWByteAddressBuffer words; export void f(uint id) { if (${never("id")}) words.Store(0, id); }`,
    },
  });
  const loadsIn = (name: Parameters<typeof trial>[0]) => linesWith(trial(name).after, /rawBufferLoad/).length;

  it("merges two plain loads", () => {
    expect(loadsIn("plain")).toBe(1);
    expectSameBytes(trial("plain"));
  });

  it.each([
    "coherent",
    "coherent, annotated",
    "barrier",
    "another binding's store",
    "atomic",
    "wave operation",
    "status",
    "wrap of the address",
    "wrap of a sum",
  ] as const)("merges no loads, and changes no byte: %s", (name) => {
    expectUntouched(trial(name));
  });

  it("reads back the wide product that it writes", () => {
    const { input, output, after } = trial("wide product");
    expect(linesWith(after, /; UMul/)).toHaveLength(1);
    expectSameBytes({ input, output: forceThroughWriter(output) });
  });

  it("merges 16-bit loads only when given leave", () => {
    expect(loadsIn("halves")).toBe(2);
    expect(trial("halves").report.missed[0].hint).toContain("bounds=assume");
  });

  it("turns a small branch into a select, unless it is marked [branch]", () => {
    expect(linesWith(trial("branch").after, /= select/)).toHaveLength(1);
    expect(linesWith(trial("hinted").after, /br i1 .*dx.controlflow.hints/)).toHaveLength(1);
  });

  it("drops a multiply by one, unless it is precise or flushes denormals", () => {
    expect(linesWith(trial("fast").after, /fmul/)).toEqual([]);
    expect(linesWith(trial("precise").after, /fmul float .*1.0/)).toHaveLength(1);
    expect(linesWith(trial("flushing").after, /fmul fast float .*1.0/)).toHaveLength(1);
  });

  it("keeps the branch that holds a wave operation inside its loop", () => {
    const { before, after } = trial("break");
    expect(linesWith(after, /load .*dx\.break\.cond/)).toHaveLength(1);
    expect(linesWith(after, /br i1/)).toHaveLength(linesWith(before, /br i1/).length);
  });

  it("neither moves nor merges derivatives", () => {
    const { before, after } = trial("derivative");
    const shape = (listing: string) => linesWith(listing, /br i1|DerivCoarseX/).map((line) => line.includes("br i1"));
    expect(shape(after)).toEqual(shape(before));
    expect(after).not.toBe(before);
  });

  it.each([
    "zero divisor",
    "index out of range",
    "array, unsplit",
    "uninitialized",
    "constant buffer index",
    "infinite operand",
    "row and bias",
  ] as const)("leaves nothing that the validator refuses: %s", (name) => {
    expect(linesWith(trial(name).after, /UMin/)).toEqual([]);
  });

  it("keeps the value of a constant that it hides from the validator", () => {
    expect(linesWith(trial("index out of range").after, /select i1 true, i32 64, i32 64/)).toHaveLength(1);
  });

  it.each(["endless loop", "last store of an output", "last use of a library's resource"] as const)(
    "returns the input, and says why, where the container could not follow: %s",
    (name) => {
      expectUntouched(trial(name));
      expect(trial(name).report.missed[0].reason).toMatch(name === "endless loop" ? /never ends/ : /last use/);
    },
  );
});
