import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { sha256 } from "./blob-store.js";
import type { Task } from "./job.js";

/** The compiled code, which is what the pool runs even when this file is loaded from source. */
export const compiledRoot = fileURLToPath(new URL("../../dist", import.meta.url));

/** What cannot change a result. Listing these, and not the engine's folders, errs towards a cache miss. */
const outsideEngine = /^(cli|http|dashboard|jobs(?![/\\]pool))[/\\]/;

/** A hash of the engine's compiled code, so that any change to it changes every result key. */
export function engineBuild(root = compiledRoot): string {
  const build = createHash("sha256").update(readFileSync(join(root, "../package.json")));
  const files = readdirSync(root, { recursive: true, encoding: "utf8" });
  for (const file of files.filter((name) => /\.js(on)?$/.test(name) && !outsideEngine.test(name)).sort()) {
    build.update(readFileSync(join(root, file)));
  }
  return build.digest("hex");
}

/** Projects share no result: a cache hit would tell one that another has the same shader. */
export function resultKey(project: string, task: Task, build: string): string {
  return sha256(JSON.stringify([build, project, task]));
}
