// glslang and spirv-val for many shaders at once, through their libraries.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { compiledHelper, pathOf, run } from "./tools.js";

export interface Item {
  /** Of Vulkan. */
  minor: number;
  bytes: Uint8Array;
}

/** For each item, the bytes that it gave or the complaint against it. */
export function inBatch(task: "compile" | "validate", items: readonly Item[]) {
  const prefix = join(realpathSync(pathOf("glslangValidator")), "../..");
  const helper = compiledHelper("batch", prefix, ["glslang", "glslang-default-resource-limits", "SPIRV-Tools-shared"]);
  const framed = items.flatMap(({ minor, bytes }) => [
    new Uint8Array(Uint32Array.of(minor, bytes.length).buffer),
    bytes,
  ]);
  const answers = run(helper, [task], { input: Buffer.concat(framed) });
  let at = 0;
  return items.map(() => {
    const [succeeded, start] = [answers.readUInt32LE(at), at + 8];
    at = start + answers.readUInt32LE(at + 4);
    return succeeded ? answers.subarray(start, at) : answers.toString("utf8", start, at);
  });
}
