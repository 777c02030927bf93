import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { badRequest, blameSender, type Chunks, metered, peek, tooLarge } from "./chunks.js";

declare module "fastify" {
  interface FastifyContextConfig {
    /** How OpenAPI describes a body that the handler reads by itself. */
    upload?: object;
  }
}

/** A file, in such a description. */
export const binary = { type: "string", format: "binary" };

/** Leaves every body unread, for `withBody`. Only a multipart form keeps its Content-Type. */
export function acceptUploads(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", (_request, _body, done) => done(null));
  // Fastify refuses a Content-Type that it cannot parse, before it looks for a parser.
  app.addHook("onRequest", ({ raw: { headers } }, _reply, done) => {
    if (!/^multipart\/form-data\s*;.*boundary=/i.test(headers["content-type"] ?? "")) delete headers["content-type"];
    done();
  });
}

export interface BodyLimit {
  what: string;
  bytes: number;
  /** Allowed on top, for the framing of a form. */
  slack: number;
}

/** Gzip is told by its bytes, as `curl --data-binary @a.spv.gz` sends no Content-Encoding. */
async function* decoded(sent: Chunks): Chunks {
  let what = "The body";
  try {
    const [magic, chunks] = await peek(sent);
    if (!magic.startsWith("\x1f\x8b")) return yield* chunks;
    what = "The gzip body";
    yield* pipeline(chunks, createGunzip({ chunkSize: 2 ** 16 }), () => undefined) as Chunks;
  } catch (error) {
    throw blameSender(what, error);
  }
}

/** Gives `use` the unpacked body. What it leaves is discarded, so that a sender that is still writing hears the answer. */
export async function withBody<T>(
  { raw, headers }: FastifyRequest,
  limit: BodyLimit,
  use: (body: Chunks) => Promise<T>,
): Promise<T> {
  const encoding = headers["content-encoding"];
  if (encoding && !/^((x-)?gzip|identity)$/i.test(encoding)) {
    throw badRequest(`The Content-Encoding ${JSON.stringify(encoding)} is not supported. Use gzip, or none.`);
  }
  const check = (_bytes: number, total: number): void => {
    if (total > limit.bytes + limit.slack) throw tooLarge(limit.what, limit.bytes);
  };
  check(0, Number(headers["content-length"]));
  const sent = raw.iterator({ destroyOnReturn: false });
  try {
    return await use(metered(decoded(metered(sent, check)), check));
  } finally {
    void sent.return?.().then(() => raw.resume());
  }
}
