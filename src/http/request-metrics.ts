import type { FastifyInstance } from "fastify";
import type { Context } from "./context.js";

export function measureRequests(app: FastifyInstance, context: Context): void {
  app.decorateReply("problem");
  app.addHook("onResponse", ({ method, routeOptions }, { statusCode: status, elapsedTime, problem }, done) => {
    const { requestTime, problems } = context.jobs.metrics;
    requestTime.observe({ method, route: routeOptions.url ?? "none", status }, elapsedTime / 1000);
    if (problem) problems.inc({ code: problem });
    done();
  });
}
