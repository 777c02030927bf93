import type { Logger } from "pino";
import type { BlobStore } from "./blob-store.js";
import type { JobQueue } from "./queue.js";

/** Where jobs and their bytes are kept. */
export interface Backend {
  queue: JobQueue;
  blobs: BlobStore;
  close(): Promise<void>;
}

export interface BackendSettings {
  redisUrl?: string;
  dataDir: string;
}

/** Each form is loaded on demand, so that neither pays for the other's libraries at start. */
export async function openBackend({ redisUrl, dataDir }: BackendSettings, log: Logger): Promise<Backend> {
  if (redisUrl !== undefined) return (await import("./redis/backend.js")).openRedisBackend(redisUrl, log);
  return (await import("./embedded/backend.js")).openEmbeddedBackend(dataDir, log);
}
