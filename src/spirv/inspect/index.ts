import { UnsupportedModule } from "../../ir/errors.js";
import type { Inspection } from "../../ir/inspection.js";
import { parseBinary } from "../binary.js";
import { readSpirv } from "../read/index.js";
import { SpirvCode } from "./code.js";
import { Defaults } from "./defaults.js";
import { FeatureSurvey } from "./features.js";
import { Outline } from "./outline.js";
import { Reflector } from "./reflect.js";
import { ReflectedTypes } from "./types.js";

export function inspectSpirv(bytes: Uint8Array): Inspection {
  const outline = new Outline(parseBinary(bytes));
  const defaults = new Defaults(outline);
  const types = new ReflectedTypes(outline, defaults);
  const gaps: string[] = [];
  let code: SpirvCode | null = null;
  try {
    code = new SpirvCode(readSpirv(outline.binary), types);
  } catch (error) {
    if (!(error instanceof UnsupportedModule)) throw error;
    gaps.push(`The module's code is not measured, because ${error.message}.`);
  }
  return {
    code,
    gaps,
    reflect: () => new Reflector(outline, defaults, types).run(),
    // Only declarations go, which the rest of the analysis reads from the words.
    features: () => new FeatureSurvey(outline, code).run(code?.module.target.dropUnusedFeatures(() => {}) ?? []),
  };
}
