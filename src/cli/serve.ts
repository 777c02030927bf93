import type { Logger } from "pino";
import { requireKeysBeyondLoopback } from "../http/access/index.js";
import { buildApp } from "../http/app.js";
import { serveQueueView } from "../http/queue-view/index.js";
import { openBackend } from "../jobs/backend.js";
import { startSweeping } from "../jobs/retention.js";
import { JobService } from "../jobs/service.js";
import { JobWorker } from "../jobs/worker.js";
import type { Daemon } from "./daemon.js";
import type { Settings } from "./settings.js";

export interface Server extends Daemon {
  url: string;
}

/** Starts the API. Without Redis, the same process also runs the jobs. */
export async function startServer(settings: Settings, log: Logger): Promise<Server> {
  const { host, port, waitSeconds } = settings;
  await requireKeysBeyondLoopback(settings);
  const backend = await openBackend(settings, log);
  const worker = settings.redisUrl === undefined ? new JobWorker(backend, settings, log) : undefined;
  const app = await buildApp({ jobs: new JobService(backend, settings), waitSeconds }, log, settings);
  if (backend.dispatcher) serveQueueView(app, backend.dispatcher);
  const stopSweeping = startSweeping(backend, settings.retentionSeconds * 1000, log);

  async function close(): Promise<void> {
    await app.close();
    await stopSweeping();
    await backend.close();
    await worker?.close();
  }

  try {
    return { url: await app.listen({ host, port }), close };
  } catch (cause) {
    await close();
    throw new Error(`${(cause as Error).message}. Check HOST and PORT.`, { cause });
  }
}
