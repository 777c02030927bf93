import { expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { describeWith, loadCase, machineInstructions } from "../support/index.js";

describeWith(["glslang", "radv"], "Philox's machine code", () => {
  it.each(["philox-int64", "philox-limbs"])("%s", (name) => {
    expect(machineInstructions([optimize(loadCase(name)).module])[0]).toBeLessThanOrEqual(100);
  });
});
