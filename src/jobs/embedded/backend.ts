import { join, resolve } from "node:path";
import type { Logger } from "pino";
import type { Backend } from "../backend.js";
import { DiskBlobStore } from "./blob-store.js";
import { EmbeddedQueue } from "./queue.js";
import { JobRecords } from "./records.js";

export async function openEmbeddedBackend(dataDir: string, log: Logger): Promise<Backend> {
  // The records come first: their lock keeps a second service away from the blobs as well.
  const records = await JobRecords.open(resolve(dataDir, "jobs"));
  const blobs = new DiskBlobStore(join(dataDir, "blobs"));
  const queue = new EmbeddedQueue(records, await records.unfinished(), log);
  return { queue, blobs, close: () => queue.close() };
}
