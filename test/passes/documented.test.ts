import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { disassemble, optimize } from "../../src/engine/index.js";
import { passCatalogue } from "../../src/passes/registry.js";
import { expand } from "./cases.js";
import { expectRewrite } from "./harness.js";

const page = readFileSync(new URL("../../docs/passes.md", import.meta.url), "utf8");
const sections = new Map(page.split(/^### /m).map((text) => [text.split("\n", 1)[0], text]));

describe("docs/passes.md", () => {
  it("has an example for each pass", () => {
    const lacking = passCatalogue.filter(({ name }) => !sections.get(name)?.includes("```diff"));
    expect(lacking).toEqual([]);
  });

  for (const [name, text] of sections) {
    // Words after the language name the passes that tidy up after this one.
    const [, helpers, diff] = /^```diff(.*)\n([^]*?)^```/m.exec(text) ?? [];
    if (diff === undefined) continue;
    it(`shows what ${name} does`, () => {
      const passes = `${name}${helpers}`.replaceAll(" ", ",");
      if (!diff.includes("OpCapability")) return void expectRewrite(passes, expand(diff, "-"), expand(diff, "+"));
      const [before, after] = [/^-|^\+.*/gm, /^\+|^-.*/gm].map((marks) => Buffer.from(diff.replace(marks, "")));
      expect(disassemble(optimize(before, { passes }).module)).toBe(disassemble(after));
    });
  }
});
