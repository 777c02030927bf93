import { Admission, type AdmissionLimits } from "./admission.js";
import type { Backend } from "./backend.js";
import { cachedOutcome } from "./cache.js";
import { engineBuild, resultKey } from "./engine-build.js";
import type { Job, Task } from "./job.js";

/** What a request says of the jobs that it makes. */
export type Submission = Pick<Job, "project" | "priority" | "cache" | "name" | "labels" | "requestId">;

/** The steps that single jobs and the items of batches both take on their way in. */
export class Intake {
  readonly admission: Admission;
  readonly retentionMs: number;
  readonly #backend: Backend;
  readonly #build = engineBuild();

  constructor(backend: Backend, limits: AdmissionLimits) {
    this.#backend = backend;
    this.retentionMs = limits.retentionSeconds * 1000;
    this.admission = new Admission(backend, limits);
  }

  /** A job that is not stored yet: queued, or succeeded already if the cache has its result. */
  async draft(id: string, task: Task, submission: Submission): Promise<Job> {
    const key = resultKey(submission.project, task, this.#build);
    const cached = submission.cache && (await cachedOutcome(this.#backend, key, task));
    const createdAt = Date.now();
    const queued: Job = { version: 1, id, ...submission, task, key, state: "queued", createdAt };
    return cached ? Object.assign(queued, cached, { finishedAt: createdAt }) : queued;
  }
}
