import { detectFormat, formats } from "../../src/engine/formats.js";

/** A module after the reader and the writer, with no pass between. `optimize` would return its input instead. */
export function forceThroughWriter(module: Uint8Array) {
  const source = formats[detectFormat(module)](module);
  return source.write(source.read({ strip: "none" }), { verbatim: false, compactIds: false }).bytes;
}
