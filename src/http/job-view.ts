import { z } from "zod";
import { headingSchema } from "../engine/analysis-report.js";
import { type Job, type JobKind, jobKinds, type JobRef, jobStates } from "../jobs/job.js";
import { problemOf, problemSchema } from "./problem.js";

export const sizeSchema = z.object({ bytes: z.int(), instructions: z.int() });

const summarySchema = z.object({
  format: headingSchema.shape.format,
  input: sizeSchema,
  output: sizeSchema.describe("For an analysis, what optimizing would give"),
  rewrites: z.int(),
  unchanged: z.string().optional().describe("Why the module was returned as it came, if it could not be optimized"),
});

export const jobSchema = z
  .object({
    id: z.uuid(),
    state: z.enum(jobStates),
    kind: z.enum(jobKinds),
    input: z.string().describe("The SHA-256 of the module"),
    name: z.string().optional(),
    labels: z.record(z.string(), z.string()),
    batch: z.uuid().optional().describe("The batch that it is an item of"),
    createdAt: z.iso.datetime(),
    startedAt: z.iso.datetime().optional(),
    finishedAt: z.iso.datetime().optional(),
    cached: z.boolean().optional().describe("Whether the result came from the cache, once the job has succeeded"),
    summary: summarySchema.optional().describe("Once the job has succeeded"),
    error: problemSchema.optional(),
  })
  .meta({ id: "Job" });

export type JobView = z.infer<typeof jobSchema>;

export function isoTime<Time extends number | undefined>(ms: Time): string | Exclude<Time, number> {
  return ms === undefined ? (ms as Exclude<Time, number>) : new Date(ms).toISOString();
}

export function viewOf(job: Job): JobView {
  const { id, state, task, name, labels = {}, batch, cached, result, error } = job;
  return {
    id,
    state,
    kind: task.kind as JobKind,
    input: task.inputs[0],
    name,
    labels,
    batch,
    createdAt: isoTime(job.createdAt),
    startedAt: isoTime(job.startedAt),
    finishedAt: isoTime(job.finishedAt),
    cached,
    summary: result?.summary,
    error: error && problemOf(error),
  };
}

export function jobUrl({ id }: JobRef): string {
  return `/v1/jobs/${id}`;
}
