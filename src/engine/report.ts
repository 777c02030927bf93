import { z } from "zod";
import { analysisSchema, count, headingSchema, instructionText, moduleSummary, place } from "./analysis-report.js";

const remark = place.extend({ pass: z.string() });

const verificationSchema = z.object({
  verdict: z.enum(["agrees", "differs", "inconclusive"]),
  runs: count.describe("How many runs of the input and the output were compared to their end"),
  blocks: count.describe("The input's blocks that an entry point can reach"),
  blocksReached: count.describe("Those that were reached in the compared part of any run"),
  coverage: z.number().describe("`blocksReached` as a share of `blocks`"),
  reason: z.string().optional().describe("What differs, or why there is no verdict"),
  pass: z.string().optional().describe("The first pass that makes the output differ"),
  inputs: z.array(z.string()).optional().describe("The first inputs of the run that differs"),
});

export type Verification = z.infer<typeof verificationSchema>;

export const reportSchema = headingSchema.extend({
  output: moduleSummary,
  unchanged: z.string().optional().describe("Why the input was returned as it came, when it could not be optimized"),
  featuresRemoved: z.array(z.string()),
  passes: z.array(
    z.object({
      name: z.string(),
      rewrites: count,
      instructionsSaved: z.int().describe("Those that it removed, less those that it added"),
      ms: z.number(),
      rules: z.record(z.string(), count),
    }),
  ),
  rewrites: z.array(remark.extend({ rule: z.string(), before: z.array(z.string()), after: z.array(z.string()) })),
  rewritesOmitted: count,
  missed: z.array(remark.extend({ reason: z.string(), hint: z.string(), instruction: instructionText })),
  verification: verificationSchema.optional().describe("With `verify=true`"),
  analysis: z.object({ before: analysisSchema, after: analysisSchema }).optional().describe("With `detail=full`"),
});

export type Report = z.infer<typeof reportSchema>;
