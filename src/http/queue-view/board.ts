import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import type { JobCounts, JobStatus } from "@bull-board/api/typings/app";
import { FastifyAdapter } from "@bull-board/fastify";
import type { Job, JobType } from "bullmq";
import Fastify, { type FastifyInstance } from "fastify";
import type { Cargo } from "../../jobs/redis/cargo.js";
import type { Dispatcher } from "../../jobs/redis/queue.js";

/** The part of the queue that is one project's. */
class ProjectQueue extends BullMQAdapter {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly project: string,
  ) {
    super(dispatcher.bull, { readOnlyMode: true, description: `The computations of the project ${project}` });
  }

  /** Ended computations are not kept. */
  override getJobStatuses(): JobStatus[] {
    return ["active", "waiting", "prioritized", "delayed"];
  }

  override async getJob(id: string): Promise<Job | undefined> {
    const job = await super.getJob(id);
    return (job?.data as Partial<Cargo> | undefined)?.project === this.project ? job : undefined;
  }

  override async getJobs(statuses: JobStatus[], start = 0, end = Infinity): Promise<Job[]> {
    const page = (await this.#idsIn(statuses)).flatMap((ids) => ids.slice(start, end + 1));
    return (await Promise.all(page.map((id) => this.getJob(id)))).filter((job) => job !== undefined);
  }

  override async getJobCounts(): Promise<JobCounts> {
    const statuses = this.getJobStatuses();
    const ids = await this.#idsIn(statuses);
    return Object.fromEntries(statuses.map((status, i) => [status, ids[i].length]));
  }

  /** The project's computations in each status, next to run first. Only ids are read, never another project's data. */
  async #idsIn(statuses: JobStatus[]): Promise<string[][]> {
    const isOwn = await this.dispatcher.ownership(this.project);
    const all = await Promise.all(
      statuses.map((status) => this.dispatcher.bull.getRanges([status as JobType], 0, -1, true)),
    );
    return all.map((ids) => ids.filter(isOwn));
  }
}

export function createBoard(dispatcher: Dispatcher, project: string, prefix: string): FastifyInstance {
  const serverAdapter = new FastifyAdapter().setBasePath(prefix);
  createBullBoard({
    queues: [new ProjectQueue(dispatcher, project)],
    serverAdapter,
    // Redis and the workers are shared, so no project is told about them.
    options: { uiConfig: { boardTitle: "shaderopt queue", hideRedisDetails: true, showWorkers: false } },
  });
  const board = Fastify();
  board.addHook("onSend", async (_request, _reply, payload) =>
    typeof payload === "string" ? payload.replace(/<link href="https:\/\/fonts[^>]*>/, "") : payload,
  );
  void board.register(serverAdapter.registerPlugin(), { prefix });
  return board;
}
