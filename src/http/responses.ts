import { z } from "zod";
import { analysisReportSchema as engineAnalysisSchema, analysisSchema } from "../engine/analysis-report.js";
import { reportSchema as engineReportSchema } from "../engine/report.js";
import { problemSchema } from "./problem.js";

// Named, so that the description refers to each and does not repeat it.
z.globalRegistry.add(analysisSchema, { id: "Analysis" });

export const reportSchema = engineReportSchema.meta({ id: "Report" });
export const analysisReportSchema = engineAnalysisSchema.meta({ id: "AnalysisReport" });

export const nextCursor = z
  .uuid()
  .optional()
  .describe("The `cursor` of the next page. Only its absence ends the list.");

export const json = "application/json";
export const bytes = "application/octet-stream";

export const binary = z.unknown().meta({ type: "string", format: "binary" });

interface Response<Content> {
  description: string;
  content: { [MediaType in keyof Content]: { schema: Content[MediaType] } };
}

/** A response, by the schema of each of its media types. */
export function response<Content extends Record<string, z.ZodType>>(
  description: string,
  schemas: Content,
): Response<Content> {
  const content = Object.entries(schemas).map(([mediaType, schema]) => [mediaType, { schema }]);
  return { description, content: Object.fromEntries(content) as Response<Content>["content"] };
}

export const problems = { default: response("An error", { "application/problem+json": problemSchema }) };
