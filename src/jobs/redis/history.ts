import type { Redis } from "ioredis";
import type { Counters } from "../counters.js";
import type { Bucket, HistoryStore } from "../history.js";
import { prefix, reply, script } from "./connection.js";

const add = `
  local buckets, counters, depth = cjson.decode(ARGV[1]), cjson.decode(ARGV[2]), tonumber(ARGV[3])
  for _, bucket in ipairs(buckets) do
    local key = P .. "history:" .. bucket.key
    for name, by in pairs(counters) do redis.call("HINCRBY", key, name, by) end
    redis.call("HSET", key, "queueDepth", math.max(depth, tonumber(redis.call("HGET", key, "queueDepth") or 0)))
    redis.call("PEXPIREAT", key, bucket.expiresAt)
  end`;

function countersOf(hash: Record<string, string>): Counters {
  return Object.fromEntries(Object.entries(hash).map(([name, value]) => [name, Number(value)]));
}

/** A hash for each bucket, which Redis expires by itself. */
export class RedisHistory implements HistoryStore {
  readonly #redis: Redis;
  readonly #add;

  constructor(redis: Redis) {
    this.#redis = redis;
    this.#add = script<[buckets: string, counters: string, depth: number], null>(redis, "addHistory", add);
  }

  async add(buckets: Bucket[], counters: Counters, depth: number): Promise<void> {
    await this.#add(JSON.stringify(buckets), JSON.stringify(counters), depth);
  }

  async read(buckets: Bucket[]): Promise<Counters[]> {
    const hashes = await reply(Promise.all(buckets.map(({ key }) => this.#redis.hgetall(`${prefix}:history:${key}`))));
    return hashes.map(countersOf);
  }

  async sweep(): Promise<void> {}
}
