import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withTempFolder } from "./folders.js";
import { run } from "./tools.js";

const defaultEnv = "vulkan1.2";

interface GlslOptions {
  /** As a file extension: `comp`, `vert`, `frag`, ... */
  stage?: string;
  env?: string;
  /** More arguments for glslang, such as `-g` or `-gVS`. */
  flags?: readonly string[];
}

/** Compiles GLSL without optimizing it. Debug information names the file `shader.STAGE`. */
export function compileGlsl(source: string, { stage = "comp", env = defaultEnv, flags = [] }: GlslOptions = {}) {
  return withTempFolder((cwd) => {
    const file = `shader.${stage}`;
    writeFileSync(join(cwd, file), source);
    run("glslangValidator", ["--target-env", env, ...flags, file, "-o", "shader.spv"], { cwd });
    return readFileSync(join(cwd, "shader.spv"));
  });
}

export function assemble(text: string, env = defaultEnv) {
  return run("spirv-as", ["--target-env", env, "-o", "-", "-"], { input: text });
}

export function spirvDis(module: Uint8Array, flags: readonly string[] = []) {
  return run("spirv-dis", ["--no-indent", ...flags, "-"], { input: module }).toString();
}

export function casePath(file: string) {
  return join(import.meta.dirname, "../cases", file);
}

/** The SPIR-V of a case in `test/cases`, named without its extension. `glslFlags` apply to those written in GLSL. */
export function loadCase(name: string, glslFlags: readonly string[] = []) {
  const glsl = casePath(`${name}.comp`);
  if (existsSync(glsl)) return compileGlsl(readFileSync(glsl, "utf8"), { flags: glslFlags });
  return assemble(readFileSync(casePath(`${name}.spvasm`), "utf8"));
}

/** Each SPIR-V case, with the runner flags under which its results are defined. */
export const caseRunFlags = {
  "byte-slabs": [],
  fragmented: ["--fill", "half"],
  "fragmented-physical": ["--fill", "half", "--address"],
  "narrow-bitcasts": ["--fill", "half"],
  "philox-int64": [],
  "philox-limbs": [],
  repack: [],
  traps: [],
} satisfies Record<string, string[]>;
