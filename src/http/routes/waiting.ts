// The routes that take a module and answer with its result.
import type { FastifyReply } from "fastify";
import Negotiator from "negotiator";
import { z } from "zod";
import { ServiceError } from "../../jobs/errors.js";
import { isFinished, type Job } from "../../jobs/job.js";
import { hangUp, holdWhileSending } from "../connections.js";
import type { Routes } from "../context.js";
import { jobUrl } from "../job-view.js";
import { query, submitParameters } from "../query.js";
import { analysisReportSchema, binary, bytes, json, problems, reportSchema, response } from "../responses.js";
import { submitModule } from "../submit.js";
import { moduleUpload } from "../upload/module.js";

const optimized = z.object({ id: z.uuid(), module: z.base64(), report: reportSchema });
const analyzed = z.object({ id: z.uuid(), report: analysisReportSchema });

const optimize = {
  operationId: "optimize",
  summary: "Optimize a module and wait for the result",
  description:
    "With `Accept: application/octet-stream` the answer is the module alone, and `Link` leads to the report.",
  querystring: query(submitParameters),
  response: { 200: response("The optimized module", { [json]: optimized, [bytes]: binary }), ...problems },
};

const analyze = {
  operationId: "analyze",
  summary: "Analyze a module and wait for the report",
  querystring: query(submitParameters),
  response: { 200: response("The analysis", { [json]: analyzed }), ...problems },
};

/** A module, and its base64 as text and as bytes, come to about this many times its size. */
const envelopeCopies = 4;

/** The report is stored as JSON, and goes out without being parsed. */
function envelope({ id }: Job, report: Buffer, module?: Buffer): Buffer {
  const head = `{"id":"${id}",${module ? `"module":"${module.toString("base64")}",` : ""}"report":`;
  return Buffer.concat([Buffer.from(head, "latin1"), report, Buffer.from("}")]);
}

export const waitingRoutes: Routes = (app, { jobs, waitSeconds }, done) => {
  async function outcomeOf(submitted: Job, reply: FastifyReply): Promise<Job> {
    const signal = hangUp(reply);
    const job = isFinished(submitted) ? submitted : await jobs.wait(submitted, { seconds: waitSeconds, signal });
    const url = jobUrl(job);
    if (isFinished(job)) {
      reply.header("link", `<${url}/report>; rel="describedby"; type="${json}"`);
      return job;
    }
    // A caller that hung up never learned the job's id, so no one can be waiting for it.
    if (signal.aborted) await jobs.cancel(job);
    reply.header("location", url);
    const detail = `The job is still ${job.state} after ${waitSeconds} s (SHADEROPT_WAIT_SECONDS). It carries on at ${url}.`;
    throw new ServiceError({ code: "wait-exceeded", detail, job: url });
  }

  const config = { upload: moduleUpload };

  app.post("/v1/optimize", { schema: optimize, config }, async (request, reply) => {
    const job = await outcomeOf(await submitModule(jobs, request, "optimize", "interactive"), reply);
    const isBare = new Negotiator(request).mediaType([json, bytes]) === bytes;
    holdWhileSending(reply, jobs.memory, (job.result?.summary?.output.bytes ?? 0) * (isBare ? 1 : envelopeCopies));
    reply.header("vary", "accept");
    if (isBare) {
      const module = await jobs.output(job, "module");
      return reply.type(bytes).send(module);
    }
    const [module, report] = await Promise.all([jobs.output(job, "module"), jobs.output(job, "report")]);
    return reply.type(json).send(envelope(job, report, module));
  });

  app.post("/v1/analyze", { schema: analyze, config }, async (request, reply) => {
    const job = await outcomeOf(await submitModule(jobs, request, "analyze", "interactive"), reply);
    const report = await jobs.output(job, "report");
    holdWhileSending(reply, jobs.memory, report.length);
    return reply.type(json).send(envelope(job, report) as never);
  });
  done();
};
