import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type BlobStore, sha256 } from "../blob-store.js";
import { smallFileBytes, writeAtomically } from "../files.js";
import { diskFull, requireRoom, reserveBytes } from "./disk.js";

function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/**
 * A file for each blob, whose modification time is its last use.
 * Touching and removing are synchronous, so that a sweep cannot come between a check and its use.
 */
export class DiskBlobStore implements BlobStore {
  readonly #folder: string;
  readonly #sizes = new Map<string, number>();
  #total = 0;

  constructor(folder: string) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true });
    for (const name of readdirSync(folder)) this.#count(name, statSync(this.#path(name)).size);
  }

  async put(bytes: Uint8Array): Promise<string> {
    const hash = sha256(bytes);
    if (this.#touch(hash)) return hash;
    // Twice the reserve, so that what is accepted can still be recorded.
    requireRoom(this.#folder, bytes.length + 2 * reserveBytes);
    try {
      await writeAtomically(this.#path(hash), bytes);
    } catch (cause) {
      throw errnoOf(cause) === "ENOSPC" ? diskFull(cause) : cause;
    }
    this.#count(hash, bytes.length);
    return hash;
  }

  async get(hash: string): Promise<Buffer | undefined> {
    const size = this.#sizes.get(hash);
    if (size === undefined) return undefined;
    try {
      const bytes = size <= smallFileBytes ? readFileSync(this.#path(hash)) : await readFile(this.#path(hash));
      if (sha256(bytes) === hash) return bytes;
    } catch (error) {
      if (errnoOf(error) !== "ENOENT") throw error;
    }
    this.#remove(hash);
    return undefined;
  }

  async touch(hashes: string[]): Promise<boolean> {
    return hashes.map((hash) => this.#touch(hash)).every(Boolean);
  }

  async size(): Promise<number> {
    return this.#total;
  }

  async sweep(before: number): Promise<void> {
    for (const name of this.#sizes.keys()) {
      const usedAt = statSync(this.#path(name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (usedAt < before) this.#remove(name);
      await setImmediate();
    }
  }

  #path(name: string): string {
    return join(this.#folder, name);
  }

  #touch(hash: string): boolean {
    if (!this.#sizes.has(hash)) return false;
    try {
      const now = new Date();
      utimesSync(this.#path(hash), now, now);
      return true;
    } catch {
      this.#remove(hash);
      return false;
    }
  }

  #count(name: string, size: number): void {
    this.#total += size - (this.#sizes.get(name) ?? 0);
    this.#sizes.set(name, size);
  }

  #remove(name: string): void {
    rmSync(this.#path(name), { force: true });
    this.#count(name, 0);
    this.#sizes.delete(name);
  }
}
