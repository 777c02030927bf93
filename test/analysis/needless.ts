import type { Analysis } from "../../src/engine/index.js";
import { spirvDis } from "../support/shaders.js";
import { run } from "../support/tools.js";
import { minorVersion } from "../support/binary.js";
import { strictestValidation, validationError } from "../support/validation.js";

/** What spirv-val holds against a valid module once the features that are called unused are taken out of it. */
export function needlessFault(module: Uint8Array, { features }: Analysis) {
  const unused = features.filter(({ used }) => used === false).map(({ name }) => name);
  const flags = unused.length > 0 ? strictestValidation(module) : undefined;
  if (flags === undefined) return undefined;
  const declarations = new RegExp(`^Op(Capability |Extension ")(${unused.join("|")})"?$`, "gm");
  const input = spirvDis(module, ["--raw-id"]).replace(declarations, "");
  const error = validationError(
    run("spirv-as", ["--target-env", `spv1.${minorVersion(module)}`, "-o", "-", "-"], { input }),
    flags,
  );
  return error && `it needs one of ${unused.join(", ")}: ${error}`;
}
