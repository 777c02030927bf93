import { randomUUID } from "node:crypto";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Up to this size, reading or writing a file synchronously costs less than the trips through the thread pool. */
export const smallFileBytes = 256 * 1024;

/** Leaves the whole new file or the old one. (write-file-atomic takes a short write on a full disk for success.) */
export async function writeAtomically(path: string, data: Uint8Array | string): Promise<void> {
  const temporary = join(dirname(path), `.${randomUUID()}.tmp`);
  try {
    if (data.length <= smallFileBytes) writeFileSync(temporary, data);
    else await writeFile(temporary, data);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}
