import { createHash } from "node:crypto";
import { expect, it } from "vitest";
import { DEVICES, PACKINGS } from "../../src/analysis/cost.js";
import { optimize } from "../../src/engine/index.js";
import { describeWith } from "../support/index.js";
import { validationError } from "../support/validation.js";
import { seeds } from "../wide/values.js";
import { execute } from "./memory-model.js";
import { ADDRESS_ALIGNMENT, randomRuns } from "./runs.js";

const MODULES = 24;
/** Values of `%a` and `%b` at which runs coincide, cross and miss each other. */
const INDICES = [
  [4, 4],
  [5, 4],
  [6, 12],
];

function outcome(module: Uint8Array, indices: number[]) {
  const memory = createHash("shake256", { outputLength: 2048 }).update(String(indices)).digest();
  const pushed = Uint32Array.of(ADDRESS_ALIGNMENT, 0, ...indices, 0x89abcdef, 0x7654f210);
  return { memory, touched: execute(module, memory, new Uint8Array(pushed.buffer)) };
}

describeWith(["spirv-tools"], "random runs of narrow accesses", () => {
  it.each([
    ["descriptors", false],
    ["an address", true],
  ])("through %s leave the same memory and touch no other byte", (_, byAddress) => {
    const merged = { "merge-loads": 0, "merge-stores": 0 };
    for (const seed of seeds(MODULES)) {
      const input = randomRuns(seed, byAddress);
      const options = {
        bounds: "assume",
        target: DEVICES[seed % DEVICES.length],
        packing: PACKINGS[seed % PACKINGS.length],
        passes: seed % 4 === 0 ? "coalesce-memory" : undefined,
      } as const;
      const { module, report } = optimize(input, options);
      expect(validationError(module, ["--target-env", "vulkan1.2"]), `seed ${seed}`).toBeUndefined();
      for (const indices of INDICES) {
        const [before, after] = [outcome(input, indices), outcome(module, indices)];
        expect(after.memory.equals(before.memory), `seed ${seed}`).toBe(true);
        expect(
          [...after.touched].filter((address) => !before.touched.has(address)),
          `seed ${seed}`,
        ).toEqual([]);
      }
      const rules = report.passes.find(({ name }) => name === "coalesce-memory")?.rules;
      for (const rule of ["merge-loads", "merge-stores"] as const) merged[rule] += rules?.[rule] ?? 0;
    }
    for (const count of Object.values(merged)) expect(count).toBeGreaterThan(MODULES / 2);
  });
});
