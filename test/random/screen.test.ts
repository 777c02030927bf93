import { expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { compileGlsl, describeWith } from "../support/index.js";
import { validationError } from "../support/validation.js";
import type { Optimizer } from "./judge.js";
import { times } from "./random.js";
import { screen, type Toolchain } from "./screen.js";

/** A process for each item, which needs no C compiler or headers. */
const tools: Toolchain = (task, items) =>
  items.map(({ minor, bytes }) => {
    const env = `vulkan1.${minor}`;
    return task === "compile"
      ? compileGlsl(bytes.toString(), { env })
      : (validationError(bytes, ["--target-env", env]) ?? bytes);
  });

describeWith(["spirv-tools", "glslang"], "small random programs", () => {
  it("stay valid, and agree in the interpreter", () => {
    const results = screen(
      times(24, (i) => i + 1),
      optimize,
      tools,
    );
    expect(results.filter(({ outcome }) => outcome !== "agrees")).toEqual([]);
  });

  it("show an optimizer that writes an invalid module", () => {
    const cutting: Optimizer = (bytes, options) => ({ ...optimize(bytes, options), module: bytes.subarray(0, -4) });
    expect(screen([2], cutting, tools)[0].outcome).toBe("invalid");
  });
});
