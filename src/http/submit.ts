import type { FastifyRequest } from "fastify";
import type { z } from "zod";
import type { ResolvedOptions } from "../engine/options.js";
import type { Submission } from "../jobs/intake.js";
import type { Job, JobKind, Priority } from "../jobs/job.js";
import type { JobService } from "../jobs/service.js";
import type { submitParameters } from "./query.js";
import { readModule } from "./upload/module.js";
import { maxNameLength } from "./upload/names.js";

type SubmitQuery = z.output<z.ZodObject<typeof submitParameters>> & { kind?: JobKind };
type SubmitRequest = FastifyRequest & { query: SubmitQuery };

/** Parts what a request says to the engine from what it says to the service. */
export function splitQuery({ query, project, id }: SubmitRequest, priority: Priority): [ResolvedOptions, Submission] {
  const { kind: _kind, cache, name, label, ...options } = query;
  return [
    options,
    { project, priority, cache: cache === "true", name: name || undefined, labels: label, requestId: id },
  ];
}

/** Makes a job of a request's module, which is no longer held once this returns. */
export async function submitModule(
  jobs: JobService,
  request: SubmitRequest,
  kind: JobKind,
  priority: Priority,
): Promise<Job> {
  const [options, submission] = splitQuery(request, priority);
  const lease = jobs.memory.lease();
  try {
    const { bytes, fileName } = await readModule(request, lease);
    submission.name ??= fileName?.slice(-maxNameLength);
    return await jobs.submit(kind, bytes, options, submission);
  } finally {
    lease.release();
  }
}
