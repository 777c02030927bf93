import { z } from "zod";
import { jobStates } from "../../jobs/job.js";
import { hangUp, holdWhileSending } from "../connections.js";
import type { Routes } from "../context.js";
import { jobSchema, jobUrl, viewOf } from "../job-view.js";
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
import {
  analysisReportSchema,
  binary,
  bytes,
  json,
  nextCursor,
  problems,
  reportSchema,
  response,
} from "../responses.js";
import { submitModule } from "../submit.js";
import { moduleUpload } from "../upload/module.js";

const text = "text/plain; charset=utf-8";
const aJob = { [json]: jobSchema };

const submit = {
  operationId: "submitJob",
  summary: "Queue a module",
  querystring: query({ kind: kindParameter.default("optimize"), ...submitParameters }),
  response: { 202: response("The job. `Location` is its URL.", aJob), ...problems },
};

const list = {
  operationId: "listJobs",
  summary: "List jobs, newest first. The items of a batch are listed with it, and not here.",
  querystring: query({
    state: oneOf("state", jobStates).optional(),
    kind: kindParameter.optional(),
    ...pageParameters,
  }),
  response: {
    200: response("A page of jobs", { [json]: z.object({ jobs: z.array(jobSchema), next: nextCursor }) }),
    ...problems,
  },
};

const read = {
  operationId: "getJob",
  summary: "Read a job, or wait for it",
  params,
  querystring: query({ wait: waitParameter }),
  response: { 200: response("The job", aJob), ...problems },
};

const cancel = {
  operationId: "cancelJob",
  summary: "Cancel a job if it is unfinished",
  params,
  response: { 200: response("The job", aJob), ...problems },
};

const remove = {
  operationId: "deleteJob",
  summary: "Cancel an unfinished job, or delete a finished one",
  params,
  response: {
    200: response("The job, now cancelled", aJob),
    204: z.undefined().describe("The job is deleted"),
    ...problems,
  },
};

/** A route whose answer is stored bytes, which go out as they are. */
function download(
  name: string,
  summary: string,
  type: string,
  schema: z.ZodType,
): { params: typeof params } & Record<string, unknown> {
  return {
    operationId: `getJob${name}`,
    summary,
    params,
    response: { 200: response(summary, { [type]: schema }), ...problems },
  };
}

const module = download("Module", "The optimized module", bytes, binary);
const report = download("Report", "The report", json, z.union([reportSchema, analysisReportSchema]));
const diff = {
  ...download("Diff", "A unified diff of the disassembly", text, z.string()),
  querystring: query({ context: oneOf("context", ["all"]).optional().describe("`all` shows every line, in one hunk") }),
};

export const jobRoutes: Routes = (app, { jobs, waitSeconds }, done) => {
  app.post("/v1/jobs", { schema: submit, config: { upload: moduleUpload } }, async (request, reply) => {
    const job = await submitModule(jobs, request, request.query.kind, "background");
    return reply.code(202).header("location", jobUrl(job)).send(viewOf(job));
  });

  app.get("/v1/jobs", { schema: list }, async ({ project, query }) => {
    const { entries, next } = await jobs.list(project, { ...query, labels: query.label });
    return { jobs: entries.map(viewOf), next };
  });

  app.get("/v1/jobs/:id", { schema: read }, async (request, reply) => {
    const seconds = Math.min(request.query.wait, waitSeconds);
    return viewOf(await jobs.wait(refOf(request), { seconds, signal: hangUp(reply) }));
  });

  app.post("/v1/jobs/:id/cancel", { schema: cancel }, async (request) => {
    await jobs.cancel(refOf(request));
    return viewOf(await jobs.get(refOf(request)));
  });

  app.delete("/v1/jobs/:id", { schema: remove }, async (request, reply) => {
    const ref = refOf(request);
    const cancelled = await jobs.cancel(ref);
    const job = await jobs.get(ref);
    if (cancelled) return viewOf(job);
    await jobs.remove(job);
    return reply.code(204).send();
  });

  app.get("/v1/jobs/:id/module", { schema: module }, async (request, reply) => {
    const job = await jobs.get(refOf(request));
    holdWhileSending(reply, jobs.memory, job.result?.summary?.output.bytes ?? 0);
    const output = await jobs.output(job, "module");
    return reply.type(bytes).send(output);
  });

  app.get("/v1/jobs/:id/report", { schema: report }, async (request, reply) => {
    const output = await jobs.output(await jobs.get(refOf(request)), "report");
    holdWhileSending(reply, jobs.memory, output.length);
    return reply.type(json).send(output);
  });

  app.get("/v1/jobs/:id/diff", { schema: diff }, async (request, reply) => {
    const job = await jobs.get(refOf(request));
    const output = await jobs.diff(job, request.query.context, { seconds: waitSeconds, signal: hangUp(reply) });
    holdWhileSending(reply, jobs.memory, output.length);
    return reply.type(text).send(output);
  });
  done();
};
