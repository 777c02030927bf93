import { detectFormat } from "../engine/index.js";
import type { ResolvedOptions } from "../engine/options.js";
import type { Backend } from "./backend.js";
import { itemRef, maxBatchItems } from "./batch.js";
import { sha256 } from "./blob-store.js";
import { type Failure, failureOf, ServiceError } from "./errors.js";
import type { Intake, Submission } from "./intake.js";
import type { Job, JobKind, JobRef } from "./job.js";
import { provisionalUse } from "./retention.js";

/** One file of a batch. One that could not be read has a `failure`, and no bytes. */
export interface Upload {
  name: string;
  bytes: Uint8Array;
  failure?: Failure;
}

// Uploads are stored in groups, whose trips to the store overlap.
const groupItems = 64;
const groupBytes = 2 ** 21;
/** About 30 ms of a warm engine on usual shaders, which a more urgent job may have to wait. */
const convoyLimit = { items: 32, bytes: 2 ** 18 };

export function tooManyItems(): ServiceError {
  return new ServiceError({
    code: "limit-exceeded",
    detail: `The batch is over the limit of ${maxBatchItems} files. Split it.`,
  });
}

function faultOf(bytes: Uint8Array): Failure | undefined {
  try {
    detectFormat(bytes);
    return undefined;
  } catch (error) {
    return failureOf(error);
  }
}

/** A batch on its way in. Modules go to the blob store as they arrive, and only their jobs stay in memory. */
export class BatchDraft {
  readonly #items: Job[] = [];
  readonly #names = new Set<string>();
  #group: Upload[] = [];
  #groupBytes = 0;
  #convoy = { number: 0, items: 0, bytes: 0 };

  constructor(
    private readonly backend: Backend,
    private readonly intake: Intake,
    private readonly batch: JobRef & { kind: JobKind; options: ResolvedOptions },
    private readonly submission: Submission,
  ) {}

  async add(upload: Upload): Promise<void> {
    if (this.#names.size === maxBatchItems) throw tooManyItems();
    if (this.#names.has(upload.name)) {
      const detail = `Two files are named ${JSON.stringify(upload.name)}. Keep their folders in their names.`;
      throw new ServiceError({ code: "bad-request", detail });
    }
    this.#names.add(upload.name);
    this.#group.push(upload);
    this.#groupBytes += upload.bytes.length;
    if (this.#group.length === groupItems || this.#groupBytes >= groupBytes) await this.#storeGroup();
  }

  async finish(): Promise<Job[]> {
    if (this.#names.size === 0) throw new ServiceError({ code: "bad-request", detail: "The batch has no files." });
    await this.#storeGroup();
    return this.#items;
  }

  async #storeGroup(): Promise<void> {
    const uploads = this.#group;
    [this.#group, this.#groupBytes] = [[], 0];
    const items = await Promise.all(uploads.map((upload, i) => this.#draft(upload, this.#items.length + i)));
    const modules: Uint8Array[] = [];
    for (const [i, { bytes }] of uploads.entries()) {
      if (items[i].state !== "queued") continue;
      modules.push(bytes);
      items[i].convoy = this.#convoyFor(bytes);
    }
    const bytes = modules.reduce((sum, { length }) => sum + length, 0);
    // The jobs are counted too, so that a full queue refuses at the start of a long upload.
    const demand = { stored: Math.min(items.length, 1), unfinished: Math.min(modules.length, 1), bytes };
    const usedAt = provisionalUse(this.intake.retentionMs);
    await this.intake.admission.admit(demand, () =>
      Promise.all(modules.map((module) => this.backend.blobs.put(module, usedAt))),
    );
    this.#items.push(...items);
  }

  /** Verifying takes long whatever a module's size. */
  #convoyFor({ length }: Uint8Array): number | undefined {
    if (this.batch.options.verify || length > convoyLimit.bytes) return undefined;
    const { number, items, bytes } = this.#convoy;
    const fits = items < convoyLimit.items && bytes + length <= convoyLimit.bytes;
    this.#convoy = fits
      ? { number, items: items + 1, bytes: bytes + length }
      : { number: number + 1, items: 1, bytes: length };
    return this.#convoy.number;
  }

  async #draft({ name, bytes, failure = faultOf(bytes) }: Upload, index: number): Promise<Job> {
    const { id, kind, options } = this.batch;
    const task = { kind, inputs: [sha256(bytes)], options };
    // Labels stay on the batch, and are not stored again with each item.
    const submission = { ...this.submission, name, labels: undefined, batch: id };
    const item = await this.intake.draft(itemRef(this.batch, index).id, task, submission);
    return failure ? { ...item, state: "failed", error: failure, finishedAt: item.createdAt } : item;
  }
}
