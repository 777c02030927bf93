// The job life cycle in Lua, where each step is atomic. docs/service.md lists the keys.
// A record is a hash of JSON parts that are merged on reading, so no script has to parse JSON.
import type { Redis } from "ioredis";
import { type Script, script, sweepBatch } from "./connection.js";

const helpers = `
  local function remember(key, result, now)
    if key == "" then return end
    redis.call("SET", P .. "result:" .. key, result)
    redis.call("ZADD", P .. "expiry", now, "result:" .. key)
  end

  local function conclude(path, ending, now)
    redis.call("HDEL", P .. "unfinished", path)
    redis.call("HSET", P .. "job:" .. path, "ending", ending)
    redis.call("ZADD", P .. "expiry", now, "job:" .. path)
    redis.call("PUBLISH", P .. "ended", path)
  end

  local function land(id)
    local flight = redis.call("HGET", P .. "computation:" .. id, "flight")
    redis.call("DEL", P .. "computation:" .. id, P .. "waiting:" .. id)
    if flight then redis.call("HDEL", P .. "flights", flight) end
  end

  local function forget(name)
    redis.call("DEL", P .. name)
    redis.call("ZREM", P .. "expiry", name)
    if name:sub(1, 4) == "job:" then redis.call("ZREM", P .. "jobs", name:sub(5)) end
  end

  local function store(path, record)
    redis.call("HSET", P .. "job:" .. path, "record", record)
    redis.call("ZADD", P .. "jobs", 0, path)
  end

  local function read(paths)
    local records = {}
    for i, path in ipairs(paths) do records[i] = redis.call("HMGET", P .. "job:" .. path, "record", "start", "ending") end
    return records
  end`;

const board = `
  local path, record, flight, id, now = unpack(ARGV)
  store(path, record)
  if redis.call("HSETNX", P .. "flights", flight, id) == 1 then
    redis.call("HSET", P .. "computation:" .. id, "flight", flight)
  else
    id = redis.call("HGET", P .. "flights", flight)
    if redis.call("HEXISTS", P .. "computation:" .. id, "started") == 1 then
      redis.call("HSET", P .. "job:" .. path, "start", now)
    end
  end
  redis.call("SADD", P .. "waiting:" .. id, path)
  redis.call("HSET", P .. "unfinished", path, id)
  return id`;

const addFinished = `
  local path, record, key, result, now = unpack(ARGV)
  store(path, record)
  redis.call("ZADD", P .. "expiry", now, "job:" .. path)
  remember(key, result, now)`;

const start = `
  local id, now = unpack(ARGV)
  local paths = redis.call("SMEMBERS", P .. "waiting:" .. id)
  if #paths > 0 then redis.call("HSET", P .. "computation:" .. id, "started", 1) end
  for _, path in ipairs(paths) do redis.call("HSET", P .. "job:" .. path, "start", now) end
  return #paths`;

const finish = `
  local id, ending, key, result, now = unpack(ARGV)
  local paths = redis.call("SMEMBERS", P .. "waiting:" .. id)
  land(id)
  remember(key, result, now)
  for _, path in ipairs(paths) do conclude(path, ending, now) end`;

const cancel = `
  local path, ending, now = unpack(ARGV)
  local id = redis.call("HGET", P .. "unfinished", path)
  if not id then return nil end
  conclude(path, ending, now)
  redis.call("SREM", P .. "waiting:" .. id, path)
  if redis.call("EXISTS", P .. "waiting:" .. id) == 1 then return "" end
  land(id)
  redis.call("PUBLISH", P .. "abandoned", id)
  return id`;

const remove = `if redis.call("HEXISTS", P .. "unfinished", ARGV[1]) == 0 then forget("job:" .. ARGV[1]) end`;

const list = `
  local low, high, limit = unpack(ARGV)
  return read(redis.call("ZRANGE", P .. "jobs", "(" .. high, "(" .. low, "BYLEX", "REV", "LIMIT", 0, limit))`;

const counts = `return { redis.call("ZCARD", P .. "jobs"), redis.call("HLEN", P .. "unfinished") }`;

const sweep = `
  local expired = redis.call("ZRANGE", P .. "expiry", "-inf", "(" .. ARGV[1], "BYSCORE", "LIMIT", 0, ${sweepBatch})
  for _, name in ipairs(expired) do forget(name) end
  return #expired`;

export type RecordParts = [record: string | null, start: string | null, ending: string | null];

export interface QueueScripts {
  /** Stores a queued job. Returns the id of the computation that it waits for. */
  board: Script<[path: string, record: string, flight: string, id: string, now: number], string>;
  addFinished: Script<[path: string, record: string, key: string, result: string, now: number], null>;
  /** Marks a computation's jobs as running. Returns how many there are. */
  start: Script<[id: string, now: number], number>;
  finish: Script<[id: string, ending: string, key: string, result: string, now: number], null>;
  /** Returns null if the job was not unfinished, else the id of the computation if that is now abandoned, else "". */
  cancel: Script<[path: string, ending: string, now: number], string | null>;
  remove: Script<[path: string], null>;
  read: Script<string[], RecordParts[]>;
  list: Script<[low: string, high: string, limit: number], RecordParts[]>;
  counts: Script<[], [stored: number, unfinished: number]>;
  sweep: Script<[before: number], number>;
}

export function defineQueueScripts(redis: Redis): QueueScripts {
  const read = "return read(ARGV)";
  const sources = { board, addFinished, start, finish, cancel, remove, read, list, counts, sweep };
  const scripts = Object.entries(sources).map(([name, lua]) => [
    name,
    script(redis, `${name}Job`, `${helpers} ${lua}`),
  ]);
  return Object.fromEntries(scripts) as QueueScripts;
}
