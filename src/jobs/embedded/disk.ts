import { statfsSync } from "node:fs";
import { ServiceError } from "../errors.js";

/** What LevelDB may write of its own accord. It must never meet a full disk: a torn log can cost it later records. */
export const reserveBytes = 4 * 2 ** 20;

export function diskFull(cause?: unknown): ServiceError {
  return new ServiceError({ code: "store-full", detail: "The disk of SHADEROPT_DATA_DIR is full." }, { cause });
}

export function requireRoom(folder: string, bytes: number): void {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize < bytes) throw diskFull();
}
