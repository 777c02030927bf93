// Generated inputs that several benchmarks share.
import { flagsFor, generateHlsl } from "../dxil/programs.js";
import { compileHlsl } from "../support/dxc.js";
import { dxcDriver } from "../support/tools.js";
import { remembered } from "./cache.js";
import { shapes } from "./shapes.js";

/** A random HLSL program, compiled. DXC is slow on a large one, so its output is kept. */
export async function compiledProgram(seed: number, statements: number, flags: string) {
  const shader = { source: generateHlsl(seed, statements, 6), flags: `${flagsFor(6)} ${flags}` };
  const text = await remembered([dxcDriver(), shader.source, shader.flags], () =>
    compileHlsl([shader])[0].toString("base64"),
  );
  return Buffer.from(text, "base64");
}

/** Modules by file name. The generator's word in the header tells them apart, and changes nothing else. */
export function smallFiles(count: number, first = 0) {
  const tiny = shapes.block(1);
  const copy = (i: number) => Buffer.from(tiny).fill(Buffer.from(Uint16Array.of(first + i).buffer), 8, 10);
  return Object.fromEntries(Array.from({ length: count }, (_, i) => [`${i}.spv`, copy(i)]));
}
