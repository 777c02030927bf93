import { afterEach, describe, expect, it, vi } from "vitest";
import { optimize } from "../../src/engine/index.js";
import type { Func } from "../../src/ir/function.js";
import type { Context } from "../../src/passes/context.js";
import { deadStores } from "../../src/passes/memory/dead-stores.js";
import { assembled, WASTEFUL } from "../spirv/modules.js";
import { describeWith } from "../support/index.js";

const faults = {
  throws() {
    throw new TypeError("a slip");
  },
  "leaves invalid IR"(func: Func, context: Context) {
    func.entry.take(func.entry.first!, func.entry.terminator);
    context.rewrote("slip", []);
  },
};

describeWith(["spirv-tools"], "a pass that", () => {
  const input = assembled({ body: WASTEFUL });
  afterEach(() => void vi.restoreAllMocks());

  describe.each(Object.entries(faults))("%s", (_, fault) => {
    const breakPass = () =>
      vi.spyOn(deadStores, "run").mockImplementation((func, context) => {
        if (!context.tally.rewrites) fault(func, context);
      });

    it("fails the run, and is named", () => {
      breakPass();
      expect(() => optimize(input)).toThrow(
        expect.objectContaining({ code: "optimizer-failed", place: { pass: "dead-stores" } }),
      );
    });

    it("gives back the input under onError=original, and is named", () => {
      breakPass();
      const { module, report } = optimize(input, { onError: "original" });
      expect(input.equals(module)).toBe(true);
      expect(report).toMatchObject({
        unchanged: expect.stringContaining("dead-stores"),
        output: report.input,
        rewrites: [],
      });
    });
  });
});
