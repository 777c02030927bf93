import { z } from "zod";
import { type BatchProgress, endedItems } from "../jobs/batch.js";
import type { Job } from "../jobs/job.js";
import { isoTime, jobSchema, sizeSchema } from "./job-view.js";
import { problemOf } from "./problem.js";

const count = z.int().nonnegative();

export const batchSchema = jobSchema
  .pick({ id: true, kind: true, name: true, labels: true, createdAt: true, finishedAt: true })
  .extend({
    state: z.enum(["running", "finished", "cancelled"]).describe("`cancelled`: it has ended, with items cancelled"),
    counts: z.object({
      total: count,
      queued: count,
      running: count,
      succeeded: count,
      failed: count,
      cancelled: count,
    }),
    totals: z
      .object({ cached: count, rewrites: count, input: sizeSchema, output: sizeSchema })
      .describe("Over the items that have succeeded"),
  })
  .meta({ id: "Batch" });

const itemSchema = jobSchema
  .pick({ id: true, state: true, cached: true, summary: true, error: true })
  .extend({ name: z.string() })
  .meta({ id: "BatchItem", description: "A job, which every job URL takes" });

export const batchDetailSchema = batchSchema.extend({ items: z.array(itemSchema) });

export type BatchView = z.infer<typeof batchSchema>;
export type ItemView = z.infer<typeof itemSchema>;

export function batchViewOf({
  id,
  kind,
  name,
  labels = {},
  total,
  tally,
  createdAt,
  finishedAt,
}: BatchProgress): BatchView {
  const { running = 0, succeeded = 0, failed = 0, cancelled = 0, cached = 0, rewrites = 0 } = tally;
  const { inputBytes = 0, inputInstructions = 0, outputBytes = 0, outputInstructions = 0 } = tally;
  return {
    id,
    state: finishedAt === undefined ? "running" : cancelled > 0 ? "cancelled" : "finished",
    kind,
    name,
    labels,
    createdAt: isoTime(createdAt),
    finishedAt: isoTime(finishedAt),
    counts: { total, queued: total - running - endedItems(tally), running, succeeded, failed, cancelled },
    totals: {
      cached,
      rewrites,
      input: { bytes: inputBytes, instructions: inputInstructions },
      output: { bytes: outputBytes, instructions: outputInstructions },
    },
  };
}

export function itemViewOf({ id, name = "", state, cached, result, error }: Job): ItemView {
  return { id, name, state, cached, summary: result?.summary, error: error && problemOf(error) };
}
