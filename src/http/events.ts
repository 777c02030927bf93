// A batch's progress as server-sent events.
import type { BatchService } from "../jobs/batch-service.js";
import type { BatchProgress } from "../jobs/batch.js";
import { batchViewOf } from "./batch-view.js";

const progressSeconds = 0.25;
/** An event is repeated after this long, so that proxies do not take a quiet stream for a dead one. */
const heartbeatMs = 15_000;

export async function* eventsOf(
  batches: BatchService,
  batch: BatchProgress,
  signal: AbortSignal,
): AsyncGenerator<string, void, void> {
  let [last, sentAt] = ["", 0];
  while (!signal.aborted) {
    const data = JSON.stringify(batchViewOf(batch));
    if (data !== last || Date.now() - sentAt > heartbeatMs) {
      yield `event: progress\ndata: ${data}\n\n`;
      [last, sentAt] = [data, Date.now()];
    }
    if (batch.finishedAt !== undefined) return yield `event: done\ndata: ${data}\n\n`;
    batch = await batches.wait(batch, { seconds: progressSeconds, signal });
  }
}
