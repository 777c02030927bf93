// Tables of pass tests, each case written as a diff of the IR's text form.
//
//   - and +    begin a line that only the input has, and one that only the output has. With neither, nothing may change.
//   use %r     keeps values alive and touches no memory
//   barrier    may read and write anything that others can see
//   then: ...  a label may share its line with an instruction
//
// A case without a `func` is the body of one that takes `PARAMETERS`, and returns at its end.
import { describe, it } from "vitest";
import { expectRewrite, type Setup } from "./harness.js";

const PARAMETERS = "%a: i32, %b: i32, %c: bool, %d: bool, %v: i32x4, %w: i32x4, %x: f32, %y: f32";

const GLOBALS = `
  @buffer = global *buffer [0 i32]
  @other = global *buffer [0 i32]
  @restricted = global *buffer [0 i32] !restrict
  @coherent = global *buffer i32 !volatile
  @shared = global *shared [8 i32]
  @private = global *private i32
  @input = global *constant [4 i32]
  @output = global *output i32`;

/** One side of a case, in the text form. */
export function expand(diff: string, side: "-" | "+" = "-") {
  const lines = diff
    .replace(side === "-" ? /^\s*\+.*/gm : /^\s*-.*/gm, "")
    .replace(/^\s*[-+]/gm, "")
    .replace(/^\s*(\w+:)/gm, "$1\n")
    .replace(/\buse (.*)/g, "opaque void $1 !effect")
    .replace(/\bbarrier\b/g, "opaque.1 void !reads !writes !convergent !effect");
  return lines.includes("func ") ? lines : `${GLOBALS}\nfunc @main(${PARAMETERS}) {\n${lines}\nreturn\n}`;
}

export function describePass(passes: string, cases: Record<string, string | [Setup, string]>) {
  describe(passes, () => {
    for (const [name, entry] of Object.entries(cases)) {
      const [setup, diff] = typeof entry === "string" ? [{}, entry] : entry;
      it(name, () => void expectRewrite(passes, expand(diff, "-"), expand(diff, "+"), setup));
    }
  });
}
