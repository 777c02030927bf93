import { Option } from "commander";
import { z } from "zod";
import { optionsSchema } from "../engine/options.js";

/** An option's default and values, as far as JSON Schema can tell them. */
function helpFor(field: z.ZodType): string {
  const schema = z.toJSONSchema(field, { unrepresentable: "any" });
  const items = schema.items as z.core.JSONSchema.BaseSchema | undefined;
  const values = schema.enum ?? items?.enum;
  if (!values) return field.description ?? "";
  const shown = values.map((value) => (value === schema.default ? `${value} (default)` : value));
  return `${field.description}. ${items ? "Any" : "One"} of: ${shown.join(", ")}`;
}

/** A repeated flag is passed on as a list, as a repeated query parameter is. */
function collect(value: string, before?: string | string[]): string | string[] {
  return before === undefined ? value : [before, value].flat();
}

/** A flag for each of the engine's options: `onError` is `--on-error`. The engine checks the values. */
export function engineFlags(): Option[] {
  return Object.entries(optionsSchema.shape).map(([name, field]) => {
    const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    return new Option(`--${flag} <value>`, helpFor(field)).argParser(collect);
  });
}
