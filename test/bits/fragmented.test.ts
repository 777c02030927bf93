import { describe, expect, it } from "vitest";
import { caseRunFlags, describeWith, loadCase } from "../support/index.js";
import { bufferAccesses } from "./accesses.js";
import { PROGRAMS, rewritten } from "./fragmented-programs.js";
import { POINTER_SPELLINGS, RESCALED_SPELLINGS, respelled, SPELLINGS } from "./fragmented-spellings.js";
import { expectGoals, GOAL_TOOLS } from "./goals.js";

const ROWS = [
  ["fragmented", { instructions: 22, machine: 19 }, { ...SPELLINGS, ...RESCALED_SPELLINGS }],
  [
    "fragmented-physical",
    { instructions: 28, machine: 32 },
    { ...SPELLINGS, ...RESCALED_SPELLINGS, ...POINTER_SPELLINGS },
  ],
] as const;

describeWith(GOAL_TOOLS, "a struct accessed piece by piece", () => {
  describe.each(ROWS)("%s", (name, goals, spellings) => {
    function expectMerged(input: Uint8Array, flagBits: number) {
      const { text } = expectGoals(input, goals, {}, caseRunFlags[name]);
      expect(bufferAccesses(text)).toBe(`load ${flagBits}, load 32, store 32`);
    }

    it("as written", () => expectMerged(loadCase(name), 8));

    it.each(Object.entries(spellings))("with %s", (_, spelling) => {
      expectMerged(respelled(name, spelling), parseInt(spelling.piece));
    });
  });

  it.each(Object.entries(PROGRAMS))("fragmented %s", (_, program) => {
    const { text } = expectGoals(rewritten(program), ROWS[0][1], {}, caseRunFlags.fragmented);
    expect(bufferAccesses(text)).toBe("load 8, load 32, store 32");
  });
});
