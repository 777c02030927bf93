import { Readable } from "node:stream";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import type { BatchService } from "../../jobs/batch-service.js";
import type { BatchProgress } from "../../jobs/batch.js";
import { jobStates } from "../../jobs/job.js";
import { batchDetailSchema, batchSchema, batchViewOf, itemViewOf } from "../batch-view.js";
import { hangUp, holdWhileSending } from "../connections.js";
import type { Routes } from "../context.js";
import {
  idParameter as params,
  kindParameter,
  oneOf,
  pageParameters,
  query,
  refOf,
  submitParameters,
  waitParameter,
} from "../query.js";
import { binary, nextCursor, problems, response } from "../responses.js";
import { splitQuery } from "../submit.js";
import { batchUpload, withFiles } from "../upload/batch.js";

const json = "application/json";
const aBatch = { [json]: batchSchema };
const position = z.coerce.number().int().min(0);

const submit = {
  operationId: "submitBatch",
  summary: "Queue many modules",
  querystring: query({ kind: kindParameter.default("optimize"), ...submitParameters }),
  response: { 202: response("The batch. `Location` is its URL.", aBatch), ...problems },
};

const page = z.object({ batches: z.array(batchSchema), next: nextCursor });
const list = {
  operationId: "listBatches",
  summary: "List batches, newest first",
  querystring: query(pageParameters),
  response: { 200: response("A page of batches", { [json]: page }), ...problems },
};

const read = {
  operationId: "getBatch",
  summary: "Read a batch and its items, or wait for it",
  params,
  querystring: query({
    wait: waitParameter,
    state: oneOf("state", jobStates).optional().describe("Only the items in this state"),
    offset: position.default(0).describe("How many of those to skip"),
    limit: position.optional().describe("The most items to give. By default, all."),
  }),
  response: { 200: response("The batch", { [json]: batchDetailSchema }), ...problems },
};

const cancel = {
  operationId: "cancelBatch",
  summary: "Cancel a batch's unfinished items",
  params,
  response: { 200: response("The batch", aBatch), ...problems },
};

const remove = {
  operationId: "deleteBatch",
  summary: "Cancel a running batch, or delete one that has ended",
  params,
  response: {
    200: response("The batch, now cancelled", aBatch),
    204: z.undefined().describe("The batch and its items are deleted"),
    ...problems,
  },
};

const events = {
  operationId: "watchBatch",
  summary: "Server-sent events: `progress` as the batch changes, then `done`, each with the batch as its data",
  params,
  response: { 200: response("The events", { "text/event-stream": binary }), ...problems },
};

const archive = {
  operationId: "getBatchArchive",
  summary: "The outputs and reports as a zip, streamed as the items finish",
  params,
  querystring: query({
    reports: oneOf("reports value", ["true", "false"]).default("true").describe("`false` leaves them out"),
  }),
  response: { 200: response("The archive", { "application/zip": binary }), ...problems },
};

const progressSeconds = 0.25;
/** An event is repeated after this long, so that proxies do not take a quiet stream for a dead one. */
const heartbeatMs = 15_000;
/** About what an answer holds for each item until its end, and an archive for the modules in hand. */
const held = { item: 1024, inHand: 2 ** 22 };

async function* eventsOf(batches: BatchService, batch: BatchProgress, signal: AbortSignal): AsyncGenerator<string> {
  for (
    let [last, sentAt] = ["", 0];
    !signal.aborted;
    batch = await batches.wait(batch, { seconds: progressSeconds, signal })
  ) {
    const data = JSON.stringify(batchViewOf(batch));
    if (data !== last || Date.now() - sentAt > heartbeatMs) {
      yield `event: progress\ndata: ${data}\n\n`;
      [last, sentAt] = [data, Date.now()];
    }
    if (batch.finishedAt !== undefined) return yield `event: done\ndata: ${data}\n\n`;
  }
}

export const batchRoutes: Routes = (app, { jobs, waitSeconds }, done) => {
  // A stream lasts as long as its batch, which a shutdown must not wait for.
  const streams = new Set<AbortController>();
  app.addHook("preClose", async () => streams.forEach((stream) => stream.abort()));

  function sendStream(
    reply: FastifyReply,
    type: string,
    content: (stop: AbortSignal) => AsyncIterable<string | Buffer>,
  ): FastifyReply {
    const stop = new AbortController();
    if (!reply.raw.destroyed) streams.add(stop);
    reply.raw.once("close", () => streams.delete(stop) && stop.abort());
    const headers = { connection: "close", "cache-control": "no-store", "x-accel-buffering": "no" };
    return reply
      .type(type)
      .headers(headers)
      .send(Readable.from(content(stop.signal), { objectMode: false }));
  }

  app.post("/v1/batches", { schema: submit, config: { upload: batchUpload } }, async (request, reply) => {
    const [options, submission] = splitQuery(request, "batch");
    const batch = await withFiles(request, jobs.memory, (files) =>
      jobs.batches.submit(request.query.kind, files, options, submission),
    );
    return reply.code(202).header("location", `/v1/batches/${batch.id}`).send(batchViewOf(batch));
  });

  app.get("/v1/batches", { schema: list }, async ({ project, query }) => {
    const { entries, next } = await jobs.batches.list(project, { ...query, labels: query.label });
    return { batches: entries.map(batchViewOf), next };
  });

  app.get("/v1/batches/:id", { schema: read }, async (request, reply) => {
    const seconds = Math.min(request.query.wait, waitSeconds);
    const batch = await jobs.batches.wait(refOf(request), { seconds, signal: hangUp(reply) });
    holdWhileSending(reply, jobs.memory, Math.min(request.query.limit ?? Infinity, batch.total) * held.item);
    return { ...batchViewOf(batch), items: (await jobs.batches.items(batch, request.query)).map(itemViewOf) };
  });

  app.post("/v1/batches/:id/cancel", { schema: cancel }, async (request) =>
    batchViewOf(await jobs.batches.cancel(await jobs.batches.get(refOf(request)))),
  );

  app.delete("/v1/batches/:id", { schema: remove }, async (request, reply) => {
    const batch = await jobs.batches.get(refOf(request));
    if (batch.finishedAt !== undefined) {
      await jobs.batches.remove(batch);
      return reply.code(204).send();
    }
    return batchViewOf(await jobs.batches.cancel(batch));
  });

  app.get("/v1/batches/:id/events", { schema: events, exposeHeadRoute: false }, async (request, reply) => {
    const batch = await jobs.batches.get(refOf(request));
    return sendStream(reply, "text/event-stream", (stop) => eventsOf(jobs.batches, batch, stop));
  });

  app.get("/v1/batches/:id/archive", { schema: archive, exposeHeadRoute: false }, async (request, reply) => {
    const [batch, { archiveOf }] = await Promise.all([jobs.batches.get(refOf(request)), import("../archive.js")]);
    holdWhileSending(reply, jobs.memory, held.inHand + batch.total * held.item);
    reply.header("content-disposition", `attachment; filename="batch-${batch.id}.zip"`);
    return sendStream(reply, "application/zip", (stop) =>
      archiveOf(jobs, batch, request.query.reports === "true", stop),
    );
  });
  done();
};
