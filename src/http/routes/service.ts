import { z } from "zod";
import { passCatalogue } from "../../engine/index.js";
import { maxHistoryHours } from "../../jobs/history.js";
import type { Routes } from "../context.js";
import { query } from "../query.js";
import { problems, response } from "../responses.js";
import { statsSchema } from "../stats-view.js";

const catalogue = z.object({ passes: z.array(z.object({ name: z.string(), summary: z.string() })).readonly() });

const passes = {
  operationId: "listPasses",
  summary: "List the passes",
  response: { 200: response("The names that `passes` and `skip` take", { "application/json": catalogue }) },
};
const stats = {
  operationId: "getStats",
  summary: "What the caller's project has done over time",
  querystring: query({ hours: z.coerce.number().int().min(1).max(maxHistoryHours).default(24) }),
  response: { 200: response("The history", { "application/json": statsSchema }), ...problems },
};

export const serviceRoutes: Routes = (app, { jobs }, done) => {
  app.get("/v1/passes", { schema: passes }, () => ({ passes: passCatalogue }));
  app.get("/v1/stats", { schema: stats }, (request) => jobs.stats(request.project, request.query.hours));
  done();
};
