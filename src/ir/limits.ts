import { ShaderoptError } from "./errors.js";

export const MAX_MODULE_BYTES = 64 * 1024 * 1024;
// The next three are SPIR-V's universal limits, which no valid module exceeds.
export const MAX_ID_BOUND = 4_194_303;
export const MAX_TYPE_DEPTH = 255;
export const MAX_CONTROL_DEPTH = 1023;

export function checkLimit(what: string, actual: number, limit: number): void {
  if (actual > limit) throw new ShaderoptError("limit-exceeded", `${what} is ${actual}, over the limit of ${limit}.`);
}
