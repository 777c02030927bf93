import { Option } from "commander";
import { z } from "zod";
import { optionsSchema } from "../engine/options.js";

type Schema = z.core.JSONSchema.BaseSchema;

/** An option's default and values, as far as JSON Schema can tell them. */
function helpFor(schema: Schema): string {
  const items = schema.items as Schema | undefined;
  const values = schema.enum ?? items?.enum;
  if (!values) return schema.description ?? "";
  const shown = values.map((value) => (value === schema.default ? `${value} (default)` : value));
  return `${schema.description}. ${items ? "Any" : "One"} of: ${shown.join(", ")}`;
}

/** A repeated flag is passed on as a list, as a repeated query parameter is. */
function collect(value: string, before?: string | string[]): string | string[] {
  return before === undefined ? value : [before, value].flat();
}

/** A flag for each of the engine's options: `onError` is `--on-error`. The engine checks the values. */
export function engineFlags(): Option[] {
  return Object.entries(optionsSchema.shape).map(([name, field]) => {
    const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    const schema = z.toJSONSchema(field, { unrepresentable: "any" });
    if (schema.type === "boolean") return new Option(`--${flag}`, schema.description);
    return new Option(`--${flag} <value>`, helpFor(schema)).argParser(collect);
  });
}
