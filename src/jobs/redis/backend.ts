import type { Redis } from "ioredis";
import type { Logger } from "pino";
import type { Backend } from "../backend.js";
import type { BlobStore } from "../blob-store.js";
import { Telemetry } from "../telemetry.js";
import { RedisBlobStore } from "./blob-store.js";
import { connect } from "./connection.js";
import { watchHeartbeat } from "./heartbeat.js";
import { RedisHistory } from "./history.js";
import { RedisQueue } from "./queue.js";

export async function openRedisBackend(
  url: string,
  log: Logger,
  openBlobs = (redis: Redis): BlobStore => new RedisBlobStore(redis),
): Promise<Backend> {
  const [redis, subscriber] = await Promise.all([connect(url, log), connect(url, log)]);
  const stopWatching = watchHeartbeat(subscriber, redis);
  const queue = new RedisQueue({ url, redis, subscriber }, log);
  await queue.subscribe();
  const history = new RedisHistory(redis);
  const telemetry = new Telemetry(history, queue);
  return {
    queue,
    dispatcher: queue,
    history,
    telemetry,
    blobs: openBlobs(redis),
    async close() {
      await queue.close();
      await telemetry.close();
      stopWatching();
      redis.disconnect();
      subscriber.disconnect();
    },
  };
}
