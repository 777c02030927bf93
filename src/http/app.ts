import Fastify, { type FastifyBaseLogger, type FastifyInstance } from "fastify";
import { serializerCompiler, validatorCompiler } from "fastify-type-provider-zod";
import { closeConnectionsOnShutdown } from "./connections.js";
import type { Context } from "./context.js";
import { acceptModules } from "./module-body.js";
import { describeRoutes } from "./openapi.js";
import { handleError, handleNotFound } from "./problem.js";
import { RequestLog } from "./request-log.js";
import { routes } from "./routes/index.js";

/** The longest that a caller may take to send a request. Fastify's default is for ever. */
const requestTimeout = 300_000;

export async function buildApp(context: Context, log?: FastifyBaseLogger): Promise<FastifyInstance> {
  const app = Fastify({
    loggerInstance: log,
    logController: new RequestLog(),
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
  app.decorateRequest("project", "default");
  app.addHook("onSend", (_request, reply, _payload, done) => {
    // Diffs, reports and errors quote names from modules, which a browser must never take for markup.
    reply.header("x-content-type-options", "nosniff");
    done();
  });
  closeConnectionsOnShutdown(app);
  await acceptModules(app);
  await describeRoutes(app);
  for (const group of routes) await app.register(group, context);
  return app;
}
