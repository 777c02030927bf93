import { z } from "zod";
import { type Job, type JobRef, jobStates } from "../jobs/job.js";
import { problemOf, problemSchema } from "./problem.js";

export const jobSchema = z
  .object({
    id: z.uuid(),
    state: z.enum(jobStates),
    kind: z.string(),
    input: z.string().describe("The SHA-256 of the module"),
    createdAt: z.iso.datetime(),
    startedAt: z.iso.datetime().optional(),
    finishedAt: z.iso.datetime().optional(),
    cached: z.boolean().optional().describe("Whether the result came from the cache, once the job has succeeded"),
    error: problemSchema.optional(),
  })
  .meta({ id: "Job" });

export type JobView = z.infer<typeof jobSchema>;

export function viewOf({ id, state, task, createdAt, startedAt, finishedAt, cached, error }: Job): JobView {
  const time = (ms: number): string => new Date(ms).toISOString();
  return {
    id,
    state,
    kind: task.kind,
    input: task.inputs[0],
    createdAt: time(createdAt),
    startedAt: startedAt === undefined ? undefined : time(startedAt),
    finishedAt: finishedAt === undefined ? undefined : time(finishedAt),
    cached,
    error: error && problemOf(error),
  };
}

export function jobUrl({ id }: JobRef): string {
  return `/v1/jobs/${id}`;
}
