import { applyPatch } from "diff";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { unifiedDiff } from "../../src/jobs/pool/diff.js";

const text = (lines: unknown[]) => lines.map((line) => `${line}\n`).join("");
const numbers = (length: number) => Array.from({ length }, (_, i) => i + 1);

describe("unifiedDiff", () => {
  it("prints hunks as diff -u does", () => {
    const after = numbers(14).flatMap((n) => (n === 2 ? ["two"] : n === 13 ? [] : [`${n}`]));
    expect(unifiedDiff(text(numbers(14)), text(after))).toBe(
      "--- input\n+++ output\n@@ -1,5 +1,5 @@\n 1\n-2\n+two\n 3\n 4\n 5\n@@ -10,5 +10,4 @@\n 10\n 11\n 12\n-13\n 14\n",
    );
  });

  it("is empty for equal listings", () => {
    expect(unifiedDiff("a\nb\n", "a\nb\n")).toBe("");
  });

  it("gives a patch that turns any listing into any other", () => {
    const listing = fc.array(fc.constantFrom("a", "b", "c", "d", "e", "", "-f", " g"), { maxLength: 60, size: "max" });
    fc.assert(
      fc.property(listing.map(text), listing.map(text), (before, after) => {
        expect(applyPatch(before, unifiedDiff(before, after))).toBe(after);
      }),
      { numRuns: 500 },
    );
  });

  it("stays exact when half of 100,000 lines change", () => {
    const before = numbers(100_000);
    const diff = unifiedDiff(text(before), text(before.map((n) => (n % 2 ? n : `new ${n}`))));
    expect(diff.match(/^ /gm)).toHaveLength(50_000);
  });

  it("replaces every line when matching runs out of time", () => {
    const [before, after] = [text(numbers(20_000)), text(numbers(20_000).reverse())];
    const diff = unifiedDiff(before, after, 3, 20);
    expect(diff).not.toMatch(/^ /m);
    expect(applyPatch(before, diff)).toBe(after);
  });
});
