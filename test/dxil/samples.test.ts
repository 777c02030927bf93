import { expect, it } from "vitest";
import { disassemble } from "../../src/engine/index.js";
import { countListed, dxilValidityFault, listingFault, partsOf } from "../support/dxil.js";
import { describeWith, inspectDxil } from "../support/index.js";
import { forceThroughWriter } from "../support/rewrite.js";
import { expectSameBytes, trials } from "./harness.js";
import { samples } from "./samples.js";

const names = Object.keys(samples) as (keyof typeof samples)[];

describeWith(["dxc", "llvm"], "every stage and kind of code", () => {
  const trial = trials(samples);

  it.each(names)("%s is rewritten, and stays valid", (name) => {
    const { report, before, after } = trial(name);
    expect(report.unchanged).toBeUndefined();
    expect(report.format).toBe("dxil");
    expect(report.output.sha256).not.toBe(report.input.sha256);
    expect([report.input.instructions, report.output.instructions]).toEqual([before, after].map(countListed));
    expect(report.output.instructions).toBeLessThan(report.input.instructions);
  });

  it("keeps its listing when forced through the writer", () => {
    const outputs = names.map((name) => forceThroughWriter(trial(name).input));
    const faults = inspectDxil(outputs).flatMap((inspection, i) => {
      const { input, before } = trial(names[i]);
      const fault = dxilValidityFault(input, outputs[i], inspection) ?? listingFault(before, inspection.listing);
      return fault ? { name: names[i], ...fault } : [];
    });
    expect(faults).toEqual([]);
  });

  it.each(names)("%s is disassembled with DXC's numbers and operations", (name) => {
    const { input, before } = trial(name);
    const results = (listing: string) => listing.match(/^ {2}%\S+ = \w+/gm)!.sort();
    expect(results(disassemble(input))).toEqual(results(before));
  });

  it.each(["loops", "groupshared"] as const)("%s leaves the same bytes", (name) => {
    expectSameBytes(trial(name));
  });

  it("tells the pipeline that a mesh shader needs less shared memory", () => {
    const { input, output } = trial("mesh shader");
    expect([input, output].map((module) => partsOf(module).get("PSV0")!.readUInt32LE(4))).toEqual([88, 48]);
  });

  it("keeps the function that a library's constructor list names", () => {
    expect(trial("library with a constructor").after).toMatch(/llvm\.global_ctors.*void \(\)\* @/);
  });

  it("drops a feature from a library, its function and that function's caller", () => {
    expect(trial("ray-tracing library").report.featuresRemoved).toEqual(["Int64"]);
  });
});
