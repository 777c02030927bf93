import type { FastifyPluginCallbackZod } from "fastify-type-provider-zod";
import type { FailureCode } from "../jobs/errors.js";
import type { JobService } from "../jobs/service.js";

/** What the routes work with. */
export interface Context {
  jobs: JobService;
  /** The longest that a request is held open for a job. */
  waitSeconds: number;
}

export type Routes = FastifyPluginCallbackZod<Context>;

declare module "fastify" {
  interface FastifyRequest {
    /** The project whose jobs the caller makes and sees. */
    project: string;
  }

  interface FastifyReply {
    /** The code of the error that was sent. */
    problem?: FailureCode;
  }
}
