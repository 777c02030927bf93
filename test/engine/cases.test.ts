import { expect, it } from "vitest";
import { occurrences, optimized } from "../spirv/modules.js";
import {
  caseRunFlags,
  describeWith,
  expectSameBehaviour,
  expectSameInterface,
  loadCase,
  runOnLavapipe,
} from "../support/index.js";

describeWith(["spirv-tools", "glslang", "lavapipe"], "the cases", () => {
  it.each(Object.entries(caseRunFlags))("%s keeps its interface and leaves the same bytes", (name, flags) => {
    const input = loadCase(name);
    const { module } = optimized(input);
    expectSameInterface(input, module);
    expectSameBehaviour(input, module, flags);
  });

  it("folds every bitcast of a constant in narrow-bitcasts", () => {
    const { module, text } = optimized(loadCase("narrow-bitcasts"));
    // The two that are left take the loaded word apart and put it together again.
    expect(occurrences(text, "OpBitcast")).toBe(2);
    const buffer = runOnLavapipe(module, caseRunFlags["narrow-bitcasts"]);
    const words = Array.from({ length: 6 }, (_, i) => buffer.readUint32LE(4 * i));
    expect(words).toEqual([0xffff8001, 0x00008001, 0xffffbc00, 0x000000fe, 0x8001fe7f, 0x00007d01]);
  });

  it("converts the first two spellings of byte-slabs straight from bytes", () => {
    const { text } = optimized(loadCase("byte-slabs"));
    const bytes = [...text.matchAll(/(\S+) = OpBitcast %v4uchar/g)].map(([, id]) => id);
    expect(occurrences(text, `OpConvertUToF %v4float (${bytes.join("|")})`)).toBe(2);
    expect(text).not.toContain("OpUConvert");
  });
});
