import { type BatchOperation, ClassicLevel } from "classic-level";
import { isFinished, type Job, jobPath, pathRange, type Result } from "../job.js";

type Change = BatchOperation<ClassicLevel, string, unknown>;

interface CacheEntry {
  result: Result;
  usedAt: number;
}

/**
 * Job records and cached results in LevelDB. Concurrent writes may land in any order, so callers take turns.
 * Single reads are synchronous: they cost less than a trip through the thread pool.
 */
export class JobRecords {
  readonly #db: ClassicLevel;
  readonly #jobs;
  /** The paths of the jobs to resume, so that a start does not read every record. */
  readonly #unfinished;
  readonly #results;
  #count = 0;

  private constructor(db: ClassicLevel) {
    this.#db = db;
    this.#jobs = db.sublevel<string, Job>("jobs", { valueEncoding: "json" });
    this.#unfinished = db.sublevel("unfinished");
    this.#results = db.sublevel<string, CacheEntry>("results", { valueEncoding: "json" });
  }

  static async open(folder: string): Promise<JobRecords> {
    const db = new ClassicLevel(folder);
    try {
      await db.open();
    } catch (error) {
      const cause = (error as Error).cause as NodeJS.ErrnoException;
      const reason = cause.code === "LEVEL_LOCKED" ? "another shaderopt is using it" : cause.message;
      throw new Error(`Cannot open ${folder}: ${reason}. Set SHADEROPT_DATA_DIR to another folder.`, { cause: error });
    }
    const records = new JobRecords(db);
    records.#count = (await records.#jobs.keys().all()).length;
    return records;
  }

  get count(): number {
    return this.#count;
  }

  async insert(job: Job): Promise<void> {
    await this.update([job]);
    this.#count++;
  }

  async update(jobs: Job[]): Promise<void> {
    const changes: Change[] = [];
    for (const job of jobs) {
      const key = jobPath(job);
      changes.push({ type: "put", sublevel: this.#jobs, key, value: job });
      changes.push({ type: isFinished(job) ? "del" : "put", sublevel: this.#unfinished, key, value: "" });
      if (!job.result) continue;
      const entry: CacheEntry = { result: job.result, usedAt: job.finishedAt ?? job.createdAt };
      changes.push({ type: "put", sublevel: this.#results, key: job.result.key, value: entry });
    }
    await this.#db.batch(changes, {});
  }

  async delete(paths: string[]): Promise<void> {
    this.#count -= (await this.#jobs.hasMany(paths)).filter(Boolean).length;
    await this.#jobs.batch(paths.map((key) => ({ type: "del", key })));
  }

  get(path: string): Job | undefined {
    return this.#jobs.getSync(path);
  }

  list(project: string, limit: number, before?: string): Promise<Job[]> {
    return this.#jobs.values({ ...pathRange(project, before), reverse: true, limit }).all();
  }

  async unfinished(): Promise<Job[]> {
    const jobs = await this.#jobs.getMany(await this.#unfinished.keys().all());
    return jobs.filter((job) => job !== undefined);
  }

  async finishedBefore(time: number): Promise<string[]> {
    const paths = [];
    for await (const [path, job] of this.#jobs.iterator()) if ((job.finishedAt ?? time) < time) paths.push(path);
    return paths;
  }

  cachedResult(key: string): Result | undefined {
    return this.#results.getSync(key)?.result;
  }

  /** Needs no turn: at worst it drops a result that was just renewed, which costs one recomputation. */
  async sweepResults(before: number): Promise<void> {
    for await (const [key, { usedAt }] of this.#results.iterator()) if (usedAt < before) await this.#results.del(key);
  }

  close(): Promise<void> {
    return this.#db.close();
  }
}
