// The job life cycle in Lua, where each step is atomic. docs/service.md lists the keys.
// A record is a hash of JSON parts that are merged on reading, so no script has to parse one.
import type { Redis } from "ioredis";
import { type Script, script, sweepBatch } from "./connection.js";

const helpers = `
  local function remember(key, result, now)
    if key == "" then return end
    redis.call("SET", P .. "result:" .. key, result)
    redis.call("ZADD", P .. "expiry", now, "result:" .. key)
  end

  local function deepen(path, by)
    local project = path:match("^[^/]*")
    if redis.call("HINCRBY", P .. "depths", project, by) <= 0 then redis.call("HDEL", P .. "depths", project) end
  end

  -- Adds the tally of some items that have ended to their batch's.
  local function account(batch, tally, ended, now)
    for name, by in pairs(cjson.decode(tally)) do redis.call("HINCRBY", P .. "batch:" .. batch, name, by) end
    if redis.call("HINCRBY", P .. "batch:" .. batch, "left", 0 - ended) > 0 then return end
    redis.call("HSET", P .. "batch:" .. batch, "finishedAt", now)
    redis.call("ZADD", P .. "expiry", now, "batch:" .. batch)
    redis.call("PUBLISH", P .. "ended", batch)
  end

  local function begin(path, now)
    local first = redis.call("HSET", P .. "job:" .. path, "start", now) == 1
    local batch = first and redis.call("HGET", P .. "job:" .. path, "batch")
    if batch then redis.call("HINCRBY", P .. "batch:" .. batch, "running", 1) end
  end

  local function conclude(path, ending, tally, now)
    redis.call("HDEL", P .. "unfinished", path)
    deepen(path, -1)
    redis.call("HSET", P .. "job:" .. path, "ending", ending)
    redis.call("PUBLISH", P .. "ended", path)
    local batch, start = unpack(redis.call("HMGET", P .. "job:" .. path, "batch", "start"))
    if not batch then return redis.call("ZADD", P .. "expiry", now, "job:" .. path) end
    if start then redis.call("HINCRBY", P .. "batch:" .. batch, "running", -1) end
    account(batch, tally, 1, now)
  end

  local function land(id)
    local flight = redis.call("HGET", P .. "computation:" .. id, "flight")
    redis.call("DEL", P .. "computation:" .. id, P .. "waiting:" .. id)
    if flight then redis.call("HDEL", P .. "flights", flight) end
  end

  -- Returns how many records went.
  local function forget(name)
    local kind, path = name:match("^(%a+):(.*)")
    local total = kind == "batch" and tonumber(redis.call("HGET", P .. name, "total")) or 0
    redis.call("DEL", P .. name)
    redis.call("ZREM", P .. "expiry", name)
    if kind == "job" then redis.call("ZREM", P .. "jobs", path) end
    if kind == "batch" then
      redis.call("ZREM", P .. "batches", path)
      redis.call("ZREM", P .. "batch-ages", path)
      for number = 1, total do forget(string.format("job:%s%04x", path:sub(1, -5), number)) end
    end
    return 1 + total
  end

  local function read(paths)
    local records = {}
    for i, path in ipairs(paths) do records[i] = redis.call("HMGET", P .. "job:" .. path, "record", "start", "ending") end
    return records
  end

  local function readBatches(paths)
    local batches = {}
    for i, path in ipairs(paths) do batches[i] = redis.call("HGETALL", P .. "batch:" .. path) end
    return batches
  end

  local function page(index, low, high, limit)
    return redis.call("ZRANGE", P .. index, "(" .. high, "(" .. low, "BYLEX", "REV", "LIMIT", 0, limit)
  end`;

const add = `
  local function board(path, flight, id, now)
    if redis.call("HSETNX", P .. "flights", flight, id) == 1 then
      redis.call("HSET", P .. "computation:" .. id, "flight", flight)
    else
      id = redis.call("HGET", P .. "flights", flight)
      if redis.call("HEXISTS", P .. "computation:" .. id, "carrier") == 1 then begin(path, now) end
    end
    redis.call("SADD", P .. "waiting:" .. id, path)
    redis.call("HSET", P .. "unfinished", path, id)
    deepen(path, 1)
    return id
  end

  local batch, record, tally, createdAt, now = unpack(ARGV, 1, 5)
  local ids = {}
  for at = 6, #ARGV, 6 do
    local path, record, flight, key, result, time = unpack(ARGV, at, at + 5)
    redis.call("HSET", P .. "job:" .. path, "record", record)
    redis.call("ZADD", P .. "jobs", 0, path)
    if batch ~= "" then redis.call("HSET", P .. "job:" .. path, "batch", batch) end
    if flight ~= "" then
      ids[#ids + 1] = board(path, flight, path:match("[^/]*$"), time)
    else
      remember(key, result, time)
      if batch == "" then redis.call("ZADD", P .. "expiry", time, "job:" .. path) end
    end
  end
  if batch ~= "" then
    local total = (#ARGV - 5) / 6
    redis.call("HSET", P .. "batch:" .. batch, "record", record, "total", total, "left", total)
    redis.call("ZADD", P .. "batches", 0, batch)
    redis.call("ZADD", P .. "batch-ages", createdAt, batch)
    account(batch, tally, total - #ids, now)
  end
  return ids`;

// Several of BullMQ's jobs may carry one computation. The first to start it keeps it, through any retry.
const start = `
  local carrier, now = unpack(ARGV, 1, 2)
  local started = {}
  for at = 3, #ARGV do
    local id = ARGV[at]
    local paths = redis.call("SMEMBERS", P .. "waiting:" .. id)
    if #paths > 0 and (redis.call("HGET", P .. "computation:" .. id, "carrier") or carrier) == carrier then
      redis.call("HSET", P .. "computation:" .. id, "carrier", carrier)
      for _, path in ipairs(paths) do begin(path, now) end
      started[#started + 1] = id
    end
  end
  return started`;

const finish = `
  local id, ending, tally, key, result, now = unpack(ARGV)
  local paths = redis.call("SMEMBERS", P .. "waiting:" .. id)
  land(id)
  remember(key, result, now)
  for _, path in ipairs(paths) do conclude(path, ending, tally, now) end
  return #paths`;

const cancel = `
  local ending, tally, now = unpack(ARGV, 1, 3)
  local cancelled, abandoned = 0, {}
  for at = 4, #ARGV do
    local id = redis.call("HGET", P .. "unfinished", ARGV[at])
    if id then
      cancelled = cancelled + 1
      conclude(ARGV[at], ending, tally, now)
      redis.call("SREM", P .. "waiting:" .. id, ARGV[at])
      if redis.call("EXISTS", P .. "waiting:" .. id) == 0 then
        if redis.call("HEXISTS", P .. "computation:" .. id, "carrier") == 1 then redis.call("PUBLISH", P .. "abandoned", id) end
        land(id)
        abandoned[#abandoned + 1] = id
      end
    end
  end
  return { cancelled, abandoned }`;

const sweep = `
  local removed = 0
  for _, name in ipairs(redis.call("ZRANGE", P .. "expiry", "-inf", "(" .. ARGV[1], "BYSCORE", "LIMIT", 0, ${sweepBatch})) do
    removed = removed + forget(name)
    if removed >= ${sweepBatch} then return ${sweepBatch} end
  end
  return removed`;

const sources: Record<keyof QueueScripts, string> = {
  add,
  start,
  finish,
  cancel,
  sweep,
  // Only what has finished waits to expire.
  remove: `if redis.call("ZSCORE", P .. "expiry", ARGV[1]) then forget(ARGV[1]) end`,
  read: `return read(ARGV)`,
  readBatches: `return readBatches(ARGV)`,
  list: `return read(page("jobs", unpack(ARGV)))`,
  listBatches: `return readBatches(page("batches", unpack(ARGV)))`,
  counts: `return { redis.call("ZCARD", P .. "jobs"), redis.call("HLEN", P .. "unfinished") }`,
};

export type RecordParts = [record: string | null, start: string | null, ending: string | null];
type Range = [low: string, high: string, limit: number];
/** The batch's path is empty for a job on its own. */
export type BatchArguments = [path: string, record: string, tally: string, createdAt: number];
/** The flight is empty for a job that has finished. */
export type JobArguments = [path: string, record: string, flight: string, key: string, result: string, time: number];

export interface QueueScripts {
  /** Stores jobs. Returns, for each that is queued, the id of the computation that it waits for. */
  add: Script<[...BatchArguments, now: number, jobs: JobArguments[number][]], string[]>;
  /** Marks the jobs of computations as running. Returns those computations that are this carrier's to run. */
  start: Script<[carrier: string, now: number, ids: string[]], string[]>;
  /** Returns how many jobs it ended. */
  finish: Script<[id: string, ending: string, tally: string, key: string, result: string, now: number], number>;
  cancel: Script<[ending: string, tally: string, now: number, paths: string[]], [jobs: number, abandoned: string[]]>;
  sweep: Script<[before: number], number>;
  remove: Script<[name: `${"job" | "batch"}:${string}`], null>;
  read: Script<[paths: string[]], RecordParts[]>;
  /** Each hash as a list of names and values, which is empty if there is no such batch. */
  readBatches: Script<[paths: string[]], string[][]>;
  list: Script<Range, RecordParts[]>;
  listBatches: Script<Range, string[][]>;
  counts: Script<[], [stored: number, unfinished: number]>;
}

export function defineQueueScripts(redis: Redis): QueueScripts {
  const scripts = Object.entries(sources).map(([name, lua]) => [
    name,
    script(redis, `${name}Job`, `${helpers} ${lua}`),
  ]);
  return Object.fromEntries(scripts) as QueueScripts;
}
