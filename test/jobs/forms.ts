// The service's two forms, for tests that must hold for both.
import { rmSync } from "node:fs";
import { Redis } from "ioredis";
import { pino } from "pino";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { readSettings } from "../../src/cli/settings.js";
import { openBackend } from "../../src/jobs/backend.js";
import { makeTempFolder } from "../support/folders.js";
import { describeWith, type RedisServer, startRedis } from "../support/index.js";
import type { ToolName } from "../support/tools.js";

export const silent = pino({ level: "silent" });

export type Environment = Record<string, string>;
/** Gives the environment of an empty store. */
export type Form = () => Promise<Environment>;

/** A folder that is removed when the test ends. */
export function testFolder() {
  const folder = makeTempFolder();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Closes something when the test ends, unless the test has closed it. The last to be opened closes first. */
export function closing<T extends { close(): Promise<void> }>(thing: T) {
  const close = thing.close.bind(thing);
  let closed: Promise<void> | undefined;
  thing.close = () => (closed ??= close());
  onTestFinished(() => thing.close());
  return thing;
}

export async function withRedis<T>(url: string, work: (redis: Redis) => Promise<T>) {
  const redis = new Redis(url);
  try {
    return await work(redis);
  } finally {
    redis.disconnect();
  }
}

export const embedded: Form = async () => ({ SHADEROPT_DATA_DIR: testFolder() });

export function describeRedis(name: string, tools: readonly ToolName[], body: (form: Form) => void) {
  describeWith([...tools, "redis"], name, () => {
    let server: RedisServer;
    beforeAll(async () => void (server = await startRedis()));
    afterAll(() => server.stop());
    body(async () => {
      await withRedis(server.url, (redis) => redis.flushall());
      return { REDIS_URL: server.url };
    });
  });
}

export function describeForms(name: string, tools: readonly ToolName[], body: (form: Form) => void) {
  describeWith(tools, `${name}, embedded`, () => body(embedded));
  describeRedis(`${name}, on Redis`, tools, body);
}

export async function open(environment: Environment) {
  return closing(await openBackend(readSettings(environment), silent));
}
