import { z } from "zod";
import { jobStates } from "../../jobs/job.js";
import { batchDetailSchema, batchSchema, batchViewOf, itemViewOf } from "../batch-view.js";
import { hangUp, holdWhileSending, streamSender } from "../connections.js";
import type { Routes } from "../context.js";
import { eventsOf } from "../events.js";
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
import { binary, json, nextCursor, problems, response } from "../responses.js";
import { splitQuery } from "../submit.js";
import { batchUpload, withFiles } from "../upload/batch.js";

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
    reports: oneOf("reports value", ["true", "false", "brief"])
      .default("true")
      .describe(
        "`false` leaves them out. `brief` cuts an optimizer's report to its `input`, `output` and `unchanged`.",
      ),
  }),
  response: { 200: response("The archive", { "application/zip": binary }), ...problems },
};

/** About what an answer holds for each item until its end, and an archive for the modules in hand. */
const held = { item: 1024, inHand: 2 ** 22 };

export const batchRoutes: Routes = (app, { jobs, waitSeconds }, done) => {
  const sendStream = streamSender(app);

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
    return sendStream(reply, "application/zip", (stop) => archiveOf(jobs, batch, request.query.reports, stop));
  });
  done();
};
