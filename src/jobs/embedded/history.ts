import type { ClassicLevel } from "classic-level";
import { type Counters, increase } from "../counters.js";
import type { Bucket, HistoryStore } from "../history.js";
import { requireRoom, reserveBytes } from "./disk.js";

/** Keys begin with the time of expiry, so that a sweep clears one range. */
function keyOf({ key, expiresAt }: Bucket): string {
  return `${new Date(expiresAt).toISOString()} ${key}`;
}

export class LevelHistory implements HistoryStore {
  readonly #folder: string;
  readonly #buckets;

  constructor(db: ClassicLevel) {
    this.#folder = db.location;
    this.#buckets = db.sublevel<string, Counters>("history", { valueEncoding: "json" });
  }

  async add(buckets: Bucket[], counters: Counters, depth: number): Promise<void> {
    requireRoom(this.#folder, 2 * reserveBytes);
    const changes = (await this.read(buckets)).map((stored, i) => {
      const value = { ...increase(stored, counters), queueDepth: Math.max(stored.queueDepth ?? 0, depth) };
      return { type: "put" as const, key: keyOf(buckets[i]), value };
    });
    await this.#buckets.batch(changes);
  }

  async read(buckets: Bucket[]): Promise<Counters[]> {
    return (await this.#buckets.getMany(buckets.map(keyOf))).map((counters) => counters ?? {});
  }

  sweep(now: number): Promise<void> {
    return this.#buckets.clear({ lt: new Date(now).toISOString() });
  }
}
