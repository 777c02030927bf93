import { ShaderoptError } from "../ir/errors.js";

/** `place` names the part or record in which `byteOffset` lies. */
export function malformed(reason: string, byteOffset: number, place: string): never {
  throw new ShaderoptError(
    "malformed-module",
    `The module is malformed at byte ${byteOffset}, in ${place}: ${reason}. Send the file as DXC wrote it.`,
    { byteOffset, instruction: place },
  );
}
