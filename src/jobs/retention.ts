import type { Logger } from "pino";
import type { Backend } from "./backend.js";

/** Blobs outlive their jobs by this much: they are stored just before a job finishes, by a clock that may differ. */
const blobGraceMs = 60_000;
const maxIntervalMs = 60_000;
/** Twice as long as a request may take to arrive. */
const unclaimedMs = 600_000;

/** The time of use to give a blob that no job has yet, so that it goes soon if its batch is refused or broken off. */
export function provisionalUse(retentionMs: number): number {
  return Date.now() - Math.max(retentionMs - unclaimedMs, 0);
}

/** Removes what has expired. The inputs of unfinished jobs stay, however long they have waited. */
export async function sweep({ queue, blobs, history }: Backend, retentionMs: number): Promise<void> {
  const before = Date.now() - retentionMs;
  await queue.sweep(before);
  const waiting = (await queue.unfinished()).filter((job) => !job.batch);
  await Promise.all(waiting.map((job) => blobs.touch(job.task.inputs)));
  // A batch keeps even its first item's bytes until it expires itself, and all were used after it began.
  await blobs.sweep(Math.min(before, (await queue.oldestBatch()) ?? before) - blobGraceMs);
  await history.sweep(Date.now());
}

/** Sweeps at intervals. The function that it returns stops that, and waits for a sweep in progress. */
export function startSweeping(backend: Backend, retentionMs: number, log: Logger): () => Promise<void> {
  let sweeping: Promise<void> | undefined;
  const tick = (): void => {
    sweeping ??= sweep(backend, retentionMs)
      .catch((err: unknown) => log.warn({ err }, "Could not remove expired jobs"))
      .finally(() => (sweeping = undefined));
  };
  const timer = setInterval(tick, Math.min(retentionMs, maxIntervalMs));
  return async () => {
    clearInterval(timer);
    await sweeping;
  };
}
