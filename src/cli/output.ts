import { mkdirSync, realpathSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { writeAtomically } from "../jobs/files.js";
import { messageOf, UsageError } from "./exit.js";

export async function writeOutput(path: string, data: Uint8Array | string): Promise<void> {
  const existing = statSync(path, { throwIfNoEntry: false });
  // A rename would replace a device, a pipe or a link, where the user means to write through it.
  if (existing) return existing.isFile() ? writeAtomically(realpathSync.native(path), data) : writeFile(path, data);
  mkdirSync(dirname(path), { recursive: true });
  await writeAtomically(path, data);
}

/** Throws if a report's path is that of a module. */
export function requireOwnPlace(report: string | undefined, modules: string[]): void {
  if (report !== undefined && modules.some((module) => resolve(module) === resolve(report))) {
    throw new UsageError(`The report would replace the module ${report}`);
  }
}

export async function writeReport(path: string, text: string): Promise<void> {
  await writeOutput(path, text).catch((cause: unknown) => {
    throw new UsageError(`Cannot write the report: ${messageOf(cause)}`, { cause });
  });
}

/** A reader that has had enough, as `head` does, is no failure. */
export function writeStandardOutput(text: string): Promise<void> {
  return new Promise((done, fail) => {
    const written = (error?: NodeJS.ErrnoException | null): void =>
      error && error.code !== "EPIPE" ? fail(new UsageError(`Cannot write the report: ${error.message}`)) : done();
    process.stdout.on("error", written).write(text, written);
  });
}
