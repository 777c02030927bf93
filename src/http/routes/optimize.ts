import Negotiator from "negotiator";
import { z } from "zod";
import { isFinished } from "../../jobs/job.js";
import { hangUp } from "../connections.js";
import type { Routes } from "../context.js";
import { jobUrl } from "../job-view.js";
import { readModule } from "../module-body.js";
import { sendProblem } from "../problem.js";
import { optimizeParameters, query } from "../query.js";
import { binary, problems, reportSchema, response } from "../responses.js";

const [json, bytes] = ["application/json", "application/octet-stream"];

const optimized = z.object({ id: z.uuid(), module: z.base64(), report: reportSchema });

const schema = {
  operationId: "optimize",
  summary: "Optimize a module and wait for the result",
  description:
    "With `Accept: application/octet-stream` the answer is the module alone, and `Link` leads to the report.",
  querystring: query(optimizeParameters),
  response: { 200: response("The optimized module", { [json]: optimized, [bytes]: binary }), ...problems },
};

export const optimizeRoutes: Routes = (app, { jobs, waitSeconds }, done) => {
  app.post("/v1/optimize", { schema, config: { takesModule: true } }, async (request, reply) => {
    const { cache, ...options } = request.query;
    const gone = hangUp(reply);
    const submission = { project: request.project, priority: "interactive", cache: cache === "true" } as const;
    let job = await jobs.optimize(await readModule(request), options, submission);
    if (!isFinished(job)) job = await jobs.wait(job, waitSeconds, gone);

    const url = jobUrl(job);
    if (!isFinished(job)) {
      // A caller that hung up never learned the job's id, so no one can be waiting for it.
      if (gone.aborted) await jobs.cancel(job);
      const detail = `The job is still ${job.state} after ${waitSeconds} s (SHADEROPT_WAIT_SECONDS). It carries on at ${url}.`;
      return sendProblem(reply.header("location", url), { code: "wait-exceeded", detail, job: url });
    }

    reply.header("vary", "accept").header("link", `<${url}/report>; rel="describedby"; type="${json}"`);
    if (new Negotiator(request).mediaType([json, bytes]) === bytes) {
      const module = await jobs.output(job, "module");
      return reply.type(bytes).send(module);
    }
    // The report is stored as JSON, and goes out without being parsed.
    const [module, report] = await Promise.all([jobs.output(job, "module"), jobs.output(job, "report")]);
    const head = `{"id":"${job.id}","module":"${module.toString("base64")}","report":`;
    return reply.type(json).send(Buffer.concat([Buffer.from(head, "latin1"), report, Buffer.from("}")]));
  });
  done();
};
