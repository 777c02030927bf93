import type { BatchOperation, ClassicLevel } from "classic-level";
import { type Batch, type BatchProgress, endedItems, itemRef, itemRefs, tallyOf } from "../batch.js";
import { increase } from "../counters.js";
import { isFinished, type Job, jobPath, pathRange, type Result } from "../job.js";
import { requireRoom, reserveBytes } from "./disk.js";

type Change = BatchOperation<ClassicLevel, string, unknown>;

interface CacheEntry {
  result: Result;
  usedAt: number;
}

/** More than any one change takes on the disk. */
const changeBytes = 1024;

/**
 * Job records, batches and cached results in LevelDB. Concurrent writes may land in any order, so callers take turns.
 * Single reads are synchronous: they cost less than a trip through the thread pool.
 */
export class JobRecords {
  readonly #db: ClassicLevel;
  readonly #jobs;
  readonly #batches;
  /** The paths of the jobs to resume, so that a start does not read every record. */
  readonly #unfinished;
  readonly #results;
  #count = 0;

  private constructor(db: ClassicLevel) {
    this.#db = db;
    this.#jobs = db.sublevel<string, Job>("jobs", { valueEncoding: "json" });
    this.#batches = db.sublevel<string, BatchProgress>("batches", { valueEncoding: "json" });
    this.#unfinished = db.sublevel("unfinished");
    this.#results = db.sublevel<string, CacheEntry>("results", { valueEncoding: "json" });
  }

  static async open(db: ClassicLevel): Promise<JobRecords> {
    const records = new JobRecords(db);
    records.#count = (await records.#jobs.keys().all()).length;
    return records;
  }

  get count(): number {
    return this.#count;
  }

  async insert(jobs: Job[], batch?: Batch): Promise<void> {
    await this.update(jobs, batch && { ...batch, tally: {} });
    this.#count += jobs.length;
  }

  /** Writes jobs that are new or have just finished, with their results and the tallies of their batches. */
  async update(jobs: Job[], newBatch?: BatchProgress): Promise<void> {
    const changes: Change[] = [];
    const batches = new Map(newBatch && [[jobPath(newBatch), newBatch]]);
    for (const job of jobs) {
      const key = jobPath(job);
      changes.push({ type: "put", sublevel: this.#jobs, key, value: job });
      changes.push({ type: isFinished(job) ? "del" : "put", sublevel: this.#unfinished, key, value: "" });
      if (job.batch && isFinished(job)) this.#tally(job, jobPath({ ...job, id: job.batch }), batches);
      if (!job.result) continue;
      const entry: CacheEntry = { result: job.result, usedAt: job.finishedAt ?? job.createdAt };
      changes.push({ type: "put", sublevel: this.#results, key: job.result.key, value: entry });
    }
    for (const [key, value] of batches) changes.push({ type: "put", sublevel: this.#batches, key, value });
    requireRoom(this.#db.location, reserveBytes + changes.length * changeBytes);
    await this.#db.batch(changes, {});
  }

  /** Throws if the disk is too full for a record. */
  check(): void {
    requireRoom(this.#db.location, reserveBytes + changeBytes);
  }

  async delete(paths: string[], batch?: Batch): Promise<void> {
    const stored = (await this.#jobs.hasMany(paths)).filter(Boolean).length;
    const changes = paths.map((key): Change => ({ type: "del", sublevel: this.#jobs, key }));
    if (batch) changes.push({ type: "del", sublevel: this.#batches, key: jobPath(batch) });
    await this.#db.batch(changes, {});
    this.#count -= stored;
  }

  deleteBatch(batch: Batch): Promise<void> {
    return this.delete(itemRefs(batch).map(jobPath), batch);
  }

  get(path: string): Job | undefined {
    return this.#jobs.getSync(path);
  }

  getBatch(path: string): BatchProgress | undefined {
    return this.#batches.getSync(path);
  }

  list(project: string, limit: number, before?: string): Promise<Job[]> {
    return this.#jobs.values({ ...pathRange(project, before), reverse: true, limit }).all();
  }

  listBatches(project: string, limit: number, before?: string): Promise<BatchProgress[]> {
    return this.#batches.values({ ...pathRange(project, before), reverse: true, limit }).all();
  }

  allBatches(): Promise<BatchProgress[]> {
    return this.#batches.values().all();
  }

  async unfinished(): Promise<Job[]> {
    const jobs = await this.#jobs.getMany(await this.#unfinished.keys().all());
    return jobs.filter((job) => job !== undefined);
  }

  /** The paths of the jobs outside batches that finished before a time. */
  async finishedBefore(time: number): Promise<string[]> {
    const paths = [];
    const iterator = this.#jobs.iterator();
    for await (const [path, { project, batch, createdAt, finishedAt = time }] of iterator) {
      // Paths sort by age, so the rest of a project's jobs are newer still.
      if (createdAt >= time) iterator.seek(pathRange(project).lt);
      else if (batch) iterator.seek(jobPath(itemRef({ project, id: batch }, 0xfffe)));
      else if (finishedAt < time) paths.push(path);
    }
    return paths;
  }

  cachedResult(key: string): Result | undefined {
    return this.#results.getSync(key)?.result;
  }

  /** Needs no turn: at worst it drops a result that was just renewed, which costs one recomputation. */
  async sweepResults(before: number): Promise<void> {
    for await (const [key, { usedAt }] of this.#results.iterator()) if (usedAt < before) await this.#results.del(key);
  }

  #tally(item: Job, path: string, changed: Map<string, BatchProgress>): void {
    const batch = changed.get(path) ?? this.getBatch(path)!;
    if (endedItems(increase(batch.tally, tallyOf([item]))) === batch.total) batch.finishedAt = Date.now();
    changed.set(path, batch);
  }
}
