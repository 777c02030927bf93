import { join } from "node:path";
import files from "@fastify/static";
import type { FastifyPluginAsync } from "fastify";
import { engineVersion, passCatalogue } from "../../engine/index.js";
import { type OptionField, optionFields } from "../../engine/options.js";
import { compiledRoot } from "../../jobs/engine-build.js";

const root = join(compiledRoot, "dashboard");

/** The page loads and asks only its own server, and nothing inline runs or styles it. */
const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

export type OptionFacts = Omit<OptionField, "resolve"> & { name: string };

/** What the page needs to know of the server that sent it. */
export interface ServerFacts {
  version: string;
  hasQueueView: boolean;
  options: OptionFacts[];
  passes: readonly { name: string; summary: string }[];
}

export const dashboardRoutes: FastifyPluginAsync = async (app) => {
  // The name of each asset holds a hash of its contents.
  await app.register(files, {
    root: join(root, "assets"),
    prefix: "/assets/",
    immutable: true,
    maxAge: "365d",
    logLevel: "warn",
  });

  const hidden = { schema: { hide: true } };
  app.get("/", hidden, (_request, reply) =>
    reply
      .headers({ "content-security-policy": policy, "cache-control": "no-cache" })
      .sendFile("index.html", root, { cacheControl: false }),
  );
  app.get("/dashboard.json", hidden, (): ServerFacts => ({
    version: engineVersion,
    hasQueueView: app.hasRoute({ method: "GET", url: "/queue" }),
    options: Object.entries(optionFields).map(([name, field]) => ({ name, ...field })),
    passes: passCatalogue,
  }));
};
