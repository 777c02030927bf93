import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { Dispatcher } from "../../jobs/redis/queue.js";

const path = "/queue";

/** The browser is held to this service, whatever a later bull-board may ask for. */
const contentSecurityPolicy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:";

/**
 * Serves bull-board. Each project's board is an app of its own behind this one's guards, loaded at its first request.
 * Only GET is passed on, so nothing can be changed through it.
 */
export function serveQueueView(app: FastifyInstance, dispatcher: Dispatcher): void {
  const boards = new Map<string, FastifyInstance>();

  async function forward({ project, url }: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const { createBoard } = await import("./board.js");
    const board = boards.get(project) ?? createBoard(dispatcher, project, path);
    boards.set(project, board);
    const { statusCode, headers, rawPayload } = await board.inject(url);
    reply.code(statusCode).header("content-security-policy", contentSecurityPolicy);
    return reply.header("content-type", headers["content-type"]).send(rawPayload);
  }

  for (const url of [path, `${path}/*`]) app.get(url, { schema: { hide: true } }, forward);
}
