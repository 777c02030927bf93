import { z } from "zod";
import { type JobRef, jobStates } from "../../jobs/job.js";
import { hangUp } from "../connections.js";
import type { Routes } from "../context.js";
import { jobSchema, jobUrl, viewOf } from "../job-view.js";
import { readModule } from "../module-body.js";
import { oneOf, optimizeParameters, query } from "../query.js";
import { binary, problems, reportSchema, response } from "../responses.js";

const params = z.object({ id: z.string() });
const aJob = { "application/json": jobSchema };

const submit = {
  operationId: "submitJob",
  summary: "Queue a module",
  querystring: query({ kind: oneOf("kind", ["optimize"]).default("optimize"), ...optimizeParameters }),
  response: { 202: response("The job. `Location` is its URL.", aJob), ...problems },
};

const page = z.object({
  jobs: z.array(jobSchema),
  next: z.uuid().optional().describe("The `cursor` of the next page. Only its absence ends the list."),
});

const list = {
  operationId: "listJobs",
  summary: "List jobs, newest first",
  querystring: query({
    state: oneOf("state", jobStates).optional(),
    limit: z.coerce.number().int().min(1).max(1000).default(50),
    cursor: z.uuid().optional().describe("The `next` of the page before"),
  }),
  response: { 200: response("A page of jobs", { "application/json": page }), ...problems },
};

const read = {
  operationId: "getJob",
  summary: "Read a job, or wait for it",
  params,
  querystring: query({
    wait: z.coerce
      .number()
      .min(0)
      .default(0)
      .describe("Seconds to wait for the job to finish, up to the server's limit"),
  }),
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

const downloads = [
  { name: "module", summary: "The optimized module", type: "application/octet-stream", schema: binary },
  { name: "report", summary: "The report", type: "application/json", schema: reportSchema },
  { name: "diff", summary: "A unified diff of the disassembly", type: "text/plain; charset=utf-8", schema: z.string() },
] as const;

function refOf({ project, params }: { project: string; params: { id: string } }): JobRef {
  return { project, id: params.id };
}

export const jobRoutes: Routes = (app, { jobs, waitSeconds }, done) => {
  app.post("/v1/jobs", { schema: submit, config: { takesModule: true } }, async (request, reply) => {
    const { kind, cache, ...options } = request.query;
    const submission = { project: request.project, priority: "background", cache: cache === "true" } as const;
    const job = await jobs[kind](await readModule(request), options, submission);
    return reply.code(202).header("location", jobUrl(job)).send(viewOf(job));
  });

  app.get("/v1/jobs", { schema: list }, async (request) => {
    const found = await jobs.list(request.project, request.query);
    return { jobs: found.jobs.map(viewOf), next: found.next };
  });

  app.get("/v1/jobs/:id", { schema: read }, async (request, reply) => {
    return viewOf(await jobs.wait(refOf(request), Math.min(request.query.wait, waitSeconds), hangUp(reply)));
  });

  app.delete("/v1/jobs/:id", { schema: remove }, async (request, reply) => {
    const ref = refOf(request);
    const cancelled = await jobs.cancel(ref);
    const job = await jobs.get(ref);
    if (cancelled) return viewOf(job);
    await jobs.remove(ref);
    return reply.code(204).send();
  });

  for (const { name, summary, type, schema: body } of downloads) {
    const operationId = `getJob${name[0].toUpperCase()}${name.slice(1)}`;
    const content: Record<string, z.ZodType> = { [type]: body };
    const schema = { operationId, summary, params, response: { 200: response(summary, content), ...problems } };
    app.get(`/v1/jobs/:id/${name}`, { schema }, async (request, reply) => {
      const job = await jobs.get(refOf(request));
      const bytes = await (name === "diff" ? jobs.diff(job, waitSeconds, hangUp(reply)) : jobs.output(job, name));
      return reply.type(type).send(bytes);
    });
  }
  done();
};
