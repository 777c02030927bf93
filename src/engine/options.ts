import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { DEVICES, PACKINGS } from "../analysis/cost.js";
import { ShaderoptError } from "../ir/errors.js";
import { GRANTABLE } from "../ir/target.js";
import { selectablePasses } from "../passes/registry.js";

/** The complaint about a name that is not among `valid`, with the nearest one. */
export function unknownName(what: string, given: unknown, valid: readonly string[]): string {
  const nearest = closest(String(given).slice(0, 100), valid);
  return `Unknown ${what} ${JSON.stringify(given)}. Did you mean "${nearest}"? Valid: ${valid.join(", ")}.`;
}

function choice<const T extends readonly string[]>(what: string, values: T): z.ZodEnum<{ [K in T[number]]: K }> {
  return z.enum(values, { error: (issue) => unknownName(what, issue.input, values) });
}

/** A boolean, or its spelling in a query or a flag. */
function flag(what: string): z.ZodType<boolean> {
  const boolean = z.boolean({ error: (issue) => unknownName(what, issue.input, ["false", "true"]) });
  return z.preprocess((given) => (given === "true" || given === "false" ? given === "true" : given), boolean);
}

/** The items of a comma-separated string, or of several, as a repeated query parameter or flag gives them. */
function splitList(given: unknown): unknown {
  const parts = [given].flat();
  if (!parts.every((part) => typeof part === "string")) return given;
  return parts.flatMap((part) => part.split(",").map((item) => item.trim())).filter((item) => item !== "");
}

/** A set of names in the order of `values`, so that equal requests resolve to equal options. */
function nameSet<const T extends readonly string[]>(what: string, values: T): z.ZodType<T[number][]> {
  const names = z.array(choice(what, values)).overwrite((given) => values.filter((name) => given.includes(name)));
  return z.preprocess(splitList, names);
}

/** `ID:VALUE` items, or an object, as an object of strings with sorted keys. */
function parseAssignments(given: unknown, context: z.RefinementCtx): unknown {
  const items = splitList(given);
  if (typeof items !== "object" || items === null) return given;
  const pairs = Array.isArray(items)
    ? items.map((item) => /^(.*?)\s*[:=]\s*([^:=]+)$/s.exec(String(item))?.slice(1) ?? ["", String(item)])
    : Object.entries(items).map(([key, value]) => [key, String(value)]);
  const values = new Map<string, string>();
  for (const [key, value] of pairs) {
    if (key === "") context.addIssue(`${JSON.stringify(value)} is not of the form ID:VALUE.`);
    else if ((values.get(key) ?? value) !== value) context.addIssue(`${JSON.stringify(key)} is given two values.`);
    values.set(key, value);
  }
  return Object.fromEntries([...values].sort(([a], [b]) => (a < b ? -1 : 1)));
}

const fields = {
  preset: choice("preset", ["speed", "size", "none"]).default("speed").describe("`none` reads, checks and writes"),
  passes: nameSet("pass", selectablePasses).optional().describe("Run only these passes"),
  skip: nameSet("pass", selectablePasses).default([]).describe("Leave these passes out"),
  target: choice("target", DEVICES).default("generic").describe("Whose costs decide between spellings"),
  packing: choice("packing", PACKINGS).default("auto").describe("The spelling for bit movement, where it is legal"),
  bounds: choice("bounds value", ["robust", "assume"])
    .default("robust")
    .describe("`assume`: the shader never relies on out-of-bounds behaviour"),
  math: choice("math value", ["exact", "relaxed"])
    .default("exact")
    .describe("`relaxed`: what the API permits for operations not marked precise"),
  int64: choice("int64 value", ["keep", "lower"])
    .default("keep")
    .describe("`lower`: rewrite 64-bit integer arithmetic on 32-bit pairs"),
  spec: z
    .preprocess(parseAssignments, z.record(z.string(), z.string()))
    .default({})
    .describe("Fix specialization constants, by id or name: `ID:VALUE,...`"),
  strip: choice("strip value", ["none", "debug"])
    .default("none")
    .describe("`debug` removes names and debug information"),
  interface: choice("interface value", ["keep", "trim"]).default("keep").describe("`trim` drops unused resources"),
  allow: nameSet("capability", GRANTABLE)
    .default([])
    .describe("The device has these capabilities, so rewrites may add them"),
  onError: choice("onError value", ["fail", "original"])
    .default("fail")
    .describe("`original`: when the optimizer itself fails on a sound module, return the input"),
  verify: flag("verify value").default(false).describe("Run input and output side by side before answering"),
  detail: choice("detail", ["summary", "full"])
    .default("summary")
    .describe("`summary` counts every rewrite and lists up to 100; `full` lists all"),
};

export const optionsSchema = z.strictObject(fields, {
  error: (issue) =>
    issue.code === "unrecognized_keys" ? unknownName("option", issue.keys[0], Object.keys(fields)) : undefined,
});

/** Options with every default filled in: what a report shows, and what a result's cache key covers. */
export type ResolvedOptions = z.output<typeof optionsSchema>;
export const resolvedOptionsSchema = optionsSchema;

/** Options as callers give them. Lists may also be comma-separated strings. */
export type Options = {
  [K in Exclude<keyof ResolvedOptions, "spec">]?: NonNullable<ResolvedOptions[K]> extends string
    ? ResolvedOptions[K]
    : ResolvedOptions[K] | string;
} & { spec?: string | Record<string, string | number | bigint | boolean> };

export function resolveOptions(given: unknown): ResolvedOptions {
  const parsed = optionsSchema.safeParse(given);
  if (parsed.success) return parsed.data;
  const { code, path, message } = parsed.error.issues[0];
  const explained = code === "invalid_value" || path.length === 0;
  throw new ShaderoptError("invalid-option", explained ? message : `Option ${String(path[0])}: ${message}`);
}
