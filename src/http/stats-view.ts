import { z } from "zod";

const count = z.int().nonnegative();
const saved = z.int().describe("By optimizing, once for each computation. Negative for growth.");

const period = z.object({
  time: z.iso.datetime().describe("When the period begins"),
  submitted: count,
  succeeded: count.describe("Cache hits included"),
  failed: count,
  cacheHits: count,
  queueDepth: count.describe("The most unfinished jobs, sampled each second"),
  bytesSaved: saved,
  instructionsSaved: saved,
  passes: z.record(z.string(), z.object({ rewrites: count, instructionsSaved: saved })),
});

export const statsSchema = z
  .object({
    unfinished: count.describe("Jobs that are queued or running now"),
    bucketSeconds: count,
    series: z.array(period).describe("Oldest first, without gaps"),
  })
  .meta({ id: "Stats" });

export type Stats = z.infer<typeof statsSchema>;
