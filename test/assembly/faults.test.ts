import { describe, expect, it } from "vitest";
import * as library from "../../src/engine/index.js";
import { Random, times } from "../random/random.js";
import { assemblyOf, WASTEFUL } from "../spirv/modules.js";
import { isClean, outcomeOf } from "../verify/mutations.js";

const HEADER = "; SPIR-V\n; Version: 1.3\n";

/** The fault is where the text has `^`. */
function expectFault(marked: string, message: string) {
  const before = marked.slice(0, marked.indexOf("^")).split("\n");
  const [line, column] = [before.length, before.at(-1)!.length + 1];
  for (const ending of ["\n", "\r\n"]) {
    const text = Buffer.from(marked.replace("^", "").replaceAll("\n", ending));
    const optimizing = () => library.optimize(text, { onError: "original" });
    expect(optimizing).toThrow(message);
    expect(optimizing).toThrow(`at line ${line}, column ${column}`);
    expect(optimizing).toThrow(
      expect.objectContaining({ code: "malformed-module", place: expect.objectContaining({ line, column }) }),
    );
    expect(optimizing).not.toThrow(/at byte|spirv-val/);
  }
}

describe("a fault in assembly text", () => {
  it.each([
    ["%x = ^OpIAd %uint %in %in", 'unknown instruction "OpIAd". Did you mean "OpIAdd"?'],
    ["%x = OpIAdd %uint %in ^%ones", '"%ones" is never defined. Did you mean "%one"?'],
    ["%x = OpIAdd %uint %in^\nOpNop", "expected an id but the instruction ends"],
    ["%x = OpIAdd %uint %in ^1", 'expected an id but found "1"'],
    ["%x = OpIAdd %uint %in ^% one", 'expected an id but found "%"'],
    ["%x = OpIAdd %uint %in %in ^%in", 'expected the next instruction but found "%in"'],
    ["^OpIAdd %uint %in %in", "needs a result id"],
    ["^%x = OpStore %out %in", "has no result"],
    ["OpStore %out %in Volatile|^Alinged 4", 'Did you mean "Aligned"?'],
    ["OpStore %out %in Aligned^", "expected an unsigned 32-bit integer"],
    ["%x = OpVariable %pWord ^function", 'unknown StorageClass "function". Did you mean "Function"?'],
    ["%x = OpExtInst %uint %glsl ^Umin %in %in", 'Did you mean "UMin"?'],
    ["%x = OpExtInst %uint %in ^UMin %in %in", "not the result of an OpExtInstImport"],
    ["%x = OpSpecConstantOp %uint ^Iadd %in %in", 'Did you mean "IAdd"?'],
    ["%x = OpSpecConstantOp %uint ^SpecConstantOp", "its own operation"],
    ["%x = OpConstant %bool ^1", "needs an integer or float type"],
    ['OpName %in ^"in\nOpName %out "out"', "this string is not closed"],
    ["OpName %in ^“in”", String.raw`found "\u201cin\u201d"`],
    ['OpName %in "größe" ^extra', 'found "extra"'],
    ["OpNop\n^!65536 !1", "its word count is 1, and it has 2"],
    // The rest are found in the binary.
    ["%x = OpIAdd %uint %in %in\n  ^%x = OpIAdd %uint %in %in", "%x is defined twice"],
    ["^%x = OpIAdd %uint %later %in\n%later = OpIAdd %uint %in %in", "%later is used before"],
    ["^%x = OpIAdd %in %in %in", "%in is not a type"],
    ["^%x = OpIAdd %float %in %in", "(OpIAdd)"],
  ])("is placed in %j", (body, message) => {
    const head = 'OpCapability Shader\n%glsl = OpExtInstImport "GLSL.std.450"';
    expectFault(HEADER + assemblyOf({ head, body }), message);
  });

  it("is placed at the end of a text that is cut short", () => {
    expectFault(`${HEADER}${assemblyOf({}).replace(/\s*OpFunctionEnd\s*/, "^\n")}`, "cut short");
    expectFault("; SPIR-V^\n", "cut short");
  });

  it("is placed in the header", () => {
    expectFault(`; SPIR-V\n^; Version: 1,5\n${assemblyOf({})}`, "as in `; Version: 1.5`");
  });

  it("names the limit that was passed", () => {
    expectFault(`${HEADER}^%s = OpString "${"a".repeat(4 * 65533)}"`, "no instruction can pass 65535");
    expectFault(`${HEADER}%s = OpString ^"${"a".repeat(1 << 20)}"`, "too long for any instruction");
    expectFault(`${HEADER}^%${"a".repeat(8192)} = OpTypeVoid`, "may have 8192 characters");
    expect(() => library.optimize(Buffer.from(`${HEADER}; Bound: 4294967297\n${assemblyOf({})}`))).toThrow("id bound");
  });

  it("is never a crash, whatever the damage", () => {
    const tokens = assemblyOf({ body: WASTEFUL }).split(/(?=\s)/);
    const strays = [" !1", "\n!65536", ' "', " =", " %", " ;", " \\", " \x1b[", " -1", " OpUnknown(", " OpSwitch", ""];
    const outcomes = times(1500, (seed) => {
      const random = new Random(seed, "assembly");
      const damaged = tokens.with(random.below(tokens.length), random.pick(random.pick([tokens, strays])));
      return outcomeOf(library, Buffer.from((seed % 2 ? HEADER : "") + damaged.join("")));
    });
    expect(outcomes.filter((outcome) => !isClean(outcome))).toEqual([]);
    expect(outcomes).toEqual(expect.arrayContaining(["optimized", "malformed-module"]));
  });
});
