import { expect, it } from "vitest";
import { describeWith, expectSameBehaviour } from "../support/index.js";
import { compute, occurrences, optimized } from "./modules.js";

describeWith(["spirv-tools", "glslang", "lavapipe"], "signedness", () => {
  const INTS = "layout(binding = 2) buffer Ints { int ints[]; };";

  it("casts nothing where SPIR-V takes either sign", () => {
    const input = compute("int a = int(words[i]); words[i] = uint((a >> 3) * ints[i] + max(a, int(i)));", INTS);
    const { module, text } = optimized(input);
    expect(text).not.toContain("OpBitcast");
    expectSameBehaviour(input, module);
  });

  it("casts wherever SPIR-V insists", () => {
    const input = compute(
      `int a = ints[i]; uint b = words[i], high, low;
       uint joined = b;
       for (int n = 0; n < (a & 3); n++) joined = uint(ints[n + 1024]);
       umulExtended(uint(a), b, high, low);
       ivec3 v = ivec3(int(b), a, int(high));
       Mixed m = Mixed(int(low), uint(a));
       mixed[i] = m;
       words[i] = uint(a) / (b | 1) + uint(a) % 7 + uint(v[b % 3]) + bitfieldInsert(uint(a), b, 3, 5) + joined;
       ints[i] = int(b > 9 ? uint(a) : b) + bitfieldExtract(int(b), 4, 9) + int(uint64_t(uint(a)) >> 7) + int8_t(uint16_t(b));
       atomicAdd(ints[2048], int(b));
       switch (int(b) >> 30) { case -1: words[i + 512] = uint(a); break; case 1: ints[i + 512] = int(b); }`,
      `${INTS} struct Mixed { int s; uint u; }; layout(binding = 3) buffer M { Mixed mixed[]; };`,
    );
    const { module, text } = optimized(input);
    expect(occurrences(text, "OpBitcast")).toBeGreaterThan(0);
    expectSameBehaviour(input, module);
  });

  it("packs signed narrow vectors without spreading their signs", () => {
    const input = compute(`
      words[0] = uint(pack32(i8vec4(ivec4(-1, 2, -3, 4)))) ;
      int16_t low = int16_t(-2); int8_t least = int8_t(-128);
      words[1] = uint(pack32(i16vec2(low, 1)));
      words[2] = uint(pack32(i8vec4(least, 0, least, 1)));
      int word = -2; words[3] = uint(int(unpack8(word).x));`);
    const { module, text } = optimized(input);
    expect(text).not.toContain("OpBitcast");
    expectSameBehaviour(input, module);
  });
});
