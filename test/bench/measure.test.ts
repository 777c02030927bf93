import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { withTempFolder } from "../support/folders.js";
import { count, describeWith, strictestValidation } from "../support/index.js";
import { measureProcess } from "./measure.js";
import { runPeer } from "./peer.js";
import { generate, shapeNames } from "./shapes.js";

describeWith(["gnu-time"], "measureProcess", () => {
  it("sees what the process allocates, and nothing of its parent", () => {
    const allocating = (mb: number) => measureProcess([process.execPath, "-e", `Buffer.alloc(${mb}e6, 1)`]).peakMb;
    expect(allocating(200) - allocating(0)).toBeCloseTo(200, -1.5);
    expect(measureProcess(["true"]).peakMb).toBeLessThan(10);
  });
});

describeWith(["spirv-tools", "glslang"], "the benchmarks", () => {
  it("tell the peer's results from its failures", () => {
    const input = generate("calls", 90_000);
    const [broken, sound] = withTempFolder((folder) => {
      const files = [input.subarray(0, 400), input].map((module, i) => {
        const file = join(folder, `module ${i}.spv`);
        writeFileSync(file, module);
        return file;
      });
      return runPeer(files, ["-O"]);
    });
    expect(broken.output).toBeNull();
    expect(count(input).calls).toBeGreaterThan(100);
    expect(sound.output?.calls).toBe(0);
    expect(sound.cpuMs).toBeGreaterThan(Math.abs(broken.cpuMs));
  });

  it.each(shapeNames)("generate a valid %s shader", (shape) => {
    expect(strictestValidation(generate(shape, 90_000))).toEqual(["--target-env", "vulkan1.2"]);
  });
});
