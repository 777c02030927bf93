import { readFileSync } from "node:fs";
import { compute } from "../spirv/modules.js";
import { casePath, loadCase } from "../support/shaders.js";

export const DXIL_CASES = ["divmod", "repack", "philox-int64", "philox-limbs"];

export function loadDxilCase(name: string) {
  return readFileSync(casePath(`${name}.dxil`));
}

/** Small valid modules, to be damaged. */
export function soundModules(): Record<string, Uint8Array> {
  return {
    "narrow-bitcasts": loadCase("narrow-bitcasts"),
    "fragmented-physical": loadCase("fragmented-physical"),
    "byte-slabs": loadCase("byte-slabs", ["-g"]),
    "one with calls, loops and debug information": compute(
      "Pair p = Pair(i, 2); [[unroll]] for (int n = 0; n < 2; n++) p.a += f(p.b); words[i] = p.a;",
      "struct Pair { uint a, b; }; uint f(uint n) { switch (words[n]) { case 1: return n; } return n > 3 ? n : words[0]; }",
      { flags: ["-gV"] },
    ),
    ...Object.fromEntries(DXIL_CASES.map((name) => [`${name}.dxil`, loadDxilCase(name)])),
  };
}
