import type { FastifyInstance } from "fastify";
import { ServiceError } from "../../jobs/errors.js";
import type { ApiKey } from "./keys.js";
import { isFromAnotherPage, isLoopbackOnly, isOwnName } from "./sites.js";

export interface AccessSettings {
  host: string;
  /** With none, the service is open to whoever can reach it. */
  keys: readonly ApiKey[];
  /** Where browsers see the service, if a proxy stands between. */
  allowedOrigins: readonly string[];
  requestsPerMinute: number;
}

/** The routes that answer anyone. They tell nothing about jobs, and what calls them cannot hold a key. */
export const probes: readonly (string | undefined)[] = ["/healthz", "/readyz"];

function forbidden(detail: string): ServiceError {
  return new ServiceError({ code: "forbidden", detail });
}

/** Throws if listening would open the service to other machines. */
export async function requireKeysBeyondLoopback({ host, keys }: AccessSettings): Promise<void> {
  if (keys.length > 0 || (await isLoopbackOnly(host))) return;
  throw new Error(`HOST=${host} lets other machines in, which needs keys: set SHADEROPT_API_KEYS=PROJECT:rw:KEY`);
}

/** Guards every route of the app, and its 404s, before a body is read. Sets `request.project`. */
export async function controlAccess(app: FastifyInstance, settings: AccessSettings): Promise<void> {
  const { host, keys, allowedOrigins, requestsPerMinute } = settings;
  const names = [host.toLowerCase(), ...allowedOrigins.map((origin) => new URL(origin).hostname)];
  const advice = "If a proxy serves it there, add that address to SHADEROPT_ALLOWED_ORIGINS.";
  const authenticate =
    keys.length > 0 && (await (await import("./authenticate.js")).authenticator(app, keys, requestsPerMinute));

  app.decorateRequest("project", "default");
  app.addHook("onRequest", async (request, reply) => {
    if (probes.includes(request.routeOptions.url)) return;
    // With keys too: a browser adds the Basic credentials that it remembers to any page's request.
    if (isFromAnotherPage(request.headers, allowedOrigins)) {
      throw forbidden(`A web page of another origin may not use the service. ${advice}`);
    }
    if (authenticate) {
      const { project, readOnly } = await authenticate(request, reply);
      if (readOnly && request.method !== "GET" && request.method !== "HEAD") throw forbidden("The key is read-only.");
      request.project = project;
    } else if (!isOwnName(request.hostname, names)) {
      throw forbidden(`The Host header names another machine, and the service has no keys. ${advice}`);
    }
  });
}
