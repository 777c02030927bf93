import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import envPaths from "env-paths";

/** Installed tools and remembered results, shared by all of a user's checkouts. */
export const cacheFolder = process.env.SHADEROPT_TEST_CACHE ?? envPaths("shaderopt-tests", { suffix: "" }).cache;

export function makeTempFolder() {
  return mkdtempSync(join(tmpdir(), "shaderopt-"));
}

/** Lends a folder to synchronous work. */
export function withTempFolder<T>(work: (folder: string) => T): T {
  const folder = makeTempFolder();
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
