import type { Logger } from "pino";
import { openBackend } from "../jobs/backend.js";
import { JobWorker } from "../jobs/worker.js";
import type { Daemon } from "./daemon.js";
import type { Settings } from "./settings.js";

export async function startWorker(settings: Settings, log: Logger): Promise<Daemon> {
  if (settings.redisUrl === undefined) {
    throw new Error(
      "A worker takes its jobs from Redis: set REDIS_URL. Without it, `shaderopt serve` runs them itself.",
    );
  }
  const backend = await openBackend(settings, log);
  const worker = new JobWorker(backend, settings, log);
  log.info({ processes: settings.workers }, "Taking jobs");
  return {
    async close() {
      await backend.close();
      await worker.close();
    },
  };
}
