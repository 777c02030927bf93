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

interface Entry {
  size: number;
  usedAt: number;
}

/**
 * A file for each blob, whose modification time is its last use.
 * Touching and removing are synchronous, so that a sweep cannot come between a check and its use.
 */
export class DiskBlobStore implements BlobStore {
  readonly #folder: string;
  readonly #entries = new Map<string, Entry>();
  #total = 0;

  constructor(folder: string) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true });
    for (const name of readdirSync(folder)) {
      const { size, mtimeMs } = statSync(this.#path(name));
      this.#enter(name, { size, usedAt: mtimeMs });
    }
  }

  async put(bytes: Uint8Array, usedAt?: number): Promise<string> {
    const hash = sha256(bytes);
    if (this.#touch(hash, usedAt)) return hash;
    // Twice the reserve, so that what is accepted can still be recorded.
    requireRoom(this.#folder, bytes.length + 2 * reserveBytes);
    try {
      await writeAtomically(this.#path(hash), bytes);
    } catch (cause) {
      throw errnoOf(cause) === "ENOSPC" ? diskFull(cause) : cause;
    }
    // Another put of the same bytes may have ended meanwhile, and its time must not be lost.
    const isNew = this.#enter(hash, { size: bytes.length, usedAt: usedAt ?? Date.now() });
    if (usedAt !== undefined || !isNew) this.#touch(hash, usedAt);
    return hash;
  }

  async get(hash: string): Promise<Buffer | undefined> {
    const size = this.#entries.get(hash)?.size;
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
    for (const [name, { usedAt }] of this.#entries) {
      if (usedAt >= before) continue;
      this.#remove(name);
      await setImmediate();
    }
  }

  #path(name: string): string {
    return join(this.#folder, name);
  }

  #touch(hash: string, usedAt = Date.now()): boolean {
    const entry = this.#entries.get(hash);
    if (!entry) return false;
    try {
      const time = new Date((entry.usedAt = Math.max(entry.usedAt, usedAt)));
      utimesSync(this.#path(hash), time, time);
      return true;
    } catch {
      this.#remove(hash);
      return false;
    }
  }

  /** Tells whether the blob is new. */
  #enter(name: string, entry: Entry): boolean {
    if (this.#entries.has(name)) return false;
    this.#entries.set(name, entry);
    this.#total += entry.size;
    return true;
  }

  #remove(name: string): void {
    rmSync(this.#path(name), { force: true });
    this.#total -= this.#entries.get(name)?.size ?? 0;
    this.#entries.delete(name);
  }
}
