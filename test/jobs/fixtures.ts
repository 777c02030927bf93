import { v7 as uuid } from "uuid";
import { onTestFinished, vi } from "vitest";
import { type Batch, itemRef, newBatchId } from "../../src/jobs/batch.js";
import type { Job, Outcome } from "../../src/jobs/job.js";
import type { Computation, JobQueue } from "../../src/jobs/queue.js";

export function newJob(key: string, fields: Partial<Job> = {}): Job {
  const task = { kind: "diff" as const, inputs: [`input of ${key}`] };
  const common = { version: 1, project: "p", cache: true, priority: "background", state: "queued" } as const;
  return { ...common, id: uuid(), key, task, createdAt: Date.now(), ...fields };
}

export function newBatch(keys: string[], convoys: number[] = []) {
  const batch: Batch = {
    version: 1,
    project: "p",
    id: newBatchId(),
    kind: "optimize",
    createdAt: Date.now(),
    total: keys.length,
  };
  return {
    batch,
    items: keys.map((key, i) =>
      newJob(key, { ...itemRef(batch, i), batch: batch.id, priority: "batch", convoy: convoys[i] }),
    ),
  };
}

export function success(key: string) {
  const [input, output] = [100, 80].map((bytes) => ({ bytes, instructions: bytes / 10 }));
  return {
    state: "succeeded",
    result: { key, outputs: { diff: `output of ${key}` }, summary: { format: "spirv", input, output, rewrites: 1 } },
    cached: false,
  } satisfies Outcome;
}

export const failure: Outcome = { state: "failed", error: { code: "malformed-module", detail: "Cut", byteOffset: 20 } };

export function eventually<T>(check: () => T | Promise<T>) {
  return vi.waitFor(check, { timeout: 20_000, interval: 10 });
}

/** A worker whose computations end when the test says so. */
export function manualWorker(queue: JobQueue, slots = 1) {
  const taken: (Computation & { signal: AbortSignal; finish(outcome: Outcome): void })[] = [];
  let over = false;
  queue.work(
    (computation, signal) =>
      new Promise((finish) => {
        taken.push({ ...computation, signal, finish });
        signal.addEventListener("abort", () => finish(failure));
        if (over) finish(failure);
      }),
    slots,
  );
  onTestFinished(() => {
    over = true;
    for (const computation of taken) computation.finish(failure);
  });
  let seen = 0;
  return {
    taken,
    async next() {
      await eventually(() => taken[seen].id);
      return taken[seen++];
    },
  };
}
