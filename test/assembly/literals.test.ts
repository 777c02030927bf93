import { describe, expect, it } from "vitest";
import { Random, times } from "../random/random.js";
import { assemble, describeWith, spirvDis } from "../support/index.js";
import { assembleHere, bodyOf } from "./texts.js";

function wordsOfLiteral(type: string, literal: string) {
  const module = assembleHere(`; Version: 1.0\n%t = OpType${type}\n%c = OpConstant %t ${literal}`);
  return type.includes("64") ? module.readBigUint64LE(module.length - 8) : module.readUint32LE(module.length - 4);
}

describe("a literal", () => {
  it.each([
    ["Int 8 1", "-128", 0xffffff80],
    ["Int 16 1", "0x8000", 0xffff8000],
    ["Int 16 0", "0xFFFF", 0xffff],
    ["Int 32 0", "010", 8],
    ["Int 32 1", "+7", 7],
    ["Int 64 0", "18446744073709551615", 2n ** 64n - 1n],
    ["Int 64 1", "-9223372036854775808", 2n ** 63n],
    ["Float 16", "-1", 0xbc00],
    ["Float 16", "0.7", 0x399a],
    ["Float 16", "65519.99", 0x7bff],
    ["Float 32", "-0", 0x80000000],
    ["Float 32", ".5", 0x3f000000],
    ["Float 32", "5.E+0", 0x40a00000],
    // Halfway between two floats, and then a little to each side: too little for a double to hold.
    ["Float 32", "1.000000059604644775390625", 0x3f800000],
    ["Float 32", "1.00000005960464477539062500000001", 0x3f800001],
    ["Float 32", "1.00000017881393432617187499999999", 0x3f800001],
    ["Float 32", "1.000000178813934326171875", 0x3f800002],
    ["Float 32", "0x1.fffffffp-127", 0x00800000],
    ["Float 32", "-1e-99999999999999999999", 0x80000000],
    ["Float 32", "0x1.000002p+128", 0x7f800001],
    ["Float 64", "-0x1p+1024", 0xfffn << 52n],
    ["Float 8 Float8E4M3EXT", "448", 0x7e],
  ])("of %s reads %s", (type, literal, bits) => {
    expect(wordsOfLiteral(type, literal)).toBe(bits);
  });

  it.each([
    ["Int 8 1", "128"],
    ["Int 8 1", "-0x81"],
    ["Int 16 0", "-1"],
    ["Int 32 0", "4294967296"],
    ["Int 32 0", "1.0"],
    ["Int 32 0", "09"],
    ["Float 16", "65520"],
    ["Float 32", "1e99999999999999999999"],
    ["Float 32", "0x1.ffffffp+127"],
    ["Float 32", "0x1p+129"],
    ["Float 32", "1,5"],
    ["Float 32", "."],
    ["Float 32", "nan"],
    ["Float 8 Float8E4M3EXT", "480"],
  ])("of %s cannot be %s", (type, literal) => {
    expect(() => wordsOfLiteral(type, literal)).toThrow(`but found "${literal}"`);
  });

  it("of 64 bits is the double that JavaScript reads", () => {
    const random = new Random(1, "decimals");
    for (const literal of times(500, () => `${random.word()}.${random.word()}e${random.between(-340, 298)}`)) {
      expect(wordsOfLiteral("Float 64", literal), literal).toBe(
        new BigUint64Array(Float64Array.of(+literal).buffer)[0],
      );
    }
  });
});

describeWith(["spirv-tools"], "the floats that spirv-dis prints", () => {
  const random = new Random(1, "floats");
  const every = (width: number) => times(2 ** width, (bits) => `!${bits}`);
  // Denormals, infinities and NaNs are as likely as the rest.
  const high = (exponent: number) =>
    random.pick([random.word(), (random.word() | exponent) >>> 0, (random.word() & ~exponent) >>> 0]);

  it.each([
    ["8 Float8E4M3EXT", every(8)],
    ["8 Float8E5M2EXT", every(8)],
    ["16", every(16)],
    ["16 BFloat16KHR", every(16)],
    ["32", times(5000, () => `!${high(0x7f800000)}`)],
    ["64", times(5000, () => `!${random.word()} !${high(0x7ff00000)}`)],
  ])("keep their bits in OpTypeFloat %s", (type, literals) => {
    const constants = literals.map((literal, i) => `%${i + 2} = OpConstant %1 ${literal}`);
    const module = assemble(`%1 = OpTypeFloat ${type}\n${constants.join("\n")}`);
    expect(bodyOf(assembleHere(spirvDis(module, ["--raw-id"]))).equals(bodyOf(module))).toBe(true);
  });
});
