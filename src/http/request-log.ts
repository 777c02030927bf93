import { type FastifyReply, type FastifyRequest, LogController } from "fastify";

/** One line for each request, where Fastify writes two. Queries hold users' text, so they are left out. */
export class RequestLog extends LogController {
  override incomingRequest(): void {}

  override requestCompleted(err: Error | null | undefined, request: FastifyRequest, reply: FastifyReply): void {
    const { method, url, log } = request;
    const ms = Number(reply.elapsedTime.toFixed(1));
    log.info({ method, url: url.split("?")[0], status: reply.statusCode, ms, err: err ?? undefined }, "Answered");
  }
}
