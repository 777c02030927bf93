import { expect, it } from "vitest";
import { optimize, type Options } from "../../src/engine/index.js";
import {
  compileGlsl,
  describeWith,
  expectSameBehaviour,
  expectSameInterface,
  expectValid,
  spirvDis,
} from "../support/index.js";

/** The body has `a` and `b`, and hands its results to `put`. */
function shader(declarations: string, body: string, flags: string[] = []) {
  const source = `#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_shader_atomic_int64 : require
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
    ["an address", "layout(buffer_reference) buffer P { uint x; };", "put(P(a).x);", /OpConvertUToPtr/],
    ["an atomic", "shared uint64_t sum;", "put(atomicAdd(sum, a));", /OpAtomicIAdd/],
  ])("says that %s is in the way", (_, declarations, body, reason) => {
    const { report, missed } = lower(shader(declarations, body));
    expect(missed).toMatchObject([{ reason: expect.stringMatching(reason) }]);
    expect(report.featuresRemoved).not.toContain("Int64");
  });
});
