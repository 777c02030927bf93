import { z } from "zod";
import { passCatalogue } from "../../engine/index.js";
import { maxHistoryHours } from "../../jobs/history.js";
import type { Routes } from "../context.js";
import { query } from "../query.js";
import { problems, response } from "../responses.js";
import { statsSchema } from "../stats-view.js";

const catalogue = z.object({ passes: z.array(z.object({ name: z.string(), summary: z.string() })).readonly() });
const ok = response("All is well", { "application/json": z.object({ status: z.literal("ok") }) });

const passes = {
  operationId: "listPasses",
  summary: "List the passes",
  response: { 200: response("The names that `passes` and `skip` take", { "application/json": catalogue }) },
};
const health = { operationId: "health", summary: "Whether the process is alive", response: { 200: ok } };
const readiness = {
  operationId: "ready",
  summary: "Whether the job store answers",
  response: { 200: ok, ...problems },
};
const stats = {
  operationId: "getStats",
  summary: "What the caller's project has done over time",
  querystring: query({ hours: z.coerce.number().int().min(1).max(maxHistoryHours).default(24) }),
  response: { 200: response("The history", { "application/json": statsSchema }), ...problems },
};
const metrics = {
  operationId: "getMetrics",
  summary: "This process's Prometheus metrics",
  response: { 200: response("The metrics", { "text/plain": z.string() }), ...problems },
};

export const serviceRoutes: Routes = (app, { jobs }, done) => {
  app.get("/v1/passes", { schema: passes }, () => ({ passes: passCatalogue }));
  app.get("/v1/stats", { schema: stats }, (request) => jobs.stats(request.project, request.query.hours));
  app.get("/metrics", { schema: metrics, logLevel: "warn" }, async (_request, reply) =>
    reply.type(jobs.metrics.registry.contentType).send(await jobs.scrapeMetrics()),
  );
  app.get("/healthz", { schema: health, logLevel: "warn" }, () => ({ status: "ok" as const }));
  app.get("/readyz", { schema: readiness, logLevel: "warn" }, async () => {
    await jobs.check();
    return { status: "ok" as const };
  });
  done();
};
