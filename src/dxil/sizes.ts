import { PackedLayout } from "../ir/packed-layout.js";
import type { Program } from "./program.js";

/** Minimum precision takes a whole word. */
export function layoutOf(program: Program): PackedLayout {
  const least = program.hasNative16Bits ? 2 : 4;
  return new PackedLayout({
    scalarBytes: ({ bits }) => (bits === 0 ? 0 : bits === 16 ? least : Math.max(bits / 8, 4)),
    lengthOf: ({ count }) => count,
  });
}
