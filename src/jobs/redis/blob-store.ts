import type { Redis } from "ioredis";
import { type BlobStore, sha256 } from "../blob-store.js";
import { evenWhenFull, prefix, reply, script, sweepAll, sweepBatch } from "./connection.js";

const put = `
  local hash, bytes, now = unpack(ARGV)
  if redis.call("SET", P .. "blob:" .. hash, bytes, "NX") then redis.call("INCRBY", P .. "blob-bytes", #bytes) end
  redis.call("ZADD", P .. "blobs", "GT", now, hash)`;

const touch = `${evenWhenFull}
  local missing = 0
  for i = 2, #ARGV do
    missing = missing + 1 - redis.call("EXISTS", P .. "blob:" .. ARGV[i])
    redis.call("ZADD", P .. "blobs", "XX", "GT", ARGV[1], ARGV[i])
  end
  return missing`;

// The delete comes first: a full Redis lets a script write only once it has begun with a command that frees memory.
const defineRemove = `
  local function remove(hash)
    local size = redis.call("STRLEN", P .. "blob:" .. hash)
    redis.call("UNLINK", P .. "blob:" .. hash)
    redis.call("ZREM", P .. "blobs", hash)
    redis.call("DECRBY", P .. "blob-bytes", size)
  end`;

const sweep = `${defineRemove}
  local unused = redis.call("ZRANGE", P .. "blobs", "-inf", "(" .. ARGV[1], "BYSCORE", "LIMIT", 0, ${sweepBatch})
  for _, hash in ipairs(unused) do remove(hash) end
  return #unused`;

/** A string for each blob, a sorted set of their last uses, and their total size. */
export class RedisBlobStore implements BlobStore {
  readonly #redis: Redis;
  readonly #scripts;

  constructor(redis: Redis) {
    this.#redis = redis;
    this.#scripts = {
      put: script<[hash: string, bytes: Buffer, now: number], null>(redis, "putBlob", put),
      touch: script<[now: number, hashes: string[]], number>(redis, "touchBlobs", touch),
      remove: script<[hash: string], null>(redis, "removeBlob", `${defineRemove} remove(ARGV[1])`),
      sweep: script<[before: number], number>(redis, "sweepBlobs", sweep),
    };
  }

  async put(bytes: Uint8Array, usedAt = Date.now()): Promise<string> {
    const hash = sha256(bytes);
    await this.#scripts.put(hash, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), usedAt);
    return hash;
  }

  async get(hash: string): Promise<Buffer | undefined> {
    const bytes = await reply(this.#redis.getBuffer(`${prefix}:blob:${hash}`));
    if (!bytes) return undefined;
    if (sha256(bytes) === hash) return bytes;
    await this.#scripts.remove(hash);
    return undefined;
  }

  async touch(hashes: string[]): Promise<boolean> {
    return (await this.#scripts.touch(Date.now(), hashes)) === 0;
  }

  async size(): Promise<number> {
    return Number(await reply(this.#redis.get(`${prefix}:blob-bytes`)));
  }

  sweep(before: number): Promise<void> {
    return sweepAll(this.#scripts.sweep, before);
  }
}
