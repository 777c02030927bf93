// The DXBC container: a signed list of named parts, some of which wrap LLVM bitcode.
import { digestOf } from "./digest.js";
import { malformed } from "./errors.js";

const enum Header {
  Digest = 4,
  Signed = 20,
  Size = 24,
  PartCount = 28,
  End = 32,
}
const PART_HEADER = 8;

/** The fields that precede a part's bitcode. */
const enum Wrapper {
  Version = 0,
  Words = 4,
  Magic = 8,
  BitcodeOffset = 16,
  BitcodeSize = 20,
  End = 24,
}

/** Far more than there are kinds of part. */
const MAX_PARTS = 256;

/** Bytes, and where in the input they began. */
export interface Span {
  readonly bytes: Buffer;
  readonly offset: number;
}

export interface Part extends Span {
  readonly name: string;
}

export interface Container {
  readonly bytes: Buffer;
  readonly parts: readonly Part[];
}

export function viewOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function tagAt(bytes: Buffer, at: number): string {
  return bytes.toString("latin1", at, at + 4);
}

export function isBitcode(bytes: Uint8Array): boolean {
  return tagAt(viewOf(bytes), 0) === "BC\xc0\xde";
}

/** Shader Model 5 uses the same container. A damaged one counts as DXIL, so that the damage is named. */
export function isDxil(input: Uint8Array): boolean {
  const bytes = viewOf(input);
  if (tagAt(bytes, 0) !== "DXBC") return isBitcode(bytes);
  return bytes.includes("DXIL") || !(bytes.includes("SHEX") || bytes.includes("SHDR"));
}

export function parseContainer(bytes: Buffer): Container {
  const fail = (reason: string, at: number): never => malformed(reason, at, "the container's header");
  if (bytes.length < Header.End) fail("the file ends here", bytes.length);
  const size = bytes.readUInt32LE(Header.Size);
  if (size > bytes.length) fail(`it gives a size of ${size} bytes, and the file has ${bytes.length}`, Header.Size);
  const count = bytes.readUInt32LE(Header.PartCount);
  const tableEnd = Header.End + 4 * count;
  if (count > MAX_PARTS || tableEnd > size) fail(`it cannot have ${count} parts`, Header.PartCount);

  const parts: Part[] = [];
  for (let entry = Header.End; entry < tableEnd; entry += 4) {
    const start = bytes.readUInt32LE(entry);
    const offset = start + PART_HEADER;
    if (start < tableEnd || offset > size) fail(`no part can begin at byte ${start}`, entry);
    const end = offset + bytes.readUInt32LE(start + 4);
    const part = { name: tagAt(bytes, start), offset, bytes: bytes.subarray(offset, end) };
    if (end > size) failIn(part, "it runs past the end of the container", -4);
    for (const other of parts) {
      if (start < other.offset + other.bytes.length && other.offset - PART_HEADER < end)
        failIn(part, `it overlaps the ${other.name} part`, -PART_HEADER);
      if (other.name === part.name) failIn(part, "there are two such parts", -PART_HEADER);
    }
    parts.push(part);
  }
  return { bytes: bytes.subarray(0, size), parts };
}

export function failIn(part: Part, reason: string, at: number): never {
  return malformed(reason, part.offset + at, `the ${part.name.replace(/[^\w ]/g, "?")} part`);
}

/** A word of a part that has not been checked. */
export function wordOf(part: Part, at: number): number {
  if (at + 4 > part.bytes.length) failIn(part, "it is cut short", part.bytes.length);
  return part.bytes.readUInt32LE(at);
}

export function shaderModelOf(part: Part): [major: number, minor: number] {
  const version = wordOf(part, Wrapper.Version);
  return [(version >> 4) & 15, version & 15];
}

export function unwrapBitcode(part: Part): Span {
  const start = Wrapper.Magic + wordOf(part, Wrapper.BitcodeOffset);
  const end = start + wordOf(part, Wrapper.BitcodeSize);
  if (tagAt(part.bytes, Wrapper.Magic) !== "DXIL") failIn(part, "it lacks the mark DXIL", Wrapper.Magic);
  if (start < Wrapper.End || end > part.bytes.length)
    failIn(part, "its bitcode lies outside it", Wrapper.BitcodeOffset);
  return { bytes: part.bytes.subarray(start, end), offset: part.offset + start };
}

/** The same part around other bitcode. */
export function wrapBitcode(part: Part, bitcode: Uint8Array): Part {
  const bytes = Buffer.concat([part.bytes.subarray(0, Wrapper.End), bitcode]);
  bytes.writeUInt32LE(bytes.length / 4, Wrapper.Words);
  bytes.writeUInt32LE(Wrapper.End - Wrapper.Magic, Wrapper.BitcodeOffset);
  bytes.writeUInt32LE(bitcode.length, Wrapper.BitcodeSize);
  return { ...part, bytes };
}

/** A container like `original`, with other parts. */
export function writeContainer(original: Container, parts: readonly Part[]): Uint8Array {
  let at = Header.End + 4 * parts.length;
  const size = parts.reduce((sum, part) => sum + PART_HEADER + part.bytes.length, at);
  const output = new Uint8Array(size);
  const bytes = viewOf(output);
  bytes.set(original.bytes.subarray(0, Header.Size));
  bytes.writeUInt32LE(size, Header.Size);
  bytes.writeUInt32LE(parts.length, Header.PartCount);
  parts.forEach((part, i) => {
    bytes.writeUInt32LE(at, Header.End + 4 * i);
    bytes.write(part.name, at, "latin1");
    bytes.writeUInt32LE(part.bytes.length, at + 4);
    bytes.set(part.bytes, at + PART_HEADER);
    at += PART_HEADER + part.bytes.length;
  });
  // A digest says that the validator passed the input. Zeros, a bypass mark or a wrong digest are no such word.
  if (isSigned(original.bytes)) bytes.set(digestOf(bytes.subarray(Header.Signed)), Header.Digest);
  return output;
}

function isSigned(container: Buffer): boolean {
  return container.subarray(Header.Digest, Header.Signed).equals(digestOf(container.subarray(Header.Signed)));
}
