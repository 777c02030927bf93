import { minorVersion } from "./binary.js";
import { ProgramFailed, run } from "./tools.js";

/** Client APIs, strictest first, with the highest minor version of SPIR-V that each takes. */
const environments = Object.entries({
  "vulkan1.0": 0,
  "vulkan1.1": 3,
  "vulkan1.1spv1.4": 4,
  "vulkan1.2": 5,
  "vulkan1.3": 6,
  "vulkan1.4": 6,
  "opencl1.2": 0,
  "opencl2.0": 0,
  "opencl2.1": 0,
  "opencl2.2": 2,
  "opengl4.5": 0,
});

/** Each comes before those that it implies, so that dropping them in order leaves the mildest that suffice. */
const relaxations = [
  "--before-hlsl-legalization",
  "--relax-logical-pointer",
  "--relax-struct-store",
  "--allow-localsizeid",
  "--allow-offset-texture-operand",
  "--allow-vulkan-32-bit-bitwise",
  "--skip-block-layout",
  "--workgroup-scalar-block-layout",
  "--scalar-block-layout",
  "--uniform-buffer-standard-layout",
  "--relax-block-layout",
];

/** What spirv-val holds against the module, or undefined when it is valid. */
export function validationError(module: Uint8Array, flags: readonly string[]) {
  try {
    run("spirv-val", [...flags, "-"], { input: module });
    return undefined;
  } catch (error) {
    if (error instanceof ProgramFailed) return error.message;
    throw error;
  }
}

/**
 * The strictest spirv-val flags that the module passes, or undefined when it passes none.
 * Plain spirv-val checks no Vulkan rule, so an output is held to these flags of its input.
 */
export function strictestValidation(module: Uint8Array) {
  const minor = minorVersion(module);
  const candidates = environments.filter(([, highest]) => highest >= minor).map(([env]) => env);
  const passes = (flags: string[]) => validationError(module, flags) === undefined;

  for (const env of [...candidates, `spv1.${minor}`]) {
    const strict = ["--target-env", env];
    if (passes(strict)) return strict;
    let flags = [...strict, ...relaxations];
    if (!passes(flags)) continue;
    for (const relaxation of relaxations) {
      const without = flags.filter((flag) => flag !== relaxation);
      if (passes(without)) flags = without;
    }
    return flags;
  }
  return undefined;
}
