import swagger from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import type { FastifyInstance } from "fastify";
import { jsonSchemaTransform, jsonSchemaTransformObject } from "fastify-type-provider-zod";
import { engineVersion } from "../engine/index.js";
import { probes } from "./access/index.js";

const description = "Optimizes compiled shaders, and reports each rewrite.";

const securitySchemes = {
  bearer: { type: "http", scheme: "bearer", description: "An API key, if the service has keys" },
  basic: { type: "http", scheme: "basic", description: "Any user name, with an API key as the password" },
} as const;
/** The empty choice is for a service without keys. */
const security: Record<string, string[]>[] = [{ bearer: [] }, { basic: [] }, {}];

/** zod bounds every integer by JavaScript's limit, and spells out a pattern beside each format. */
function withoutNoise(this: object, key: string, value: unknown): unknown {
  const safeBound = typeof value === "number" && Math.abs(value) === Number.MAX_SAFE_INTEGER;
  return safeBound || (key === "pattern" && "format" in this) ? undefined : value;
}

interface QuerySchema {
  properties: Record<string, { type?: string; description?: string }>;
}

/** An option that resolves to a map, such as `spec`, is sent as text. A client would spread an object over the query. */
function describeMapsAsText({ properties }: QuerySchema = { properties: {} }): void {
  for (const [name, { type, description }] of Object.entries(properties)) {
    if (type === "object") properties[name] = { type: "string", description };
  }
}

/** Describes the routes that are added after it, and serves the API browser at /docs. */
export async function describeRoutes(app: FastifyInstance): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "shaderopt", version: engineVersion, description },
      components: { securitySchemes },
      security,
    },
    transform(route) {
      const { schema, url } = jsonSchemaTransform(route);
      describeMapsAsText(schema?.querystring as QuerySchema | undefined);
      if (probes.includes(url)) return { url, schema: { ...schema, security: [] } };
      const body = route.route.config?.upload;
      return { url, schema: body ? { ...schema, body } : schema };
    },
    transformObject(document) {
      const described = jsonSchemaTransformObject(document) as { components: { schemas: object } };
      // Every named schema is a response. The type provider adds an input twin of each, which nothing refers to.
      const schemas = Object.entries(described.components.schemas).filter(([name]) => !name.endsWith("Input"));
      const trimmed = { ...described, components: { ...described.components, schemas: Object.fromEntries(schemas) } };
      return JSON.parse(JSON.stringify(trimmed, withoutNoise)) as object;
    },
  });
  await app.register(swaggerUi, { routePrefix: "/docs", theme: { title: "shaderopt API" } });
}
