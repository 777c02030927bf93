import type { FastifyInstance, FastifyReply } from "fastify";
import type { MemoryBudget } from "../jobs/memory-budget.js";

/** A signal that aborts when the caller hangs up before its answer is sent. */
export function hangUp({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  if (raw.destroyed) controller.abort();
  raw.once("close", () => {
    if (!raw.writableEnded) controller.abort();
  });
  return controller.signal;
}

/** Holds `bytes` of the memory budget until the answer has been sent. */
export function holdWhileSending({ raw }: FastifyReply, memory: MemoryBudget, bytes: number): void {
  if (raw.destroyed) return;
  const lease = memory.lease();
  lease.take(bytes);
  raw.once("close", () => lease.release());
}

/** Node closes only the connections that are idle when a shutdown starts. This closes the rest as they are answered. */
export function closeConnectionsOnShutdown(app: FastifyInstance): void {
  let closing = false;
  app.addHook("preClose", (done) => {
    closing = true;
    done();
  });
  app.addHook("onSend", (_request, reply, _payload, done) => {
    if (closing) reply.header("connection", "close");
    done();
  });
}
