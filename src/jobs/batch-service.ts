import type { ResolvedOptions } from "../engine/options.js";
import type { Backend } from "./backend.js";
import { BatchDraft, type Upload } from "./batch-draft.js";
import { type Batch, type BatchProgress, itemRefs, newBatchId } from "./batch.js";
import { ServiceError } from "./errors.js";
import type { Intake, Submission } from "./intake.js";
import { isFinished, type Job, type JobKind, jobPath, type JobRef, type JobState } from "./job.js";
import { type Page, type PageQuery, readPage } from "./paging.js";
import { type Patience, waitFor } from "./waiting.js";

export interface ItemQuery {
  state?: JobState;
  offset: number;
  limit?: number;
}

const itemsPerRead = 500;
/** Few enough that a follower is never far behind the workers. */
const itemsPerWait = 64;

function noSuchBatch(): ServiceError {
  return new ServiceError({
    code: "not-found",
    detail: "There is no such batch. It may have expired or been deleted.",
  });
}

/** What callers do with batches, the same over either backend. */
export class BatchService {
  readonly #backend: Backend;
  readonly #intake: Intake;

  constructor(backend: Backend, intake: Intake) {
    this.#backend = backend;
    this.#intake = intake;
  }

  /** Accepts all the uploads as one batch, or none of them. */
  async submit(
    kind: JobKind,
    uploads: AsyncIterable<Upload>,
    options: ResolvedOptions,
    submission: Submission,
  ): Promise<BatchProgress> {
    const { project, name, labels } = submission;
    const ref = { project, id: newBatchId() };
    const createdAt = Date.now();
    const draft = new BatchDraft(this.#backend, this.#intake, { ...ref, kind, options }, submission);
    for await (const upload of uploads) await draft.add(upload);
    const items = await draft.finish();

    const batch: Batch = { version: 1, ...ref, kind, name, labels, createdAt, total: items.length };
    const inputs = items.flatMap((item) => (isFinished(item) ? [] : item.task.inputs));
    await this.#intake.admission.admit({ stored: items.length, unfinished: inputs.length, bytes: 0 }, async () => {
      if (!(await this.#backend.blobs.touch(inputs))) {
        const detail =
          "The batch's first files left the store before its last had arrived. Send it again, or split it.";
        throw new ServiceError({ code: "unavailable", detail });
      }
      await this.#backend.queue.addBatch(batch, items);
    });
    for (const item of items) this.#backend.telemetry.accepted(item);
    return this.get(batch);
  }

  async get(ref: JobRef): Promise<BatchProgress> {
    const batch = await this.#backend.queue.getBatch(ref);
    if (!batch) throw noSuchBatch();
    return batch;
  }

  wait(ref: JobRef, patience: Patience): Promise<BatchProgress> {
    return waitFor(this.#backend.queue.endings, jobPath(ref), () => this.get(ref), patience);
  }

  list(project: string, query: PageQuery): Promise<Page<BatchProgress>> {
    return readPage(
      (limit, before) => this.#backend.queue.listBatches(project, limit, before),
      query,
      () => true,
    );
  }

  async items(batch: Batch, { state, offset, limit = batch.total }: ItemQuery): Promise<Job[]> {
    // Without a filter, the items before the offset need not be read.
    const [start, skip] = state ? [0, offset] : [offset, 0];
    const items: Job[] = [];
    for (let from = start; from < batch.total && items.length < skip + limit; from += itemsPerRead) {
      const found = await this.#read(batch, from, state ? itemsPerRead : Math.min(itemsPerRead, limit - items.length));
      items.push(...found.filter((item) => item.state === (state ?? item.state)));
    }
    return items.slice(skip, skip + limit);
  }

  /** The items in order, a few at a time, as they finish. Throws if `signal` aborts while it waits. */
  async *follow(batch: Batch, signal: AbortSignal): AsyncGenerator<Job[]> {
    for (let from = 0; from < batch.total;) {
      const items = await this.#read(batch, from, itemsPerWait);
      // Items start in order, so when the last has finished the others mostly have too.
      const awaited = items.findLast((item) => !isFinished(item));
      if (awaited) {
        if (signal.aborted)
          throw new ServiceError({ code: "unavailable", detail: "The server is stopping. Ask again." });
        const reread = async (): Promise<Job> => (await this.#read(batch, from + items.indexOf(awaited), 1))[0];
        await waitFor(this.#backend.queue.endings, jobPath(awaited), reread, { seconds: Infinity, signal });
      } else {
        yield items;
        from += items.length;
      }
    }
  }

  async cancel(batch: Batch): Promise<BatchProgress> {
    await this.#backend.queue.cancel(itemRefs(batch));
    return this.get(batch);
  }

  remove(ref: JobRef): Promise<void> {
    return this.#backend.queue.removeBatch(ref);
  }

  async #read(batch: Batch, from: number, count: number): Promise<Job[]> {
    const refs = itemRefs(batch, from, count);
    const items = await this.#backend.queue.get(refs);
    if (items.length < refs.length) throw noSuchBatch();
    return items;
  }
}
