import { readFileSync } from "node:fs";
import { it } from "vitest";
import { casePath, compileGlsl, describeWith, loadCase } from "../support/index.js";
import { expectGoals, GOAL_TOOLS, respell } from "./goals.js";

const GOALS = { instructions: 30, machine: 20 };

/** The six stored values: `w.x`, `w.y`, `w.z`, bits 4 to 11 of `w.w`, `w.w`, and the low half of `w.y`. */
const SPELLINGS = {
  "sums, products and divisions": [
    "w.x / 16777216u * 16777216u + w.x % 256u + (w.x / 65536u % 256u) * 65536u + (w.x / 256u & 255u) * 256u",
    "uint((uint64_t(w.y) * 4294967296ul + uint64_t(w.x)) / 4294967296ul)",
    "uint(uint16_t(w.z >> 16)) * 65536u + uint(uint16_t(uint8_t(w.z)) + uint16_t(uint8_t(w.z >> 8)) * 256us)",
    "((w.x & 0xff0000ffu) + (w.w % 65536u) * 256u) / 4096u % 256u",
    "uint(doubleBitsToUint64(uint64BitsToDouble(uint64_t(w.w) + 0x3ff0000000000000ul)))",
    "(w.z * 65536u + w.y % 65536u) % 65536u",
  ],
  "signed fields, inserts and exclusive ors": [
    "uint(bitfieldInsert(bitfieldInsert(int(w.x) >> 24 << 24, bitfieldExtract(int(w.x), 8, 16), 8, 16), int(int8_t(w.x)), 0, 8))",
    "uint(packInt2x32(ivec2(w.xy)) >> 32)",
    "uint(int(int16_t(w.z >> 16)) << 16 ^ int(int16_t(w.z)) & 0xffff)",
    "uint(int(w.x & ~0xffff00u ^ w.w << 16 >> 8) << 12 >> 24 & 255)",
    "uint(int64_t(int(w.w)) << 16 >> 16)",
    "bitfieldInsert(uint(int(int16_t(w.y))), 0u, 16, 16)",
  ],
  "vectors, swizzles and rotations": [
    "pack32(unpack8(pack32(unpack8(w.x).wzyx)).wzyx)",
    "pack32(unpack16(pack64(w.yx)).xy)",
    "(w.z << 8 | w.z >> 24) >> 8 | (w.z << 8 | w.z >> 24) << 24",
    "pack32(u8vec4(unpack8(w.x).x, unpack8(w.w).xy, unpack8(w.x).w)) >> 12 & 255u",
    "pack32(u8vec4(uvec4(w.w) >> uvec4(0, 8, 16, 24)))",
    "pack32(u16vec2(u16vec4(w).y, 0))",
  ],
};

describeWith(GOAL_TOOLS, "repack", () => {
  it("as written", () => void expectGoals(loadCase("repack"), GOALS));

  it.each(Object.entries(SPELLINGS))("with %s", (_, values) => {
    const stores = values.map((value, n) => `result[6 * i + ${n}] = ${value};`).join("\n");
    expectGoals(compileGlsl(respell(readFileSync(casePath("repack.comp"), "utf8"), /result\[6[^}]*/, stores)), GOALS);
  });
});
