import type { Logger } from "pino";
import type { BlobStore } from "./blob-store.js";
import type { HistoryStore } from "./history.js";
import type { JobQueue } from "./queue.js";
import type { Dispatcher } from "./redis/queue.js";
import type { S3Settings } from "./s3/bucket.js";
import type { Telemetry } from "./telemetry.js";

/** Where jobs and their bytes are kept. */
export interface Backend {
  queue: JobQueue;
  blobs: BlobStore;
  history: HistoryStore;
  telemetry: Telemetry;
  /** Only the Redis form has one. */
  dispatcher?: Dispatcher;
  close(): Promise<void>;
}

export interface BackendSettings {
  redisUrl?: string;
  /** Where the Redis form keeps its blobs, if not in Redis. */
  s3?: S3Settings;
  dataDir: string;
}

/** Each form is loaded on demand, so that neither pays for the other's libraries at start. */
export async function openBackend({ redisUrl, s3, dataDir }: BackendSettings, log: Logger): Promise<Backend> {
  if (redisUrl !== undefined && s3) return (await import("./s3/backend.js")).openS3Backend(redisUrl, s3, log);
  if (redisUrl !== undefined) return (await import("./redis/backend.js")).openRedisBackend(redisUrl, log);
  return (await import("./embedded/backend.js")).openEmbeddedBackend(dataDir, log);
}
