import { hash } from "node:crypto";
import { ServiceError } from "./errors.js";

/** Bytes by their SHA-256. A blob stays until a sweep finds that it has gone unused. */
export interface BlobStore {
  /** Stores the bytes, and returns their hash. They count as used now or at `usedAt`, unless they were used later. */
  put(bytes: Uint8Array, usedAt?: number): Promise<string>;
  /** A blob that no longer matches its hash is removed, and reads as missing. */
  get(hash: string): Promise<Buffer | undefined>;
  /** Marks blobs as used now. Tells whether all of them are there. */
  touch(hashes: string[]): Promise<boolean>;
  /** The sum of the blobs' sizes. */
  size(): Promise<number>;
  /** Removes the blobs last put or touched before the given time. */
  sweep(before: number): Promise<void>;
}

export function sha256(data: Uint8Array | string): string {
  return hash("sha256", data);
}

export async function readBlob(blobs: BlobStore, hash: string): Promise<Buffer> {
  const bytes = await blobs.get(hash);
  if (bytes) return bytes;
  throw new ServiceError({
    code: "result-lost",
    detail: "The job's bytes are missing from the store, or were damaged there. Submit the module again.",
  });
}
