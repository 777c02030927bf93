import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { align } from "../../src/dashboard/listing/align.js";
import { compare, counterpart, type Row, type Side } from "../../src/dashboard/listing/compare.js";
import { readListing } from "../../src/dashboard/listing/lines.js";
import { isRewrite, markRemarks } from "../../src/dashboard/listing/marks.js";
import { friendlyNames, spell } from "../../src/dashboard/listing/names.js";
import { disassemble, optimize, type Options } from "../../src/engine/index.js";
import { resolveOptions } from "../../src/engine/options.js";
import { unifiedDiff } from "../../src/jobs/pool/diff.js";
import { casePath, describeWith, loadCase } from "../support/index.js";

const textOf = (rows: Row[], side: Side) => rows.flatMap((row) => row[side]?.text ?? []);

function inspect(input: Uint8Array, options: Options = {}) {
  const { module, report } = optimize(input, { ...options, detail: "full" });
  const [before, after] = [disassemble(input), disassemble(module)];
  const comparison = compare(unifiedDiff(before, after, "all"), report);
  expect(`${textOf(comparison.rows, "before").join("\n")}\n`).toBe(before);
  expect(`${textOf(comparison.rows, "after").join("\n")}\n`).toBe(after);
  const marks = markRemarks(comparison, report);
  expect(marks).toHaveLength(report.rewrites.length + report.missed.length);
  /** The lines that the first rewrite by this rule marks. */
  function marked(rule: string, side: Side) {
    const { rows } = marks.find(({ remark }) => isRewrite(remark) && remark.rule === rule)!;
    return rows[side].map((row) => comparison.rows[row][side]!.text);
  }
  return { rows: comparison.rows, marked };
}

function compareDxil(before: string[], after: string[]) {
  const diff = unifiedDiff(`${before.join("\n")}\n`, `${after.join("\n")}\n`, "all");
  return compare(diff, { format: "dxil", options: resolveOptions({}) });
}

describe("aligning", () => {
  it("pairs only equal items, in order", () => {
    const cases = fc.constantFrom(3, 50, 2000).chain((max) => {
      const items = fc.array(fc.nat({ max }).map(String), { maxLength: 600, size: "max" });
      return fc.tuple(items, items);
    });
    const holds = fc.property(cases, ([left, right]) =>
      align(left, right).every(([i, j], at, pairs) => {
        const [lastI, lastJ] = pairs[at - 1] ?? [-1, -1];
        return i < left.length && left[i] === right[j] && i > lastI && j > lastJ;
      }),
    );
    fc.assert(holds, { seed: 1, numRuns: 60 });
  });

  it("finds all that is left after thousands of removals", () => {
    const left = Array.from({ length: 9000 }, (_, i) => (i % 2 === 0 ? `${i}` : "common"));
    const right = left.filter((_, i) => i % 3 !== 0);
    expect(align(left, right)).toHaveLength(right.length);
  });
});

describe("DXIL listings", () => {
  const define = (name: string, ...body: string[]) => [`define void ${name}() {`, ...body, "}"];

  it("count a line as the same if only its numbers differ, and as edited if it uses another value", () => {
    const { rows, renamed } = compareDxil(
      define(
        "@f",
        "  %1 = mul i32 2, 3",
        "  %2 = add i32 4, 5",
        "  %3 = shl i32 %2, 1",
        "  %4 = xor i32 %1, %3",
        "  br label %5",
        "5:",
      ),
      define("@f", "  %1 = add i32 4, 5", "  %2 = shl i32 %1, 1", "  %3 = xor i32 %1, %2", "  br label %4", "4:"),
    );
    expect(rows.slice(1, -1).map(({ relation }) => relation)).toEqual([
      "apart",
      "same",
      "same",
      "edited",
      "same",
      "same",
    ]);
    expect(counterpart(rows[4], "before", renamed)?.text).toBe("  %4 = xor i32 , %3");
  });

  it("are marked in the function that a rewrite names, and nowhere if a store could be either of two", () => {
    const store = "  store i32 %1, i32* @g";
    const listing = [
      ...define("@f", "  %1 = add i32 1, 2", store),
      ...define('@"\\01?g@@YAXXZ"', "  %1 = add i32 1, 2", store, store),
    ];
    const remark = { pass: "p", rule: "r", before: ["%1 = add i32 1, 2", store.trim()], after: [] };
    const rewrites = ["f", "g"].map((name) => ({ ...remark, function: name }));
    const marks = markRemarks(compareDxil(listing, listing), { format: "dxil", rewrites, missed: [] });
    expect(marks.map(({ rows }) => rows.before)).toEqual([[1, 2], [5]]);
  });

  it("show which loads and stores were merged, and into what", () => {
    const { marked } = inspect(readFileSync(casePath("repack.dxil")));
    for (const [rule, operation] of [
      ["merge-loads", "rawBufferLoad"],
      ["merge-stores", "rawBufferStore"],
    ]) {
      expect(marked(rule, "before")).toEqual(Array(4).fill(expect.stringMatching(`${operation}.*i8 1,`)));
      expect(marked(rule, "after")).toEqual([expect.stringMatching(`${operation}.*i8 15,`)]);
    }
  });
});

describeWith(["glslang", "spirv-tools"], "SPIR-V listings", () => {
  it("show which stores were merged, and into what", () => {
    const { marked } = inspect(loadCase("fragmented"));
    const stores = (side: Side) => marked("merge-stores", side).filter((text) => text.startsWith("OpStore"));
    expect(stores("before").length).toBeGreaterThan(1);
    expect(stores("after")).toHaveLength(1);
  });

  it("pair their lines though preset=size gives new ids", () => {
    const { rows } = inspect(loadCase("repack"), { preset: "size" });
    const entries = rows.filter(({ before }) => before?.opcode === "OpFunction" || before?.opcode === "OpLabel");
    expect(entries.map(({ relation }) => relation)).toEqual(["same", "same"]);
    expect(entries.map(({ before, after }) => before!.text === after!.text)).toContain(false);
  });

  it("give each id a name of its own, and leave strings alone", () => {
    const source = ['OpSource GLSL 460 %9 "x = a %1;', '%1 = OpTypeVoid \\" y', 'z"'];
    const lines = readListing(
      [
        ...source,
        'OpName %3 "uint"',
        'OpName %4 "blur(vf3;"',
        'OpName %5 "12"',
        "%1 = OpTypeInt 32 0",
        "%2 = OpConstant %1 7",
        "%3 = OpFunctionCall %1 %4 %2 %5",
      ],
      "spirv",
    );
    const spelled = lines.map((line) => spell(line, friendlyNames(lines)));
    expect(spelled.slice(0, 3)).toEqual(source);
    expect(spelled.at(-1)).toBe("%uint.3 = OpFunctionCall %uint %blur %uint_7 %5");
  });
});
