import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { type FileHandle, open, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { maxModuleBytes } from "../../engine/index.js";
import { tooManyItems, type Upload } from "../../jobs/batch-draft.js";
import { maxBatchItems } from "../../jobs/batch.js";
import { ServiceError } from "../../jobs/errors.js";
import type { Lease } from "../../jobs/memory-budget.js";
import { blameSender, type Chunks } from "./chunks.js";
import { collect, moduleTooLarge } from "./module.js";
import { isClutter, itemName } from "./names.js";

/** Shaders pack to about a fifth. The ratio is not held against an archive that unpacks to little. */
const maxRatio = 100;
const harmlessBytes = 2 ** 24;
/** With the folders and the clutter. */
const maxEntries = 5 * maxBatchItems;

/** A zip's directory is at its end, so it waits in a file. That has no name, and so goes with the process. */
async function spool(chunks: Chunks): Promise<FileHandle> {
  const path = join(tmpdir(), `shaderopt-${randomUUID()}.zip`);
  let file: FileHandle | undefined;
  try {
    file = await open(path, "wx+", 0o600);
    await rm(path);
    await writeFile(file, chunks);
    return file;
  } catch (cause) {
    await file?.close();
    if ((cause as NodeJS.ErrnoException).code !== "ENOSPC") throw cause;
    throw new ServiceError(
      { code: "store-full", detail: "The server's temporary folder has no room for the zip." },
      { cause },
    );
  }
}

/** macOS writes names in UTF-8 without setting the flag that says so. */
function nameOf({ fileNameRaw, generalPurposeBitFlag, extraFields }: Entry): string {
  const flags = generalPurposeBitFlag | (isUtf8(fileNameRaw) ? 0x800 : 0);
  return yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
}

/** The files, once the directory has shown that they are within the limits. The reader holds each to its stated size. */
async function listFiles(zip: ZipFile, claim: (bytes: number) => void): Promise<[name: string, entry: Entry][]> {
  if (zip.entryCount > maxEntries) throw tooManyItems();
  const files: [string, Entry][] = [];
  let unpacked = 0;
  for await (const entry of zip.eachEntry()) {
    const name = nameOf(entry);
    if (name.endsWith("/") || isClutter(name)) continue;
    if (files.push([itemName(name), entry]) > maxBatchItems) throw tooManyItems();
    unpacked += entry.uncompressedSize;
    // Comments and extra fields may be 128 KB an entry, and are not needed again.
    Object.assign(entry, {
      fileName: undefined,
      fileNameRaw: undefined,
      extraFieldRaw: undefined,
      extraFields: [],
      fileCommentRaw: undefined,
      fileComment: undefined,
      comment: undefined,
    });
  }
  claim(unpacked);
  if (unpacked > Math.max(harmlessBytes, maxRatio * zip.fileSize)) {
    const detail = `The zip unpacks to more than the limit of ${maxRatio} times its size. Send it with less compression.`;
    throw new ServiceError({ code: "limit-exceeded", detail });
  }
  return files;
}

async function readEntry(zip: ZipFile, entry: Entry, lease: Lease): Promise<Buffer> {
  if (entry.uncompressedSize > maxModuleBytes) throw moduleTooLarge();
  if (entry.isEncrypted()) throw new Error("it is encrypted");
  const bytes = (await collect((await zip.openReadStreamPromise(entry)) as Chunks, lease)) as Buffer;
  // The library leaves this out, and a changed bit may well leave a valid shader.
  if (crc32(bytes) !== entry.crc32) throw new Error("its checksum does not match");
  return bytes;
}

/** The files of a zip. `claim` is told their total size before any is unpacked, and may throw. */
export async function* unzip(chunks: Chunks, lease: Lease, claim: (bytes: number) => void): AsyncGenerator<Upload> {
  const file = await spool(chunks);
  try {
    const zip = await yauzl.fromFdPromise(file.fd, { decodeStrings: false, autoClose: false });
    for (const [name, entry] of await listFiles(zip, claim)) {
      yield await readEntry(zip, entry, lease).then(
        (bytes): Upload => ({ name, bytes }),
        (error: unknown): Upload => {
          const { failure } = blameSender("The zip's entry", error);
          if (failure.code === "busy") throw error;
          return { name, bytes: new Uint8Array(), failure };
        },
      );
    }
  } catch (error) {
    throw blameSender("The zip", error);
  } finally {
    await file.close();
  }
}
