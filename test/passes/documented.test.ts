import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { passCatalogue } from "../../src/passes/registry.js";
import { expand } from "./cases.js";
import { expectRewrite } from "./harness.js";

const page = readFileSync(new URL("../../docs/passes.md", import.meta.url), "utf8");
const sections = new Map(page.split(/^### /m).map((text) => [text.split("\n", 1)[0], text]));

describe("docs/passes.md", () => {
  it("has a section for each pass", () => {
    expect([...sections.keys()]).toEqual(expect.arrayContaining(passCatalogue.map(({ name }) => name)));
  });

  for (const [name, text] of sections) {
    // Words after the language name the passes that tidy up after this one.
    const [, helpers, diff] = /^```diff(.*)\n([^]*?)^```/m.exec(text) ?? [];
    if (diff === undefined) continue;
    it(`shows what ${name} does`, () => {
      expectRewrite(`${name}${helpers}`.replaceAll(" ", ","), expand(diff, "-"), expand(diff, "+"));
    });
  }
});
