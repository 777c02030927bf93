import Fastify, { type FastifyBaseLogger, type FastifyInstance } from "fastify";
import { serializerCompiler, validatorCompiler } from "fastify-type-provider-zod";
import { type AccessSettings, controlAccess } from "./access/index.js";
import { closeConnectionsOnShutdown } from "./connections.js";
import type { Context } from "./context.js";
import { describeRoutes } from "./openapi.js";
import { handleError, handleNotFound } from "./problem.js";
import { requestId, requestIdHeader } from "./request-id.js";
import { RequestLog } from "./request-log.js";
import { measureRequests } from "./request-metrics.js";
import { routes } from "./routes/index.js";
import { acceptUploads } from "./upload/body.js";

/** The longest that a caller may take to send a request. Fastify's default is for ever. */
const requestTimeout = 300_000;

const withoutKeys: AccessSettings = { host: "localhost", keys: [], allowedOrigins: [], requestsPerMinute: Infinity };

export async function buildApp(
  context: Context,
  log?: FastifyBaseLogger,
  access = withoutKeys,
  groups = routes,
): Promise<FastifyInstance> {
  const app = Fastify({
    loggerInstance: log,
    logController: new RequestLog(),
    genReqId: requestId,
    requestTimeout,
    frameworkErrors: handleError,
    // Fastify's own 503 is no problem document. A request that arrives during a shutdown is served, as the last one.
    return503OnClosing: false,
    // Schemas are zod's, so Fastify need not load the compilers that it would otherwise use.
    schemaController: {
      compilersFactory: {
        buildValidator: (() => validatorCompiler) as never,
        buildSerializer: (() => serializerCompiler) as never,
      },
    },
  });
  app.setErrorHandler(handleError);
  app.setNotFoundHandler(handleNotFound);
  // On the raw response, so that they also go out with a stream that a route writes by itself.
  app.addHook("onRequest", ({ id }, { raw }, done) => {
    raw.setHeader(requestIdHeader, id);
    // Diffs, reports and errors quote names from modules, which a browser must never take for markup.
    raw.setHeader("x-content-type-options", "nosniff");
    // No other site may embed an answer, even where the browser does not say who asks.
    raw.setHeader("x-frame-options", "SAMEORIGIN");
    raw.setHeader("cross-origin-resource-policy", "same-origin");
    done();
  });
  await controlAccess(app, access);
  closeConnectionsOnShutdown(app);
  measureRequests(app, context);
  acceptUploads(app);
  await describeRoutes(app);
  for (const group of groups) await app.register(group, context);
  return app;
}
