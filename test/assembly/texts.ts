import { Assembly } from "../../src/spirv/assemble/index.js";

export function assembleHere(text: string | Uint8Array) {
  return Buffer.from(new Assembly(Buffer.from(text)).binary);
}

/** The instructions alone, since spirv-as has a header of its own. */
export function bodyOf(module: Uint8Array) {
  return Buffer.from(module.subarray(20));
}
