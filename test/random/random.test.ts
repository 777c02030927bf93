import { expect, it } from "vitest";
import { describeWith } from "../support/index.js";
import { times } from "./random.js";
import { trial } from "./trial.js";

describeWith(["spirv-tools", "glslang", "lavapipe"], "random programs", () => {
  // `hunt.ts --from SEED --count 1` reduces a failure.
  it.each(times(6, (i) => i + 1))("seed %i stays valid and leaves the same bytes", (seed) => {
    expect(trial(seed, { requests: 2 })?.message).toBeUndefined();
  });
});
