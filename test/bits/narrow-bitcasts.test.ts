// Other spellings of the narrow-bitcasts case. The constants are in variables, so that glslang leaves their casts.
import { expect, it } from "vitest";
import { compute, occurrences } from "../spirv/modules.js";
import { describeWith, spirvDis } from "../support/index.js";
import { expectGoals } from "./goals.js";

const SPELLINGS = {
  "changes of sign before and after widening": `
    uint16_t a = uint16_t(0x8001); int8_t b = int8_t(-2); uint8_t c = uint8_t(0x80);
    words[0] = uint(int(int16_t(a))); words[1] = uint(uint8_t(b));
    words[2] = uint(uint16_t(int16_t(int8_t(c))));`,
  "vectors that are packed and unpacked": `
    i8vec4 a = i8vec4(127, -2, 1, -128); int b = -32767; i16vec2 c = i16vec2(-1, 2);
    words[0] = uint(pack32(a)); words[1] = uint(int(unpack16(b).x));
    words[2] = uint(int(pack16(a.zw))); words[3] = pack32(u16vec2(c)); words[4] = uint(u8vec4(unpack8(b)).y);`,
  "halves, one of them a NaN": `
    float16_t a = -1.0hf; uint16_t b = uint16_t(0x7e01); f16vec2 c = f16vec2(-0.5hf, 2.0hf);
    words[0] = uint(int(float16BitsToInt16(a))); words[1] = uint(float16BitsToUint16(uint16BitsToFloat16(b)));
    words[2] = packFloat2x16(c); words[3] = uint(int(float16BitsToInt16(c).x));`,
};

describeWith(["spirv-tools", "glslang", "lavapipe"], "narrow-bitcasts", () => {
  it.each(Object.entries(SPELLINGS))("with %s", (_, body) => {
    const input = compute(body);
    expect(occurrences(spirvDis(input), "OpBitcast")).toBeGreaterThan(2);
    expect(occurrences(expectGoals(input, {}).text, "OpBitcast|Op[SU]Convert")).toBe(0);
  });
});
