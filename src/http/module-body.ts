import multipart from "@fastify/multipart";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { maxModuleBytes } from "../engine/index.js";
import { ServiceError } from "../jobs/errors.js";

const binary = { type: "string", format: "binary" };

/** How OpenAPI describes the body that `readModule` reads. */
export const moduleBodyDescription = {
  description: "A compiled shader: the raw body, whatever its Content-Type, or the `module` part of a form",
  content: {
    "application/octet-stream": { schema: binary },
    "multipart/form-data": { schema: { type: "object", properties: { module: binary }, required: ["module"] } },
  },
};

declare module "fastify" {
  interface FastifyContextConfig {
    /** The route's body is a module, to be read with `readModule`. */
    takesModule?: boolean;
  }
}

/** Makes every body a multipart form or plain bytes. */
export async function acceptModules(app: FastifyInstance): Promise<void> {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer", bodyLimit: maxModuleBytes }, (_request, body, done) => {
    done(null, body);
  });
  // Fastify refuses a Content-Type that it cannot parse, before it looks for a parser.
  app.addHook("onRequest", ({ raw: { headers } }, _reply, done) => {
    if (!/^multipart\/form-data\s*;.*boundary=/i.test(headers["content-type"] ?? "")) delete headers["content-type"];
    done();
  });
  // A part with no file name would otherwise be decoded as text.
  await app.register(multipart, { isPartAFile: () => true, limits: { fileSize: maxModuleBytes } });
}

function badForm(fault: string): ServiceError {
  const advice = 'Send the shader as the only part, named "module", and options as query parameters.';
  return new ServiceError({ code: "bad-request", detail: `${fault} ${advice}` });
}

async function readForm(request: FastifyRequest): Promise<Buffer> {
  let module: Buffer | undefined;
  for await (const part of request.files()) {
    if (part.fieldname !== "module") throw badForm(`The form has a part named ${JSON.stringify(part.fieldname)}.`);
    if (module) throw badForm("The form has more than one module.");
    module = await part.toBuffer();
  }
  if (!module) throw badForm("The form is empty.");
  return module;
}

export async function readModule(request: FastifyRequest): Promise<Buffer> {
  if (!request.isMultipart()) return (request.body as Buffer | undefined) ?? Buffer.alloc(0);
  try {
    return await readForm(request);
  } catch (error) {
    // The form parser's errors carry no status, but all of them are the sender's.
    if (error instanceof ServiceError || "statusCode" in (error as Error)) throw error;
    throw badForm(`The form cannot be read: ${(error as Error).message}.`);
  }
}
