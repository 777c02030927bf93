import { describe, expect, it } from "vitest";
import { caseRunFlags, describeWith, loadCase } from "../support/index.js";
import { bufferAccesses } from "./accesses.js";
import { POINTER_SPELLINGS, RESCALED_SPELLINGS, respelled, SPELLINGS } from "./fragmented-spellings.js";
import { expectGoals, GOAL_TOOLS } from "./goals.js";

const { "shorts and bitfields": shorts, "64-bit indices": longs, ...OTHER_RESCALED } = RESCALED_SPELLINGS;

const ROWS = [
  ["fragmented", { instructions: 22, machine: 19 }, { ...SPELLINGS, ...OTHER_RESCALED }],
  // The driver cannot cancel the view's shift by one against its own by two, which costs one instruction over the goal.
  ["fragmented", { instructions: 22, machine: 20 }, { shorts }],
  // The flag is still read at a 64-bit index, as it was written.
  ["fragmented", { instructions: 22, machine: 21 }, { longs }],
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
});
