// Compiles, optimizes and judges a file's shaders together, since DXC is slow to start.
import { beforeAll, expect } from "vitest";
import { optimize, type Options, type Report } from "../../src/engine/index.js";
import { compileHlsl, inspectDxil, type Hlsl, type Inspection } from "../support/dxc.js";
import { dxilInterfaceFault, dxilValidityFault } from "../support/dxil.js";
import { firstDifference } from "../support/lavapipe.js";
import { bufferContents, runOnLlvm } from "../support/llvm.js";

export type Shader = (Hlsl | { module: Uint8Array }) & { options?: Options };

export interface Trial {
  input: Uint8Array;
  output: Uint8Array;
  report: Report;
  /** DXC's listings. */
  before: string;
  after: string;
  inspection: Inspection;
}

/** False in every thread. The passes can tell and DXC cannot, so that what it guards is theirs to remove. */
export const never = (id: string) => `min(uint(${id}), 0u) != 0`;

/** A compute shader with a buffer `words`, a thread number `id` and that thread's offset `at`. */
export function compute(body: string, declarations = "", flags = "-T cs_6_2"): Hlsl {
  const source = `RWByteAddressBuffer words : register(u0);
    ${declarations}
    [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID) { uint at = 32 * id; ${body} }`;
  return { source, flags };
}

function runAll(shaders: Shader[]): Trial[] {
  const compiled = compileHlsl(shaders.filter((shader) => "source" in shader));
  const inputs = shaders.map((shader) => ("module" in shader ? shader.module : compiled.shift()!));
  const results = inputs.map((input, i) => optimize(input, shaders[i].options));
  const inspections = inspectDxil([...inputs, ...results.map(({ module }) => module)]);
  return results.map(({ module: output, report }, i) => {
    const inspection = inspections[inputs.length + i];
    return { input: inputs[i], output, report, before: inspections[i].listing, after: inspection.listing, inspection };
  });
}

/** Gives each shader's trial by name, once its output has passed the validator and kept its interface. */
export function trials<K extends string>(shaders: Record<K, Shader>) {
  let all: Trial[];
  beforeAll(() => void (all = runAll(Object.values(shaders))));
  return (name: K) => {
    const trial = all[Object.keys(shaders).indexOf(name)];
    const { input, output, before, after, inspection } = trial;
    expect(dxilValidityFault(input, output, inspection)).toBeUndefined();
    expect(dxilInterfaceFault([input, output], [before, after])).toBeUndefined();
    return trial;
  };
}

/** The lines of a listing's functions that match. */
export function linesWith(listing: string, pattern: RegExp) {
  return listing.split("\n").filter((line) => line.startsWith("  ") && pattern.test(line));
}

export function expectSameBytes({ input, output }: Pick<Trial, "input" | "output">, seed = 1) {
  const contents = bufferContents(seed);
  const expected = runOnLlvm(input, contents);
  expect(expected.equals(contents), "the input writes nothing").toBe(false);
  expect(firstDifference(expected, runOnLlvm(output, contents))).toBeUndefined();
}

export function expectUntouched({ input, output }: Pick<Trial, "input" | "output">) {
  expect(Buffer.compare(input, output)).toBe(0);
}
