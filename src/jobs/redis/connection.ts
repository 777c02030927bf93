import { once } from "node:events";
import { Redis } from "ioredis";
import type { Logger } from "pino";
import { ServiceError } from "../errors.js";

export const prefix = "shaderopt";

/** Reconnects for ever, and soon, so that the service recovers with no restart. */
export const retryStrategy = (attempt: number): number => Math.min(attempt * 50, 500);

/**
 * Sends the commands of one turn of the event loop in one write, so that they share one sync of the append-only file.
 * (`enableAutoPipelining` holds each write back until the last is answered, and takes more CPU.)
 */
class CorkedRedis extends Redis {
  override sendCommand(...command: Parameters<Redis["sendCommand"]>): unknown {
    const { stream } = this;
    if (this.status === "ready" && stream.writableCorked === 0) {
      stream.cork();
      setImmediate(() => stream.uncork());
    }
    return super.sendCommand(...command);
  }
}

/** A connection whose commands fail while Redis is down, where by default they would wait for it. */
export async function connect(url: string, log: Logger): Promise<Redis> {
  const redis = new CorkedRedis(url, {
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    commandTimeout: 30_000,
    retryStrategy,
  });
  let reported = false;
  redis.on("ready", () => (reported = false));
  redis.on("error", (error: NodeJS.ErrnoException) => {
    // Not the whole error: that of a refused AUTH carries the password.
    if (!reported) log.warn({ reason: error.message || error.code }, "Cannot use Redis; retrying");
    reported = true;
  });
  // The service starts either way, and answers 503 until Redis is there.
  await once(redis, "ready", { signal: AbortSignal.timeout(2000) }).catch(() => undefined);
  return redis;
}

/** The reply to a command, or the reason for its failure in the service's terms. */
export async function reply<T>(command: Promise<T>): Promise<T> {
  try {
    return await command;
  } catch (error) {
    // A reply error holds its command's arguments, which may be a shader, so only the message goes on.
    const cause = new Error((error as Error).message);
    throw new ServiceError(
      /\bOOM\b/.test(cause.message)
        ? { code: "store-full", detail: "Redis is out of memory. Try again later, or raise its maxmemory." }
        : { code: "unavailable", detail: "Redis cannot be reached. Try again shortly." },
      { cause },
    );
  }
}

/** ioredis flattens a list among the arguments. */
type Argument = string | number | Buffer | (string | number)[];
export type Script<Args extends Argument[], Reply> = (...args: Args) => Promise<Reply>;

/** Registers a Lua script, in which `P` is the prefix of every key, and returns a function that runs it. */
export function script<Args extends Argument[], Reply>(redis: Redis, name: string, lua: string): Script<Args, Reply> {
  redis.defineCommand(name, { numberOfKeys: 0, lua: `local P = "${prefix}:"\n${lua}` });
  const commands = redis as unknown as Record<string, Script<Args, Reply>>;
  return (...args) => reply(commands[name](...args));
}

/** The start of a script that a sweep needs. A full Redis lets a script write once it has begun with a delete. */
export const evenWhenFull = `redis.call("DEL", P .. "nothing")`;

/** How many entries one call of a sweep script removes. Redis serves no one else while a script runs. */
export const sweepBatch = 500;

export async function sweepAll(sweep: Script<[before: number], number>, before: number): Promise<void> {
  while ((await sweep(before)) === sweepBatch);
}
