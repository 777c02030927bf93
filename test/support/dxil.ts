// Takes DXIL apart and compares it, without the optimizer's reader.
import { hash } from "node:crypto";
import type { Inspection } from "./dxc.js";
import type { Fault } from "./listing.js";

/** By name, in order. */
export function partsOf(container: Uint8Array) {
  const bytes = Buffer.from(container.buffer, container.byteOffset, container.length);
  const starts = Array.from({ length: bytes.readUInt32LE(28) }, (_, i) => bytes.readUInt32LE(32 + 4 * i));
  const contents = (at: number) => bytes.subarray(at + 8, at + 8 + bytes.readUInt32LE(at + 4));
  return new Map(starts.map((at) => [bytes.toString("latin1", at, at + 4), contents(at)]));
}

export function bitcodeOf(container: Uint8Array, name = "DXIL") {
  const part = partsOf(container).get(name)!;
  return part.subarray(8 + part.readUInt32LE(16)).subarray(0, part.readUInt32LE(20));
}

const digestOf = (container: Uint8Array) => Buffer.from(container.subarray(4, 20));

/** The validator accepts the output, and signs it as we did. It checks neither the digest nor `HASH` itself. */
export function dxilValidityFault(
  input: Uint8Array,
  output: Uint8Array,
  { error, signed }: Inspection,
): Fault | undefined {
  if (error !== undefined) return { what: error.split("\n", 1)[0], where: error };
  const expected = digestOf(digestOf(input).some(Boolean) ? signed! : input);
  if (!digestOf(output).equals(expected))
    return { what: "has a wrong digest", where: `not ${expected.toString("hex")}` };
  const stated = partsOf(output).get("HASH");
  if (stated?.readUInt32LE(0) === 0 && !stated.subarray(4).equals(hash("md5", bitcodeOf(output), "buffer")))
    return { what: "has a stale HASH", where: stated.toString("hex") };
  return undefined;
}

function differingLine(what: string, expected: readonly string[], actual: readonly string[]): Fault | undefined {
  const at = [...expected, undefined].findIndex((line, i) => line !== actual[i]);
  return at < 0 ? undefined : { what, where: `- ${expected[at]}\n+ ${actual[at]}` };
}

/** The hash covers the bytes, and predecessors are listed in the order in which LLVM happened to meet them. */
export function listingFault(input: string, output: string) {
  const lines = (listing: string) => listing.replace(/^; shader hash.*| *; preds = .*/gm, "").split("\n");
  return differingLine("has another listing", lines(input), lines(output));
}

const INTERFACE_PARTS = ["ISG1", "OSG1", "PSG1", "RTS0", "VERS", "PRIV"];

/** Signatures, the root signature, buffer layouts and bindings stay, and no feature is added. */
export function dxilInterfaceFault([input, output]: Uint8Array[], listings: string[]): Fault | undefined {
  const [before, after] = [input, output].map(partsOf);
  const changed = INTERFACE_PARTS.find(
    (name) => before.get(name)?.toString("hex") !== after.get(name)?.toString("hex"),
  );
  if (changed) return { what: "has another interface", where: `the ${changed} part` };
  const added = after.get("SFI0")!.readBigUInt64LE() & ~before.get("SFI0")!.readBigUInt64LE();
  if (added) return { what: "needs a new feature", where: `0x${added.toString(16)}` };
  const [expected, actual] = listings.map((listing) =>
    /^; Buffer Definitions:[^]*?^target/m.exec(listing)![0].split("\n"),
  );
  return differingLine("has other resources", expected, actual);
}

/** Counted in DXC's listing. */
export function countListed(listing: string) {
  return listing.match(/^ {2}(?!call void @llvm\.dbg)[%a-z]/gm)?.length ?? 0;
}
