// The options, as one plain table. The HTTP schema and the command's flags are derived from it. It does without zod,
// which takes longer to load than a small module takes to optimize.
import { closest } from "fastest-levenshtein";
import { DEVICES, PACKINGS } from "../analysis/cost.js";
import { ShaderoptError } from "../ir/errors.js";
import { GRANTABLE } from "../ir/target.js";
import { selectablePasses } from "../passes/registry.js";

export function nearestName(given: unknown, valid: readonly string[]): string {
  return closest(String(given).slice(0, 100), valid);
}

/** The complaint about a name that is not among `valid`, with the nearest one. */
export function unknownName(what: string, given: unknown, valid: readonly string[]): string {
  const shown = typeof given === "bigint" ? given : JSON.stringify(given);
  return `Unknown ${what} ${shown}. Did you mean "${nearestName(given, valid)}"? Valid: ${valid.join(", ")}.`;
}

export interface OptionField<T = unknown> {
  readonly kind: "choice" | "flag" | "names" | "assignments";
  readonly description: string;
  /** For a choice or a set of names. */
  readonly values?: readonly string[];
  /** Gives the default for `undefined`, and one value for all its spellings, so that they share a cache key. */
  resolve(given: unknown): T;
}

function refuse(message: string): never {
  throw new ShaderoptError("invalid-option", message);
}

function oneOf<T extends string>(what: string, values: readonly T[], given: unknown): T {
  return values.find((value) => value === given) ?? refuse(unknownName(what, given, values));
}

/** The first value is the default. */
function choice<const T extends string>(what: string, values: readonly T[], description: string): OptionField<T> {
  return { kind: "choice", description, values, resolve: (given = values[0]) => oneOf(what, values, given) };
}

/** A boolean, or its spelling in a query. */
function flag(what: string, description: string): OptionField<boolean> {
  const resolve = (given: unknown = false): boolean =>
    typeof given === "boolean" ? given : oneOf(what, ["false", "true"], given) === "true";
  return { kind: "flag", description, resolve };
}

/** The items of a comma-separated string, or of several, as a repeated query parameter or flag gives them. */
function splitList(option: string, given: unknown): string[] {
  const parts = [given].flat();
  if (!parts.every((part) => typeof part === "string")) refuse(`Option ${option}: expected a list of strings.`);
  return parts.flatMap((part) => part.split(",").map((item) => item.trim())).filter((item) => item !== "");
}

/** A set of names, in the order of `values`. */
function names<const T extends string>(
  option: string,
  what: string,
  values: readonly T[],
  description: string,
): OptionField<T[]> {
  const resolve = (given: unknown = []): T[] => {
    const chosen = splitList(option, given).map((name) => oneOf(what, values, name));
    return values.filter((name) => chosen.includes(name));
  };
  return { kind: "names", description, values, resolve };
}

/** `ID:VALUE` items, or an object, as an object of strings with sorted keys. */
function assignments(option: string, description: string): OptionField<Record<string, string>> {
  const resolve = (given: unknown = {}): Record<string, string> => {
    const pairs = isRecord(given)
      ? Object.entries(given).map(([key, value]) => [key, String(value)])
      : splitList(option, given).map((item) => /^(.*?)\s*[:=]\s*([^:=]+)$/s.exec(item)?.slice(1) ?? ["", item]);
    const values = new Map<string, string>();
    for (const [key, value] of pairs) {
      if (key === "") refuse(`Option ${option}: ${JSON.stringify(value)} is not of the form ID:VALUE.`);
      if ((values.get(key) ?? value) !== value) refuse(`Option ${option}: ${JSON.stringify(key)} is given two values.`);
      values.set(key, value);
    }
    return Object.fromEntries([...values].sort(([a], [b]) => (a < b ? -1 : 1)));
  };
  return { kind: "assignments", description, resolve };
}

/** Without a default: leaving it out means something else than any value does. */
function optional<T>(field: OptionField<T>): OptionField<T | undefined> {
  return { ...field, resolve: (given) => (given === undefined ? undefined : field.resolve(given)) };
}

function isRecord(given: unknown): given is Record<string, unknown> {
  return typeof given === "object" && given !== null && !Array.isArray(given);
}

export const optionFields = {
  preset: choice("preset", ["speed", "size", "none"], "`none` reads, checks and writes"),
  passes: optional(names("passes", "pass", selectablePasses, "Run only these passes")),
  skip: names("skip", "pass", selectablePasses, "Leave these passes out"),
  target: choice("target", DEVICES, "Whose costs decide between spellings"),
  packing: choice("packing", PACKINGS, "The spelling for bit movement, where it is legal"),
  bounds: choice("bounds value", ["robust", "assume"], "`assume`: the shader never relies on out-of-bounds behaviour"),
  math: choice("math value", ["exact", "relaxed"], "`relaxed`: what the API permits for operations not marked precise"),
  int64: choice("int64 value", ["keep", "lower"], "`lower`: rewrite 64-bit integer arithmetic on 32-bit pairs"),
  spec: assignments("spec", "Fix specialization constants, by id or name: `ID:VALUE,...`"),
  strip: choice("strip value", ["none", "debug"], "`debug` removes names and debug information"),
  interface: choice("interface value", ["keep", "trim"], "`trim` drops unused resources"),
  allow: names("allow", "capability", GRANTABLE, "The device has these capabilities, so rewrites may add them"),
  onError: choice(
    "onError value",
    ["fail", "original"],
    "`original`: when the optimizer itself fails on a sound module, return the input",
  ),
  verify: flag("verify value", "Run input and output side by side before answering"),
  detail: choice("detail", ["summary", "full"], "`summary` counts every rewrite and lists up to 100; `full` lists all"),
};

export type OptionName = keyof typeof optionFields;
export type OptionValue<Name extends OptionName> = ReturnType<(typeof optionFields)[Name]["resolve"]>;

/** Options with every default filled in: what a report shows, and what a result's cache key covers. */
export type ResolvedOptions = { [Name in Exclude<OptionName, "passes">]: OptionValue<Name> } & {
  passes?: OptionValue<"passes">;
};

/** Options as callers give them. Lists may also be comma-separated strings. */
export type Options = {
  [K in Exclude<keyof ResolvedOptions, "spec">]?: NonNullable<ResolvedOptions[K]> extends string
    ? ResolvedOptions[K]
    : ResolvedOptions[K] | string;
} & { spec?: string | Record<string, string | number | bigint | boolean> };

const optionNames = Object.keys(optionFields) as OptionName[];

export function resolveOptions(given: unknown): ResolvedOptions {
  if (!isRecord(given)) refuse("The options must be an object.");
  for (const name of Object.keys(given)) oneOf("option", optionNames, name);
  const resolved = optionNames.map((name) => [name, optionFields[name].resolve(given[name])]);
  return Object.fromEntries(resolved.filter(([, value]) => value !== undefined)) as ResolvedOptions;
}
