import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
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

/** Holds `bytes` of the memory budget until the answer has been sent, or its reader has taken none for `stallMs`. */
export function holdWhileSending(
  { raw }: Pick<FastifyReply, "raw">,
  memory: MemoryBudget,
  bytes: number,
  stallMs = 300_000,
): void {
  if (raw.destroyed) return;
  const lease = memory.lease();
  lease.take(bytes);
  raw.once("close", () => lease.release());
  // With nothing left to send, the silence is ours: an archive waits for its items.
  raw.setTimeout(stallMs, () => raw.writableLength > 0 && raw.destroy());
}

type Content = (stop: AbortSignal) => AsyncIterable<string | Buffer>;

/** Sends answers that last as long as a batch. Each is told to stop when its caller hangs up, or a shutdown begins. */
export function streamSender(
  app: FastifyInstance,
): (reply: FastifyReply, type: string, content: Content) => FastifyReply {
  const streams = new Set<AbortController>();
  let closing = false;
  app.addHook("preClose", (done) => {
    closing = true;
    for (const stream of streams) stream.abort();
    done();
  });
  return (reply, type, content) => {
    const stop = new AbortController();
    if (closing || reply.raw.destroyed) stop.abort();
    else streams.add(stop);
    reply.raw.once("close", () => streams.delete(stop) && stop.abort());
    reply.type(type).headers({ connection: "close", "cache-control": "no-store", "x-accel-buffering": "no" });
    return reply.send(Readable.from(content(stop.signal), { objectMode: false }));
  };
}

/**
 * Lets every answer end whole in a shutdown, and then closes its connection. Node alone would cut off an answer that is
 * written but not yet read, and would keep open the connections that go idle later.
 */
export function closeConnectionsOnShutdown(app: FastifyInstance): void {
  let closing = false;
  const sending = new Set<ServerResponse>();
  app.addHook("preClose", async () => {
    closing = true;
    await Promise.allSettled([...sending].filter((raw) => raw.writableEnded).map((raw) => once(raw, "close")));
  });
  app.addHook("onSend", ({ socket }, reply, _payload, done) => {
    const { raw } = reply;
    if (closing) reply.header("connection", "close");
    if (!raw.destroyed) sending.add(raw);
    raw.once("close", () => {
      sending.delete(raw);
      if (closing) socket.destroySoon();
    });
    done();
  });
}
