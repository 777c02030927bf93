import { z } from "zod";
import { optionsSchema } from "../engine/options-schema.js";
import { unknownName } from "../engine/options.js";
import { jobKinds, type JobRef } from "../jobs/job.js";
import { maxNameLength } from "./upload/names.js";

/** A query that refuses unknown parameters, naming the nearest known one. */
export function query<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? unknownName("option", issue.keys[0], Object.keys(shape)) : undefined,
  });
}

export function oneOf<const Values extends readonly string[]>(
  what: string,
  values: Values,
): z.ZodEnum<{ [Value in Values[number]]: Value }> {
  return z.enum(values, { error: (issue) => unknownName(what, issue.input, values) });
}

const maxLabels = 16;
const maxLabelLength = 256;

/** `KEY:VALUE` or `KEY=VALUE`, separated by commas or in repeated parameters. */
function parseLabels(given: string | string[], context: z.RefinementCtx): Record<string, string> {
  const labels = new Map<string, string>();
  for (const label of [given].flat().flatMap((list) => list.split(","))) {
    if (label.trim() === "") continue;
    if (label.length > maxLabelLength) context.addIssue(`a label is at most ${maxLabelLength} characters long.`);
    const [, key = "", value = ""] = /^([^:=]*)[:=](.*)$/s.exec(label)?.map((text) => text.trim()) ?? [];
    if (key === "") context.addIssue(`${JSON.stringify(label)} is not of the form KEY:VALUE.`);
    else if ((labels.get(key) ?? value) !== value) context.addIssue(`${JSON.stringify(key)} is given two values.`);
    labels.set(key, value);
  }
  if (labels.size > maxLabels) context.addIssue(`there are more than ${maxLabels} labels.`);
  return Object.fromEntries(labels);
}

const name = z.string().max(maxNameLength).optional();
const label = z
  .union([z.string(), z.array(z.string())])
  .transform(parseLabels)
  .optional();

export const kindParameter = oneOf("kind", jobKinds);

export const submitParameters = {
  ...optionsSchema.shape,
  cache: oneOf("cache value", ["true", "false"]).default("true").describe("`false` recomputes"),
  name: name.describe("A name to find it by. A form's file name is the default."),
  label: label.describe("`KEY:VALUE,...` to find it by, such as `commit:9fe2`"),
};

export const pageParameters = {
  name: name.describe("Only those whose name holds this text, in either case"),
  label: label.describe("Only those with all these labels: `KEY:VALUE,...`"),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  cursor: z.uuid().optional().describe("The `next` of the page before"),
};

export const waitParameter = z.coerce
  .number()
  .min(0)
  .default(0)
  .describe("Seconds to wait for it to finish, up to the server's limit");

export const idParameter = z.object({ id: z.string() });

export function refOf({ project, params }: { project: string; params: { id: string } }): JobRef {
  return { project, id: params.id };
}
