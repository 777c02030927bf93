import { Option } from "commander";
import { type OptionField, optionFields } from "../engine/options.js";

function helpFor({ kind, description, values }: OptionField): string {
  if (!values) return description;
  if (kind === "names") return `${description}. Any of: ${values.join(", ")}`;
  return `${description}. One of: ${[`${values[0]} (default)`, ...values.slice(1)].join(", ")}`;
}

/** A repeated flag is passed on as a list, as a repeated query parameter is. */
function collect(value: string, before?: string | string[]): string | string[] {
  return before === undefined ? value : [before, value].flat();
}

/** A flag for each of the engine's options: `onError` is `--on-error`. The engine checks the values. */
export function engineFlags(): Option[] {
  return Object.entries(optionFields).map(([name, field]) => {
    const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    if (field.kind === "flag") return new Option(`--${flag}`, field.description);
    return new Option(`--${flag} <value>`, helpFor(field)).argParser(collect);
  });
}
