import { buffer } from "node:stream/consumers";
import yauzl from "yauzl";
import { zipSync } from "fflate";

export function zipOf(files: Record<string, Uint8Array>, level: 0 | 6 = 6) {
  return Buffer.from(zipSync(files, { level }));
}

/** The files of a zip, in order, by a reader that is not the service's writer's twin. */
export async function filesOf(zip: Buffer) {
  const reader = await yauzl.fromBufferPromise(zip);
  const files = new Map<string, Buffer>();
  for await (const entry of reader.eachEntry())
    files.set(entry.fileName, await buffer(await reader.openReadStreamPromise(entry)));
  return files;
}

export function formOf(files: Record<string, Uint8Array>) {
  const form = new FormData();
  for (const [name, bytes] of Object.entries(files)) form.append("module", new Blob([new Uint8Array(bytes)]), name);
  return form;
}
