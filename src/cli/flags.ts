// The flags that `optimize` and `analyze` share.
import { type Command, InvalidArgumentError, Option } from "commander";
import { type OptionField, optionFields, type OptionName, resolveOptions } from "../engine/options.js";
import type { ResolvedOptions } from "../engine/options.js";
import { blamingUsage } from "./exit.js";

export interface ServerFlags {
  server?: string;
  cache: boolean;
  name?: string;
  label?: string[];
  retries: number;
}

/** With the engine's options as they were typed. */
export interface ModuleFlags extends ServerFlags, Partial<Record<OptionName, string | string[] | boolean>> {
  jobs?: number;
  quiet?: boolean;
}

function helpFor({ kind, description, values }: OptionField): string {
  if (!values) return description;
  if (kind === "names") return `${description}. Any of: ${values.join(", ")}`;
  return `${description}. One of: ${[`${values[0]} (default)`, ...values.slice(1)].join(", ")}`;
}

export function collect(value: string, before: string[] = []): string[] {
  return [...before, value];
}

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** A bare number could be a share, a percentage or a count. */
export function percentage(text: string): number {
  const digits = /^\s*(\d+(?:[.,]\d+)?|\.\d+)\s*%\s*$/.exec(text)?.[1] ?? (text === "0" ? text : undefined);
  if (digits === undefined) throw new InvalidArgumentError("Give a percentage, such as 2%.");
  return Number(digits.replace(",", "."));
}

function label(text: string, before?: string[]): string[] {
  const pair = /^\s*([^:=\s][^:=]*?)\s*[:=]\s*(.*?)\s*$/s.exec(text);
  if (!pair) throw new InvalidArgumentError("A label is KEY:VALUE.");
  return collect(`${pair[1]}:${pair[2]}`, before);
}

/** `onError` is `--on-error`. Of a repeated choice the last counts, so that a script's default can be overridden. */
function engineFlag(name: string, field: OptionField): Option {
  const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  if (field.kind === "flag") return new Option(`--${flag}`, field.description);
  const option = new Option(`--${flag} <value>`, helpFor(field));
  return field.kind === "choice" ? option : option.argParser(collect);
}

export function addModuleFlags(command: Command): void {
  command
    .argument("<inputs...>", "modules, or folders to search for them")
    .option("-j, --jobs <count>", "how many modules at once (default: one for each core)", wholeNumber(1, 256))
    .option("-q, --quiet", "print only failures")
    .optionsGroup("With a server (SHADEROPT_API_KEY holds its key):")
    .option("--server <url>", "send the modules to this server")
    .option("--no-cache", "have the server recompute")
    .option("--name <text>", "name the job or batch")
    .option("--label <key:value>", "label the job or batch; repeatable", label)
    .option("--retries <count>", "how often to try a request again", wholeNumber(0, 1000), 10)
    .optionsGroup("The engine's options:");
  for (const [name, field] of Object.entries(optionFields)) command.addOption(engineFlag(name, field));
}

/** Only those that were given, so that an older server is not sent options that it does not know. */
export function givenOptions(flags: ModuleFlags): Pick<ModuleFlags, OptionName> {
  return Object.fromEntries(Object.entries(flags).filter(([name]) => Object.hasOwn(optionFields, name)));
}

export function optionsOf(flags: ModuleFlags): ResolvedOptions {
  return blamingUsage(() => resolveOptions(givenOptions(flags)));
}
