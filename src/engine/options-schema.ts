// The table of options as zod schemas, for the service and its OpenAPI document.
import { z } from "zod";
import { type OptionField, optionFields, type OptionName, type OptionValue, unknownName } from "./options.js";

function resolvedShape({ kind, values = [] }: OptionField): z.ZodType {
  switch (kind) {
    case "choice":
      return z.enum(values);
    case "flag":
      return z.boolean();
    case "names":
      return z.array(z.enum(values));
    case "assignments":
      return z.record(z.string(), z.string());
  }
}

function schemaOf(field: OptionField): z.ZodType {
  const schema = z.preprocess((input, context) => {
    try {
      return field.resolve(input);
    } catch (error) {
      context.addIssue({ code: "invalid_value", values: [], input, message: (error as Error).message });
      return z.NEVER;
    }
  }, resolvedShape(field));
  const fallback = field.resolve(undefined);
  return (fallback === undefined ? schema.optional() : schema.prefault(fallback)).describe(field.description);
}

type Shape = { [Name in Exclude<OptionName, "passes">]: z.ZodType<OptionValue<Name>> } & {
  passes: z.ZodOptional<z.ZodType<OptionValue<"passes">>>;
};

const shape = Object.fromEntries(Object.entries(optionFields).map(([name, field]) => [name, schemaOf(field)])) as Shape;

export const optionsSchema = z.strictObject(shape, {
  error: (issue) =>
    issue.code === "unrecognized_keys" ? unknownName("option", issue.keys[0], Object.keys(shape)) : undefined,
});
