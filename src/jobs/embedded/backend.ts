import { join, resolve } from "node:path";
import { ClassicLevel } from "classic-level";
import type { Logger } from "pino";
import type { Backend } from "../backend.js";
import { Telemetry } from "../telemetry.js";
import { DiskBlobStore } from "./blob-store.js";
import { LevelHistory } from "./history.js";
import { EmbeddedQueue } from "./queue.js";
import { JobRecords } from "./records.js";

async function openLevel(folder: string): Promise<ClassicLevel> {
  const db = new ClassicLevel(folder);
  try {
    await db.open();
    return db;
  } catch (error) {
    const cause = (error as Error).cause as NodeJS.ErrnoException;
    const reason = cause.code === "LEVEL_LOCKED" ? "another shaderopt is using it" : cause.message;
    throw new Error(`Cannot open ${folder}: ${reason}. Set SHADEROPT_DATA_DIR to another folder.`, { cause: error });
  }
}

export async function openEmbeddedBackend(dataDir: string, log: Logger): Promise<Backend> {
  // The records come first: their lock keeps a second service away from the blobs as well.
  const db = await openLevel(resolve(dataDir, "jobs"));
  const records = await JobRecords.open(db);
  const blobs = new DiskBlobStore(join(dataDir, "blobs"));
  const queue = new EmbeddedQueue(records, await records.unfinished(), log);
  const history = new LevelHistory(db);
  const telemetry = new Telemetry(history, queue);
  return {
    queue,
    blobs,
    history,
    telemetry,
    async close() {
      await queue.close();
      await telemetry.close();
      await db.close();
    },
  };
}
