// Blobs as S3 objects, with an index in Redis, so that `touch` and `size` cost no request to S3.
// Each upload has an object name of its own. A sweep takes a blob out of the index atomically and deletes its object
// later, so a `put` in between makes a new object, which that delete cannot hit.
import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import PQueue from "p-queue";
import { type BlobStore, sha256 } from "../blob-store.js";
import { evenWhenFull, prefix, reply, script, sweepAll, sweepBatch } from "../redis/connection.js";
import type { Bucket } from "./bucket.js";

/** An object is garbage from before its upload until it is indexed, in case the uploader dies, but not due so long. */
const uploadGraceMs = 3_600_000;
const deletesAtOnce = 16;

/** An object's name is HASH-SIZE-UUID. */
function sizeOf(name: string): number {
  return Number(name.split("-")[1]);
}

const defineSize = `local function size(name) return name:match("-(%d+)-") end`;

// An upload that lost to another of the same bytes stays garbage.
const index = `${defineSize}
  local hash, name, now = unpack(ARGV)
  if redis.call("HSETNX", P .. "s3:objects", hash, name) == 1 then
    redis.call("ZREM", P .. "s3:garbage", name)
    redis.call("INCRBY", P .. "s3:bytes", size(name))
  else
    redis.call("ZADD", P .. "s3:garbage", 0, name)
  end
  redis.call("ZADD", P .. "s3:uses", "GT", now, hash)`;

const touch = `${evenWhenFull}
  local missing = 0
  for i = 2, #ARGV do
    missing = missing + 1 - redis.call("HEXISTS", P .. "s3:objects", ARGV[i])
    redis.call("ZADD", P .. "s3:uses", "XX", "GT", ARGV[1], ARGV[i])
  end
  return missing`;

// The delete comes first: a full Redis lets a script write only once it has begun with a command that frees memory.
const defineDiscard = `${defineSize}
  local function discard(hash, name)
    redis.call("HDEL", P .. "s3:objects", hash)
    redis.call("ZREM", P .. "s3:uses", hash)
    redis.call("DECRBY", P .. "s3:bytes", size(name))
    redis.call("ZADD", P .. "s3:garbage", 0, name)
  end`;

const discard = `${defineDiscard}
  if redis.call("HGET", P .. "s3:objects", ARGV[1]) == ARGV[2] then discard(ARGV[1], ARGV[2]) end`;

const sweep = `${defineDiscard}
  local unused = redis.call("ZRANGE", P .. "s3:uses", "-inf", "(" .. ARGV[1], "BYSCORE", "LIMIT", 0, ${sweepBatch})
  for _, hash in ipairs(unused) do discard(hash, redis.call("HGET", P .. "s3:objects", hash)) end
  return #unused`;

const garbage = `${prefix}:s3:garbage`;

export class S3BlobStore implements BlobStore {
  readonly #bucket: Bucket;
  readonly #redis: Redis;
  readonly #scripts;

  constructor(bucket: Bucket, redis: Redis) {
    this.#bucket = bucket;
    this.#redis = redis;
    this.#scripts = {
      index: script<[hash: string, name: string, now: number], null>(redis, "indexObject", index),
      touch: script<[now: number, hashes: string[]], number>(redis, "touchObjects", touch),
      discard: script<[hash: string, name: string], null>(redis, "discardObject", discard),
      sweep: script<[before: number], number>(redis, "sweepObjects", sweep),
    };
  }

  async put(bytes: Uint8Array, usedAt = Date.now()): Promise<string> {
    const hash = sha256(bytes);
    if ((await this.#scripts.touch(usedAt, [hash])) === 0) return hash;
    const name = `${hash}-${bytes.length}-${randomUUID()}`;
    await reply(this.#redis.zadd(garbage, Date.now() + uploadGraceMs, name));
    await this.#bucket.write(name, bytes, hash);
    await this.#scripts.index(hash, name, usedAt);
    return hash;
  }

  async get(hash: string): Promise<Buffer | undefined> {
    const name = await reply(this.#redis.hget(`${prefix}:s3:objects`, hash));
    if (name === null) return undefined;
    const bytes = await this.#bucket.read(name, sizeOf(name));
    if (bytes && sha256(bytes) === hash) return bytes;
    await this.#scripts.discard(hash, name);
    return undefined;
  }

  async touch(hashes: string[]): Promise<boolean> {
    return (await this.#scripts.touch(Date.now(), hashes)) === 0;
  }

  async size(): Promise<number> {
    return Number(await reply(this.#redis.get(`${prefix}:s3:bytes`)));
  }

  async sweep(before: number): Promise<void> {
    await sweepAll(this.#scripts.sweep, before);
    await sweepAll((now) => this.#deleteGarbage(now), Date.now());
  }

  /** Names are forgotten only once their objects are gone, so a sweep that fails is finished by the next. */
  async #deleteGarbage(now: number): Promise<number> {
    const names = await reply(this.#redis.zrangebyscore(garbage, 0, now, "LIMIT", 0, sweepBatch));
    if (names.length === 0) return 0;
    const deletes = new PQueue({ concurrency: deletesAtOnce });
    await deletes.addAll(names.map((name) => () => this.#bucket.delete(name))).finally(() => deletes.clear());
    await reply(this.#redis.zrem(garbage, names));
    return names.length;
  }
}
