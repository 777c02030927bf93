import { z } from "zod";
import { optionsSchema } from "../engine/options-schema.js";
import { unknownName } from "../engine/options.js";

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

export const optimizeParameters = {
  ...optionsSchema.shape,
  cache: oneOf("cache value", ["true", "false"]).default("true").describe("`false` recomputes"),
};
