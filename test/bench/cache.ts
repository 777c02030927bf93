import { hash } from "node:crypto";
import { join } from "node:path";
import cacache from "cacache";
import { cacheFolder } from "../support/folders.js";

const folder = join(cacheFolder, "results");

export const digestOf = (data: string | Uint8Array) => hash("sha256", data);

const nameOf = (key: readonly (string | Uint8Array)[]) => digestOf(key.map(digestOf).join());

/** What `remembered` has kept under the key, if anything. */
export async function recall<T>(key: readonly (string | Uint8Array)[]): Promise<T | undefined> {
  return (await cacache.get.info(folder, nameOf(key)))?.metadata.value;
}

/** A result kept on disk between runs. `key` is everything that it depends on. `afresh` replaces what was kept. */
export async function remembered<T>(
  key: readonly (string | Uint8Array)[],
  compute: () => T | Promise<T>,
  afresh = false,
): Promise<T> {
  const name = nameOf(key);
  const entry = afresh ? null : await cacache.get.info(folder, name);
  if (entry) return entry.metadata.value;
  // Results are small, so they ride in the index and cost one read.
  const value = await compute();
  await cacache.put(folder, name, name, { metadata: { value } });
  return value;
}
