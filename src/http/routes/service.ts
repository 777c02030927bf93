import { z } from "zod";
import { passCatalogue } from "../../engine/index.js";
import type { Routes } from "../context.js";
import { problems, response } from "../responses.js";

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

export const serviceRoutes: Routes = (app, { jobs }, done) => {
  app.get("/v1/passes", { schema: passes }, () => ({ passes: passCatalogue }));
  app.get("/healthz", { schema: health, logLevel: "warn" }, () => ({ status: "ok" as const }));
  app.get("/readyz", { schema: readiness, logLevel: "warn" }, async () => {
    await jobs.check();
    return { status: "ok" as const };
  });
  done();
};
