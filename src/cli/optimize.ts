import { mkdir, readFile, realpath, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { optimize, type Report, type Result, ShaderoptError } from "../engine/index.js";
import { resolveOptions, type ResolvedOptions } from "../engine/options.js";
import { type Failure, failureOf, ServiceError } from "../jobs/errors.js";
import { writeAtomically } from "../jobs/files.js";
import { exitStatus, messageOf, UsageError } from "./exit.js";
import { type Item, planOutputs } from "./plan.js";

/** The command's own flags. Any others are the engine's options, as they were typed. */
export interface OptimizeFlags {
  output: string;
  server?: string;
  cache: boolean;
  report?: string;
  quiet?: boolean;
}

type Optimizer = (module: Uint8Array) => Result | Promise<Result>;
type Entry = { input: string } & ({ output: string; report: Report } | { error: Failure | FileFailure });

interface FileFailure {
  code: "file-error";
  detail: string;
}

function checkOptions(flags: object): ResolvedOptions {
  try {
    return resolveOptions(flags);
  } catch (error) {
    throw new UsageError(messageOf(error), { cause: error });
  }
}

async function writeOutput(path: string, data: Uint8Array | string): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  // A rename would replace a device, a pipe or a link, where the user means to write through it.
  if (existing) return existing.isFile() ? writeAtomically(await realpath(path), data) : writeFile(path, data);
  await mkdir(dirname(path), { recursive: true });
  await writeAtomically(path, data);
}

async function optimizeItem({ input, output }: Item, optimizer: Optimizer): Promise<Entry> {
  try {
    const { module, report } = await optimizer(await readFile(input));
    await writeOutput(output, module);
    return { input, output, report };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (error instanceof ShaderoptError || error instanceof ServiceError) return { input, error: failureOf(error) };
    return { input, error: { code: "file-error", detail: messageOf(error) } };
  }
}

/** File names and names from modules may hold control characters, which a terminal would obey. */
function print(line: string): void {
  console.error(line.replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`));
}

function summarize({ input, output, unchanged }: Report): string {
  if (unchanged) return `unchanged: ${unchanged}`;
  return `${input.instructions} -> ${output.instructions} instructions, ${input.bytes} -> ${output.bytes} bytes`;
}

async function writeReport(path: string, report: object): Promise<void> {
  await writeOutput(path, `${JSON.stringify(report, null, 2)}\n`).catch((error: unknown) => {
    throw new UsageError(`Cannot write the report: ${messageOf(error)}`, { cause: error });
  });
}

/** Optimizes every module, carrying on past those that fail. Returns the exit status. */
export async function optimizeFiles(inputs: string[], flags: OptimizeFlags): Promise<number> {
  const { output, server, cache, report, quiet, ...optionFlags } = flags;
  const options = checkOptions(optionFlags);
  const { items, single } = planOutputs(inputs, output);
  const optimizer: Optimizer =
    server === undefined
      ? (module) => optimize(module, options)
      : (await import("./client.js")).remoteOptimizer(server, { ...optionFlags, cache: String(cache) });

  const entries: Entry[] = [];
  let failures = 0;
  for (const item of items) {
    const entry = await optimizeItem(item, optimizer);
    if (report !== undefined) entries.push(entry);
    if ("error" in entry) {
      failures++;
      print(`${item.input}: error: ${entry.error.detail} [${entry.error.code}]`);
    } else if (!quiet) {
      print(`${item.input}: ${summarize(entry.report)}`);
    }
  }
  if (!single && !quiet) print(`${items.length - failures} optimized, ${failures} failed`);
  if (report !== undefined) {
    const [first] = entries;
    if (!single) await writeReport(report, { schemaVersion: 1, modules: entries });
    else await writeReport(report, "report" in first ? first.report : { schemaVersion: 1, error: first.error });
  }
  return failures === 0 ? exitStatus.done : exitStatus.moduleFailed;
}
