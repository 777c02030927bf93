// The built library, for long runs: it is what users get, and faster than the sources under a loader.
import type * as Library from "../../src/engine/index.js";

export const { optimize, disassemble, detectFormat } = (await import(
  new URL("../../dist/engine/index.js", import.meta.url).href
)) as typeof Library;
