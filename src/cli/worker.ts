import type { Logger } from "pino";
import { type Backend, openBackend } from "../jobs/backend.js";
import { JobWorker } from "../jobs/worker.js";
import type { Daemon } from "./daemon.js";
import type { Settings } from "./settings.js";

/** A worker that is given a port answers probes and Prometheus there, under the API's rules of access. */
async function serveProbes(backend: Backend, settings: Settings, log: Logger): Promise<Daemon | undefined> {
  const { host, workerPort: port, waitSeconds } = settings;
  if (port === undefined) return undefined;
  const [{ requireKeysBeyondLoopback }, { buildApp }, { probeRoutes }, { JobService }] = await Promise.all([
    import("../http/access/index.js"),
    import("../http/app.js"),
    import("../http/routes/probes.js"),
    import("../jobs/service.js"),
  ]);
  await requireKeysBeyondLoopback(settings);
  const app = await buildApp({ jobs: new JobService(backend, settings), waitSeconds }, log, settings, [probeRoutes]);
  await app.listen({ host, port }).catch((cause: Error) => {
    throw new Error(`${cause.message}. Check HOST and SHADEROPT_WORKER_PORT.`, { cause });
  });
  return app;
}

export async function startWorker(settings: Settings, log: Logger): Promise<Daemon> {
  if (settings.redisUrl === undefined) {
    throw new Error(
      "A worker takes its jobs from Redis: set REDIS_URL. Without it, `shaderopt serve` runs them itself.",
    );
  }
  const backend = await openBackend(settings, log);
  const probes = await serveProbes(backend, settings, log).catch(async (error: unknown) => {
    await backend.close();
    throw error;
  });
  const worker = new JobWorker(backend, settings, log);
  log.info({ processes: settings.workers }, "Taking jobs");
  return {
    async close() {
      await backend.close();
      await worker.close();
      await probes?.close();
    },
  };
}
