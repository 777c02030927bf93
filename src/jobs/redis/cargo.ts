// What BullMQ's jobs carry: one computation, or a convoy of them.
import type { JobsOptions } from "bullmq";
import { type Job, priorities } from "../job.js";
import { type Computation, computationOf, convoyOf } from "../queue.js";

export const queueName = "computations";

export type Cargo = Computation | { project: string; convoy: Computation[] };

/** An unfinished job, and the id of the computation that it waits for. */
export interface Waiter {
  job: Job;
  id: string;
}

export interface Carrier {
  name: string;
  data: Cargo;
  opts: JobsOptions;
}

/** The same waiters always give carriers of the same ids, so BullMQ ignores those that it already has. */
export function carriersOf(waiters: Waiter[]): Carrier[] {
  const carriers = new Map<string, Carrier>();
  for (const { job, id } of waiters) {
    const [computation, convoy] = [{ ...computationOf(job), id }, convoyOf(job)];
    const jobId = convoy ?? id;
    const carrier = carriers.get(jobId) ?? {
      name: job.task.kind,
      data: convoy ? { project: job.project, convoy: [] } : computation,
      opts: { jobId, priority: priorities.indexOf(job.priority) },
    };
    carriers.set(jobId, carrier);
    if ("convoy" in carrier.data && !carrier.data.convoy.some((other) => other.id === id))
      carrier.data.convoy.push(computation);
  }
  return [...carriers.values()];
}

export function computationsIn(cargo: Cargo): Computation[] {
  return "convoy" in cargo ? cargo.convoy : [cargo];
}
