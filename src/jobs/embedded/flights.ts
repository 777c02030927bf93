import { type Job, jobPath, priorities } from "../job.js";
import { type Computation, computationOf, convoyOf, flightOf } from "../queue.js";

/** A computation, and the jobs that wait for it, by path. */
export interface Flight {
  name: string;
  computation: Computation;
  /** Its place in `priorities`. */
  rank: number;
  convoy?: string;
  waiting: Map<string, Job>;
  abandoned: AbortController;
  startedAt?: number;
}

/** The unfinished jobs in memory: which share a computation, and which computation is next. */
export class Flights {
  /** How many unfinished jobs each project has. */
  readonly depths = new Map<string, number>();
  grounded = false;
  readonly #byName = new Map<string, Flight>();
  readonly #byJob = new Map<string, Flight>();
  /** Those not yet started, by rank. A set keeps its order, and lets one go from the middle. */
  readonly #queued = priorities.map(() => new Set<Flight>());
  readonly #started = new Set<Flight>();
  readonly #idle: (() => void)[] = [];

  get jobCount(): number {
    return this.#byJob.size;
  }

  /** An unfinished job as it is now. Its record always says `queued`, which is true again after a restart. */
  job(path: string): Job | undefined {
    const flight = this.#byJob.get(path);
    const job = flight?.waiting.get(path);
    if (!job || flight?.startedAt === undefined) return job;
    return { ...job, state: "running", startedAt: Math.max(flight.startedAt, job.createdAt) };
  }

  jobs(): Job[] {
    return Array.from(this.#byJob.keys(), (path) => this.job(path) as Job);
  }

  running(): Job[] {
    return [...this.#started].flatMap(({ waiting }) => [...waiting.values()]);
  }

  board(job: Job): void {
    const rank = priorities.indexOf(job.priority);
    const flight = this.#byName.get(flightOf(job)) ?? this.#schedule(job, rank);
    flight.waiting.set(jobPath(job), job);
    this.#byJob.set(jobPath(job), flight);
    this.#deepen(job.project, 1);
    if (rank < flight.rank && this.#queued[flight.rank].delete(flight)) this.#queued[(flight.rank = rank)].add(flight);
  }

  /** Lets a finished job go. If it is the last, and was cancelled, its computation is stopped. */
  leave(job: Job): void {
    const path = jobPath(job);
    const flight = this.#byJob.get(path) as Flight;
    this.#byJob.delete(path);
    flight.waiting.delete(path);
    this.#deepen(job.project, -1);
    if (flight.waiting.size > 0) return;
    this.#byName.delete(flight.name);
    this.#queued[flight.rank].delete(flight);
    if (this.#started.delete(flight) && job.state === "cancelled") flight.abandoned.abort();
  }

  /** Starts the most urgent flight as soon as there is one, with the rest of its convoy. Undefined once grounded. */
  async next(): Promise<Flight[] | undefined> {
    while (!this.grounded) {
      const queued = this.#queued.find(({ size }) => size > 0);
      if (queued) return this.#startConvoy(queued);
      await new Promise<void>((wake) => this.#idle.push(wake));
    }
    return undefined;
  }

  ground(): void {
    this.grounded = true;
    for (const wake of this.#idle.splice(0)) wake();
  }

  #startConvoy(queued: Set<Flight>): Flight[] {
    const convoy: Flight[] = [];
    for (const flight of queued) {
      if (convoy.length > 0 && (flight.convoy === undefined || flight.convoy !== convoy[0].convoy)) break;
      queued.delete(flight);
      this.#started.add(flight);
      flight.startedAt = Date.now();
      convoy.push(flight);
    }
    return convoy;
  }

  #schedule(job: Job, rank: number): Flight {
    const [name, computation, abandoned] = [flightOf(job), computationOf(job), new AbortController()];
    const flight: Flight = { name, computation, rank, convoy: convoyOf(job), waiting: new Map(), abandoned };
    this.#byName.set(name, flight);
    this.#queued[rank].add(flight);
    this.#idle.pop()?.();
    return flight;
  }

  #deepen(project: string, by: number): void {
    const depth = (this.depths.get(project) ?? 0) + by;
    if (depth > 0) this.depths.set(project, depth);
    else this.depths.delete(project);
  }
}
