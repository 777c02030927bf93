import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { casePath, compileGlsl, describeWith, loadCase } from "../support/index.js";
import { expectGoals, GOAL_TOOLS, respell } from "./goals.js";

/** Three ways each to turn the bytes of `node.x`, `node.y` and `node.z` into a `vec4`. */
const SPELLINGS = {
  "bitfields, vector shifts and shorts": [
    "vec4(bitfieldExtract(node.x, 0, 8), bitfieldExtract(node.x, 8, 8), bitfieldExtract(node.x, 16, 8), bitfieldExtract(node.x, 24, 8))",
    "vec4((uvec4(node.y) >> uvec4(0, 8, 16, 24)) & 255u)",
    "vec4(u16vec4(unpack8(node.z)))",
  ],
  "casts, divisions and masks before shifts": [
    "vec4(uint8_t(node.x), uint8_t(node.x >> 8), uint8_t(node.x >> 16), uint8_t(node.x >> 24))",
    "vec4(node.y % 256u, node.y / 256u % 256u, node.y / 65536u % 256u, node.y / 16777216u)",
    "vec4(node.z & 0xffu, (node.z & 0xff00u) >> 8, (node.z & 0xff0000u) >> 16, (node.z & 0xff000000u) >> 24)",
  ],
  "signed integers, halves and pairs of shifts": [
    "vec4(ivec4(unpack8(int(node.x))) & 255)",
    "vec4(uvec2(unpack8(unpack16(node.y).x)), uvec2(unpack8(unpack16(node.y).y)))",
    "vec4(node.z << 24 >> 24, node.z << 16 >> 24, node.z << 8 >> 24, int(node.z) >> 24 & 255)",
  ],
};

function respelled(vectors: string[]) {
  const stores = vectors.map((vector, n) => `result[3 * i + ${n}] = ${vector};`).join("\n");
  return compileGlsl(respell(readFileSync(casePath("byte-slabs.comp"), "utf8"), /result\[3[^}]*/, stores));
}

function expectNoWideningBeforeFloat(text: string) {
  const converted = [...text.matchAll(/OpConvert[US]ToF \S+ (\S+)/g)].map(([, id]) => id);
  expect(converted).not.toEqual([]);
  for (const id of converted) expect(text).not.toContain(`${id} = OpUConvert`);
}

describeWith(GOAL_TOOLS, "byte-slabs", () => {
  describe.each([
    ["as written", loadCase("byte-slabs")],
    ...Object.entries(SPELLINGS).map(([name, vectors]) => [`with ${name}`, respelled(vectors)] as const),
  ])("%s", (_, input) => {
    it("meets the generic goals", () => expectNoWideningBeforeFloat(expectGoals(input, { instructions: 27 }).text));

    it("meets the goals for NVIDIA", () => {
      expectNoWideningBeforeFloat(expectGoals(input, { instructions: 24 }, { target: "nvidia" }).text);
    });

    it("meets the goal for AMD", () => void expectGoals(input, { machine: 27 }, { target: "amd" }));
  });
});
