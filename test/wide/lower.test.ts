import { expect, it } from "vitest";
import { optimize, type Options } from "../../src/engine/index.js";
import {
  assemble,
  compileGlsl,
  describeWith,
  expectSameBehaviour,
  expectSameInterface,
  expectValid,
  spirvDis,
} from "../support/index.js";

const SUBGROUP = ["vote", "arithmetic", "ballot", "shuffle", "shuffle_relative", "clustered", "quad"];

/** The body has `a` and `b`, and hands its results to `put`. */
function shader(declarations: string, body: string, flags: string[] = []) {
  const source = `#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_shader_atomic_int64 : require
    #extension GL_EXT_shader_subgroup_extended_types_int64 : require
    ${SUBGROUP.map((name) => `#extension GL_KHR_shader_subgroup_${name} : require`).join("\n")}
    #extension GL_ARB_shader_clock : require
    layout(local_size_x = 64) in;
    layout(binding = 0) readonly buffer In { uvec4 words[]; };
    layout(binding = 1) writeonly buffer Out { uvec2 result[]; };
    uint at;
    void put(uint64_t value) { result[at++] = unpack32(value); }
    ${declarations}
    void main() {
      uint i = gl_GlobalInvocationID.x;
      at = 16 * i;
      uint64_t a = pack64(words[i].xy) >> (i & 63u), b = pack64(words[i].zw) >> (i * 7u & 63u) | 1ul;
      ${body}
    }`;
  return compileGlsl(source, { flags });
}

function lower(input: Uint8Array, options: Options = {}) {
  const { module, report } = optimize(input, { ...options, int64: "lower" });
  expectValid(input, module);
  expectSameInterface(input, module);
  return { module, report, missed: report.missed.filter(({ pass }) => pass === "lower-int64") };
}

const STORAGE = `
  struct Entry { uint tag; int64_t key; u64vec3 parts; };
  const uint64_t table[3] = { 1ul, 0x123456789abcdeful, ~0ul };
  shared uint64_t slots[64];
  i64vec2 total = i64vec2(-1, 5);
  int64_t twice(int64_t x) { return x + x; }
  uvec2 same(uvec2 x) { return x; }
  Entry stepped(Entry entry, inout uint64_t count) { entry.key = twice(entry.key); count++; return entry; }`;
const STORAGE_USES = `
  Entry entries[4];
  for (uint k = 0; k < 4; k++) entries[k] = Entry(k, int64_t(a) - k, u64vec3(a, b, table[(i + k) % 3]));
  entries[i & 3u] = stepped(entries[i >> 2 & 3u], b);
  entries[1].parts[i % 3] *= b;
  slots[gl_LocalInvocationIndex] = a;
  barrier();
  total += i64vec2(entries[i >> 1 & 3u].parts.zx);
  put(slots[uint(b) & 63u]); put(total.x ^ total.y); put(entries[2].key); put(same(uvec2(i)).x);`;

const PROGRAMS = {
  arithmetic: [
    "",
    `int64_t s = int64_t(a) * (i % 2 == 0 ? 1 : -1), t = int64_t(b >> 1 | 1ul) * (i % 4 < 2 ? 1 : -1);
     put(a / b); put(a % b); put(s / t); put(a % 1000000007ul); put(a * b + (a << (b & 63ul)) - (s >> (i & 63u)));
     put(min(a, b) ^ abs(s) ^ max(s, t)); put(sign(s)); put(all(lessThan(u64vec2(a, b), u64vec2(b, ~a))) ? a : b);`,
  ],
  conversions: [
    "",
    `put(floatBitsToUint(float(a))); put(floatBitsToUint(float(-int64_t(a)))); put(doubleBitsToUint64(double(a)));
     put(doubleBitsToUint64(double(int64_t(~b)))); put(uint64_t(float(a >> 1) * 1.5)); put(int64_t(double(a >> 1) * -0.7));
     put(float16BitsToUint16(float16_t(a))); put(int64_t(float16_t(int(i) - 99))); put(int8_t(b));`,
  ],
  "loops and switches": [
    "",
    `uint64_t sum = 0;
     for (uint64_t n = a; n != 0; n >>= 9) {
       switch (uint(n) & 3u) { case 0: sum += n; break; case 1: sum ^= b; continue; default: sum *= 0x100000001b3ul; }
     }
     put(sum);`,
  ],
  "moves between lanes": [
    "",
    `put(subgroupBroadcast(a, 2)); put(subgroupBroadcastFirst(int64_t(b))); put(subgroupShuffle(a, gl_SubgroupInvocationID ^ 3u));
     put(subgroupShuffleXor(u64vec3(a, b, ~a), 1).z); put(subgroupQuadSwapDiagonal(a)); put(subgroupXor(a));
     put(subgroupExclusiveAnd(~a)); put(uint(subgroupAllEqual(a >> 32 << 32))); put(uint(subgroupAllEqual(b >> 40)));
     put(uint(subgroupAllEqual(u64vec2(i >> 5, i >> 4) << 32)));`,
  ],
  "sums and extremes over lanes": [
    "",
    `uint64_t tied = a << 63 | uint(b * 0x9e3779b9ul);
     put(subgroupAdd(a)); put(subgroupInclusiveAdd(~a)); put(subgroupExclusiveAdd(-int64_t(b))); put(subgroupClusteredAdd(~b, 2));
     put(subgroupMin(a)); put(subgroupMin(tied)); put(subgroupMax(tied)); put(subgroupMin(int64_t(tied)));
     put(subgroupMax(int64_t(tied))); put(subgroupClusteredMax(i64vec2(tied, a), 4).x);
     if (i % 3 == 0) put(subgroupMax(~b));`,
  ],
  "variables and calls": [STORAGE, STORAGE_USES],
};

describeWith(["spirv-tools", "glslang", "lavapipe"], "int64=lower", () => {
  for (const preset of ["speed", "none"] as const) {
    it.each(Object.entries(PROGRAMS))(`drops Int64 from %s under preset=${preset}`, (_, [declarations, body]) => {
      const input = shader(declarations, body);
      const { module, report, missed } = lower(input, { preset });
      expect(missed).toEqual([]);
      expect(report.featuresRemoved).toContain("Int64");
      expectSameBehaviour(input, module);
    });
  }

  it("casts addresses to two words, and reads the clock as two", () => {
    const pointer = "layout(buffer_reference) buffer P { uint x; }; layout(push_constant) uniform C { P base; };";
    const addressed = shader(pointer, "P(uint64_t(base) + 16ul * i).x = uint(a);");
    const { module, report } = lower(addressed, { verify: true });
    expect(report.verification?.verdict).toBe("agrees");
    expect(report.featuresRemoved).toContain("Int64");
    expectSameBehaviour(addressed, module, ["--address"]);
    expect(lower(shader("", "put(clockARB() - a);")).report.featuresRemoved).toContain("Int64");
  });

  it.each(["IAddCarry", "ISubBorrow", "UMulExtended", "SMulExtended"])("drops Int64 from Op%s", (opcode) => {
    // GLSL has these for 32 bits only, so one is put in the place of a function that takes and gives the same.
    const declarations = `struct Both { u64vec2 first, second; };
      Both both(u64vec2 x, u64vec2 y) { return Both(x, y); }`;
    const uses = "Both r = both(u64vec2(a, ~b), u64vec2(b, ~a)); put(r.first.x); put(r.second.x); put(r.second.y);";
    const text = spirvDis(shader(declarations, uses), []);
    expect(text).toContain("OpCompositeConstruct %Both");
    const input = assemble(text.replace("OpCompositeConstruct %Both", `Op${opcode} %Both`));
    for (const preset of ["speed", "none"] as const) {
      const { report } = lower(input, { preset, verify: true });
      expect(report).toMatchObject({ featuresRemoved: ["Int64"], verification: { verdict: "agrees" } });
    }
  });

  it("is not taken for wrong by a verifier that cannot run what it splits", () => {
    const { verification } = lower(shader("", "put(subgroupAdd(a));"), { verify: true }).report;
    expect(verification).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("int64=lower") });
  });

  it("makes no constant of a type that may only be stored", () => {
    const input = shader("layout(binding = 2) buffer B { uint8_t bytes[]; };", "bytes[i] = uint8_t((a & 1ul) >> 32);");
    expect(spirvDis(input)).not.toContain("OpCapability Int8");
    expect(lower(input, { preset: "none" }).report.featuresRemoved).toContain("Int64");
  });

  it("drops Int64 from a module with debug information", () => {
    const input = shader(STORAGE.replace("const ", ""), STORAGE_USES, ["-gVS"]);
    expect(lower(input).report.featuresRemoved).toContain("Int64");
  });

  it("says when only debug information is in the way", () => {
    expect(lower(shader(STORAGE, STORAGE_USES, ["-gVS"])).missed).toMatchObject([{ hint: "Pass strip=debug." }]);
  });

  it("lowers the arithmetic around a buffer of 64-bit integers, and names the buffer", () => {
    const input = shader("layout(binding = 2) buffer B { u64vec2 sums[]; } totals;", "totals.sums[i] *= a + b;");
    const { module, missed } = lower(input);
    expect(missed).toMatchObject([{ reason: "the interface has 64-bit integers in totals" }]);
    expect(spirvDis(module)).not.toMatch(/Op(IMul|IAdd|Shift\w+) %(v2)?ulong/);
    expectSameBehaviour(input, module);
  });

  it.each([
    ["a specialization constant", "layout(constant_id = 0) const uint64_t seed = 3;", "put(a * seed);", /in seed$/],
    ["a scan for the least", "", "put(subgroupInclusiveMin(a));", /UMin.* word by word/],
    ["a product over lanes", "", "put(subgroupMul(a));", /IMul.* word by word/],
    [
      "an address of what may only be stored",
      "layout(buffer_reference) buffer P { uint8_t x; };",
      "put(uint(P(a).x));",
      /OpConvertUToPtr.* may not cast/,
    ],
    ["an atomic", "shared uint64_t sum;", "put(atomicAdd(sum, a));", /OpAtomicIAdd.* all 64 bits at once/],
  ])("says that %s is in the way", (_, declarations, body, reason) => {
    const { report, missed } = lower(shader(declarations, body));
    expect(missed).toMatchObject([{ reason: expect.stringMatching(reason) }]);
    expect(report.featuresRemoved).not.toContain("Int64");
  });
});
