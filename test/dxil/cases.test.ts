import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { countListed } from "../support/dxil.js";
import { casePath, describeWith, runOnLlvm } from "../support/index.js";
import { expectSameBytes, linesWith, trials } from "./harness.js";

const load = (name: string) => ({ module: readFileSync(casePath(`${name}.dxil`)) });
const names = ["philox-int64", "philox-limbs", "divmod", "repack"];
const philox = names.slice(0, 2);

/** From Random123: the counter and the key, then the output. */
const knownAnswers = [
  ["00000000 00000000 00000000 00000000 00000000 00000000", "6627e8d5 e169c58d bc57ac4c 9b00dbd8"],
  ["ffffffff ffffffff ffffffff ffffffff ffffffff ffffffff", "408f276d 41c83b0e a20bc7c6 6d5451fd"],
  ["243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0", "d16cfe09 94fdcceb 5001e420 24126ea1"],
];
const bytesOf = (words: string) => Buffer.from(words.replaceAll(" ", ""), "hex").swap32();

describeWith(["dxc", "llvm"], "the DXIL cases", () => {
  const trial = trials(Object.fromEntries(names.map((name) => [name, load(name)])));

  it.each(names)("%s leaves the same bytes", (name) => {
    expectSameBytes(trial(name));
  });

  it.each(philox)("%s gives the known answers", (name) => {
    const contents = Buffer.concat(knownAnswers.map(([given]) => Buffer.concat([bytesOf(given)], 32)));
    const buffer = runOnLlvm(trial(name).output, contents);
    knownAnswers.forEach(([, answer], i) => expect(buffer.subarray(32 * i, 32 * i + 16)).toEqual(bytesOf(answer)));
  });

  it.each(philox)("%s multiplies with UMul, and needs no 64-bit integers", (name) => {
    const { after, report } = trial(name);
    expect(linesWith(after, /; UMul\(/)).toHaveLength(20);
    expect(linesWith(after, /i64/)).toEqual([]);
    expect(after).not.toContain("64-Bit integer");
    expect(report.featuresRemoved).toEqual(name === "philox-int64" ? ["Int64"] : []);
    expect(countListed(after)).toBeLessThanOrEqual(135);
  });

  it("reports the high word of a product as DXIL numbers it", () => {
    const { after } = trial("philox-limbs").report.rewrites.find(({ after }) => after.join().includes("UMul"))!;
    expect(after.at(-1)).toMatch(/extractvalue .*, 0$/);
  });

  it("divmod gets each quotient with its remainder", () => {
    const { after } = trial("divmod");
    expect(linesWith(after, /; UDiv\(/)).toHaveLength(2);
    expect(linesWith(after, /udiv|urem/)).toEqual([]);
  });

  it("repack has one load and one store", () => {
    const { after, report } = trial("repack");
    expect(linesWith(after, /rawBufferLoad/)).toHaveLength(1);
    expect(linesWith(after, /rawBufferStore/)).toHaveLength(1);
    expect(countListed(after)).toBeLessThanOrEqual(20);
    const merge = report.rewrites.find(({ rule }) => rule === "merge-loads")!;
    expect(merge.function).toBe("main");
    expect(merge.before[0]).toMatch(/^%5 = call i32 @dx\.op\.rawBufferLoad\(/);
    expect(merge.after[0]).toMatch(/^; the address of buffer %\w+, byte %/);
  });

  it.each(names)("%s comes out the same each time", (name) => {
    expect(optimize(load(name).module).module).toEqual(trial(name).output);
  });
});
