import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import {
  casePath,
  compileGlsl,
  count,
  describeWith,
  expectValid,
  loadCase,
  runOnLavapipe,
  spirvDis,
} from "../support/index.js";

/** Counter, key and output, from Random123. */
const KNOWN_ANSWERS = [
  [0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
  [-1, -1, -1, -1, -1, -1, 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
  [
    0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0xd16cfe09, 0x94fdcceb, 0x5001e420,
    0x24126ea1,
  ],
];
const BUFFER_BYTES = 65536;
const GOAL = 155;

const LIMBS = "uint a0 = a & 0xffffu, a1 = a >> 16, b0 = b & 0xffffu, b1 = b >> 16;";

/** Bodies of `uvec2 mulHiLo(uint a, uint b)`. */
const SPELLINGS = {
  "unpacked from 64 bits": "return unpack32(uint64_t(b) * uint64_t(a)).yx;",
  "divided and masked at 64 bits": `
    uint64_t p = packUint2x32(uvec2(a, 0)) * uint64_t(b);
    return uvec2(uint(p / 4294967296ul), uint(p & 0xfffffffful));`,
  "signed at 64 bits, with a plain low word": "return uvec2(uint((int64_t(a) * int64_t(b)) >> 32), a * b);",
  "rotated at 64 bits": `
    uint64_t p = uint64_t(a) * b;
    p = p << 32 | p >> 32;
    return uvec2(uint(p), uint(p >> 32));`,
  "summed by columns": `${LIMBS}
    uint ll = a0 * b0, lh = a0 * b1, hl = a1 * b0;
    uint column = (lh & 0xffffu) + (ll >> 16) + (hl & 0xffffu);
    return uvec2((column >> 16) + (hl >> 16) + b1 * a1 + (lh >> 16), column << 16 | ll & 0xffffu);`,
  "carried by branches": `${LIMBS}
    uint high = a1 * b1, middle = a0 * b1 + a1 * b0, low = a0 * b0 + (middle << 16);
    if (middle < a0 * b1) high += 0x10000u;
    if (low < a0 * b0) high++;
    return uvec2(high + (middle >> 16), low);`,
  "carried against the plain product": `${LIMBS}
    uint carry, middle = uaddCarry(a0 * b1, a1 * b0, carry), low = a * b;
    return uvec2(a1 * b1 + bitfieldInsert(middle / 65536u, carry, 16, 16) + uint(low < middle * 65536u), low);`,
  "multiplied four at a time": `
    uvec4 p = uvec4(unpack16(a).xxyy) * uvec4(unpack16(b).xyxy);
    uint middle = p.y + p.z % 65536u + p.x / 65536u;
    return uvec2(p.w + bitfieldExtract(p.z, 16, 16) + (middle >> 16), p.x + ((p.y + p.z) << 16));`,
  "left over from a division at 64 bits": `
    uint64_t p = a;
    p *= b;
    uint64_t upper = p / 4294967296ul;
    return uvec2(uint(upper), uint(p - upper * 4294967296ul));`,
  "carried out of the middle 16 bits": `${LIMBS}
    uint low = a * b, x = a1 * b0, y = a0 * b1, middle = (x & 0xffffu) + (y & 0xffffu);
    uint high = a1 * b1 + (x >> 16) + (y >> 16) + (middle >> 16);
    return uvec2(high + uint((low >> 16) < (middle & 0xffffu)), low);`,
  "divided into limbs and carried in turn": `
    uint a0 = a % 65536u, a1 = a / 65536u, b0 = b % 65536u, b1 = b / 65536u;
    uint bottom = a0 * b0, first = a0 * b1, high = a1 * b1, middle = first + a1 * b0;
    if (middle < first) high += 0x10000u;
    uint low = bottom + (middle << 16);
    if (low < bottom) high++;
    return uvec2(high + (middle >> 16), low);`,
  "whose two carries are joined by or": `${LIMBS}
    uint first = a0 * b1, some = first + a1 * b0, middle = some + (a0 * b0 >> 16);
    uint carry = uint(some < first) | uint(middle < some);
    return uvec2(a1 * b1 + (carry << 16 | middle >> 16), middle << 16 | a0 * b0 & 0xffffu);`,
  "whose two carries are tested together": `${LIMBS}
    uint first = a0 * b1, some = first + a1 * b0, middle = some + (a0 * b0 >> 16), upper = middle >> 16;
    if (some < first || middle < some) upper |= 0x10000u;
    return uvec2(a1 * b1 + upper, a * b);`,
  "whose high word is two limbs joined by or": `${LIMBS}
    uint k = a0 * b0, w0 = k & 0xffffu;
    k = a1 * b0 + (k >> 16);
    uint w1 = k & 0xffffu, w2 = k >> 16;
    k = a0 * b1 + w1;
    w1 = k & 0xffffu;
    k = a1 * b1 + w2 + (k >> 16);
    return uvec2(k >> 16 << 16 | k & 0xffffu, w1 << 16 | w0);`,
  "summed by four columns and joined by or": `${LIMBS}
    uint ll = a0 * b0, lh = a0 * b1, hl = a1 * b0, hh = a1 * b1;
    uint second = (ll >> 16) + (lh & 0xffffu) + (hl & 0xffffu);
    uint third = (second >> 16) + (lh >> 16) + (hl >> 16) + (hh & 0xffffu), fourth = (third >> 16) + (hh >> 16);
    return uvec2(fourth << 16 | third & 0xffffu, second << 16 | ll & 0xffffu);`,
  "summed from limbs at 64 bits": `${LIMBS}
    uint64_t p = (uint64_t(a1 * b1) << 32) + ((uint64_t(a0 * b1) + uint64_t(a1 * b0)) << 16) + uint64_t(a0 * b0);
    return uvec2(uint(p >> 32), uint(p));`,
};

/** Both products of a round in one vector. */
const ROUNDS = {
  "at 64 bits": `
    u64vec2 product = u64vec2(c.xz) * u64vec2(m);
    uvec2 high = uvec2(product >> 32), low = uvec2(product);`,
  "at 64 bits, swizzled and masked": `
    u64vec2 product = u64vec2(c.zx) * u64vec2(m.yx);
    uvec2 high = uvec2(product >> 32).yx, low = uvec2(product & 0xfffffffful).yx;`,
  "from bitfields": `
    uvec2 c0 = bitfieldExtract(c.xz, 0, 16), c1 = bitfieldExtract(c.xz, 16, 16);
    uvec2 m0 = bitfieldExtract(m, 0, 16), m1 = bitfieldExtract(m, 16, 16);
    uvec2 bottom = c0 * m0, first = c1 * m0, middle = (bottom >> 16) + (first & 0xffffu) + c0 * m1;
    uvec2 high = (first >> 16) + (middle >> 16) + c1 * m1, low = bitfieldInsert(bottom, middle, 16, 16);`,
  "from limbs": `
    uvec2 c0 = c.xz & 0xffffu, c1 = c.xz >> 16, m0 = m & 0xffffu, m1 = m >> 16;
    uvec2 t = c0 * m1 + (c0 * m0 >> 16), u = c1 * m0 + (t & 0xffffu);
    uvec2 high = (u >> 16) + (t >> 16) + c1 * m1, low = c.xz * m;`,
};

function respelled(pattern: RegExp, replacement: string) {
  const source = readFileSync(casePath("philox-int64.comp"), "utf8");
  expect(source).toMatch(pattern);
  return compileGlsl(source.replace(pattern, replacement));
}

function expectPhilox(input: Uint8Array, multiplies: number) {
  const { module } = optimize(input);
  expectValid(input, module);
  const listing = spirvDis(module);
  expect(listing.match(/OpUMulExtended/g)).toHaveLength(multiplies);
  expect(listing).not.toMatch(/Int64|Int16/);
  expect(count(module).instructions).toBeLessThanOrEqual(GOAL);

  const counters = Uint32Array.from(KNOWN_ANSWERS.flatMap((row) => row.slice(0, 6)));
  const expected = KNOWN_ANSWERS.flatMap((row) => row.slice(6));
  const buffers = runOnLavapipe(module, ["--groups", "1"], { input: counters });
  expect(expected.map((_, i) => buffers.readUint32LE(BUFFER_BYTES + 4 * i))).toEqual(expected);
}

describeWith(["spirv-tools", "glslang", "lavapipe"], "Philox", () => {
  it.each(["philox-int64", "philox-limbs"])("%s", (name) => expectPhilox(loadCase(name), 20));

  it.each(Object.entries(SPELLINGS))("with products %s", (_, body) => {
    expectPhilox(respelled(/(?<=uint b\) \{)[^}]*/, body), 20);
  });

  it.each(Object.entries(ROUNDS))("with vectors of products %s", (_, products) => {
    const round = `const uvec2 m = uvec2(0xD2511F53u, 0xCD9E8D57u); ${products}
      uvec2 p = uvec2(high.x, low.x), q = uvec2(high.y, low.y);`;
    expectPhilox(respelled(/uvec2 p = mulHiLo.*/, round), 10);
  });

  it("with its state in two 64-bit integers", () => {
    const rounds = `uint64_t a = pack64(c.xy), b = pack64(c.zw);
      [[unroll]] for (int round = 0; round < 10; round++) {
        uint64_t p = (a & 0xfffffffful) * 0xD2511F53ul, q = (b & 0xfffffffful) * 0xCD9E8D57ul;
        a = (q << 32) | (((q ^ a) >> 32) ^ uint64_t(k.x));
        b = (p << 32) | (((p ^ b) >> 32) ^ uint64_t(k.y));
        k += uvec2(0x9E3779B9u, 0xBB67AE85u);
      }
      c = uvec4(unpack32(a), unpack32(b));`;
    expectPhilox(respelled(/\[\[unroll[^}]*\}/, rounds), 20);
  });

  it("leaves the near misses alone, and says why", () => {
    const { module, report } = optimize(loadCase("traps"));
    expect(spirvDis(module)).not.toMatch(/MulExtended/);
    expect(report.missed.map(({ pass }) => pass)).toEqual(expect.arrayContaining(["narrow-int64", "join-limbs"]));
  });

  it("reports each rewrite in SPIR-V's own terms", () => {
    const { rewrites } = optimize(loadCase("philox-int64")).report;
    expect(rewrites.find(({ pass }) => pass === "narrow-int64")).toMatchObject({
      rule: "widening-multiply",
      before: expect.arrayContaining([expect.stringContaining("OpUConvert")]),
      after: expect.arrayContaining([expect.stringContaining("OpUMulExtended")]),
    });
  });
});
