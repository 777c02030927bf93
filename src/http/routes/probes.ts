// What an orchestrator and Prometheus ask of any process, worker or API node.
import { z } from "zod";
import type { Routes } from "../context.js";
import { problems, response } from "../responses.js";

const ok = response("All is well", { "application/json": z.object({ status: z.literal("ok") }) });

const health = { operationId: "health", summary: "Whether the process is alive", response: { 200: ok } };
const readiness = {
  operationId: "ready",
  summary: "Whether the job store answers, and is not out of memory or disk",
  response: { 200: ok, ...problems },
};
const metrics = {
  operationId: "getMetrics",
  summary: "This process's Prometheus metrics",
  response: { 200: response("The metrics", { "text/plain": z.string() }), ...problems },
};

export const probeRoutes: Routes = (app, { jobs }, done) => {
  app.get("/healthz", { schema: health, logLevel: "warn" }, () => ({ status: "ok" as const }));
  app.get("/readyz", { schema: readiness, logLevel: "warn" }, async () => {
    await jobs.check();
    return { status: "ok" as const };
  });
  app.get("/metrics", { schema: metrics, logLevel: "warn" }, async (_request, reply) =>
    reply.type(jobs.metrics.registry.contentType).send(await jobs.scrapeMetrics()),
  );
  done();
};
