// Generated inputs that several benchmarks share.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { flagsFor, generateHlsl } from "../dxil/programs.js";
import { render } from "../random/code.js";
import { generateProgram } from "../random/generator/program.js";
import { compileHlsl } from "../support/dxc.js";
import { withTempFolder } from "../support/folders.js";
import { compileGlsl } from "../support/shaders.js";
import { dxcDriver, run } from "../support/tools.js";
import { remembered } from "./cache.js";
import { shapes } from "./shapes.js";

/** A random HLSL program, compiled. DXC is slow on a large one, so its output is kept. */
export async function compiledProgram(seed: number, statements: number) {
  const shader = { source: generateHlsl(seed, statements, 6), flags: `${flagsFor(6)} -O3` };
  const text = await remembered([dxcDriver(), shader.source, shader.flags], () =>
    compileHlsl([shader])[0].toString("base64"),
  );
  return Buffer.from(text, "base64");
}

/** Two random GLSL programs, each as so many entry points of one module. */
export function linkedPrograms(seed: number, copies: number) {
  return withTempFolder((cwd) => {
    const files = Array.from({ length: 2 * copies }, (_, i) => {
      const { source } = render(generateProgram(seed + (i % 2)).tree);
      writeFileSync(join(cwd, `${i}.spv`), compileGlsl(source, { flags: ["-e", `main${i}`, "--sep", "main"] }));
      return `${i}.spv`;
    });
    return run("spirv-link", ["--target-env", "vulkan1.2", "-o", "-", ...files], { cwd });
  });
}

/** Modules by file name. The generator's word in the header tells them apart, and changes nothing else. */
export function smallFiles(count: number, first = 0) {
  const tiny = shapes.block(1);
  const copy = (i: number) => Buffer.from(tiny).fill(Buffer.from(Uint16Array.of(first + i).buffer), 8, 10);
  return Object.fromEntries(Array.from({ length: count }, (_, i) => [`${i}.spv`, copy(i)]));
}
