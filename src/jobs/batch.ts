import { v7 as uuid } from "uuid";
import { type Counters, increase } from "./counters.js";
import type { Job, JobKind, JobRef, Tags } from "./job.js";

export const maxBatchItems = 10_000;

/** Many jobs that came in one request, as it is stored. Its items are jobs, and expire with it. */
export interface Batch extends JobRef, Tags {
  version: 1;
  kind: JobKind;
  createdAt: number;
  total: number;
}

type TallyName = `${"input" | "output"}${"Bytes" | "Instructions"}` | "cached" | "rewrites" | Job["state"];

/** Sums over a batch's items, kept up as they end so that progress costs one read. */
export type Tally = Counters<TallyName>;

export interface BatchProgress extends Batch {
  tally: Tally;
  finishedAt?: number;
}

export function tallyOf(jobs: Pick<Job, "state" | "result" | "cached">[]): Tally {
  const tally: Tally = {};
  for (const { state, result, cached } of jobs) {
    if (state === "queued" || state === "running") continue;
    increase(tally, { [state]: 1, cached: cached ? 1 : 0 });
    if (!result?.summary) continue;
    const { input, output, rewrites } = result.summary;
    increase(tally, { inputBytes: input.bytes, inputInstructions: input.instructions });
    increase(tally, { outputBytes: output.bytes, outputInstructions: output.instructions, rewrites });
  }
  return tally;
}

export function endedItems({ succeeded = 0, failed = 0, cancelled = 0 }: Tally): number {
  return succeeded + failed + cancelled;
}

// The last four digits of an id number the items, so a batch needs no list of them, and they sort just after it.
function numbered(id: string, number: number): string {
  return id.slice(0, -4) + number.toString(16).padStart(4, "0");
}

export function newBatchId(): string {
  return numbered(uuid(), 0);
}

export function itemRef({ project, id }: JobRef, index: number): JobRef {
  return { project, id: numbered(id, index + 1) };
}

export function itemRefs(batch: Batch, from = 0, count = batch.total): JobRef[] {
  return Array.from({ length: Math.min(count, batch.total - from) }, (_, i) => itemRef(batch, from + i));
}
