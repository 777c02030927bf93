import { STATUS_CODES } from "node:http";
import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { type Failure, type FailureCode, failureOf } from "../jobs/errors.js";

const statuses: Record<FailureCode, number> = {
  "invalid-option": 400,
  "bad-request": 400,
  unauthorized: 401,
  forbidden: 403,
  "not-found": 404,
  "job-unfinished": 409,
  "job-cancelled": 409,
  "result-lost": 410,
  "limit-exceeded": 413,
  "not-a-module": 415,
  "malformed-module": 422,
  "queue-full": 429,
  "rate-limited": 429,
  "optimizer-failed": 500,
  internal: 500,
  "store-full": 503,
  unavailable: 503,
  busy: 503,
  "wait-exceeded": 504,
};

const retrySeconds: Partial<Record<FailureCode, number>> = {
  "queue-full": 1,
  busy: 1,
  unavailable: 2,
  "store-full": 60,
};

export const problemSchema = z
  .object({
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(statuses) as FailureCode[]).describe("Stable, for programs"),
    detail: z.string().describe("What went wrong and what to do, for people"),
    byteOffset: z.int().optional().describe("Where in the module the fault lies"),
    line: z.int().optional().describe("Where in assembly text the fault lies"),
    column: z.int().optional(),
    instruction: z.string().optional().describe("The instruction at fault"),
    pass: z.string().optional().describe("The pass that failed"),
    job: z.string().optional().describe("The URL of the job, which carries on"),
  })
  .meta({ id: "Problem", description: "RFC 9457 problem details" });

export type Problem = z.infer<typeof problemSchema>;

export function problemOf(failure: Failure): Problem {
  const status = statuses[failure.code];
  return { title: STATUS_CODES[status] ?? "Error", status, ...failure };
}

function sendProblem(reply: FastifyReply, failure: Failure): FastifyReply {
  const problem = problemOf(failure);
  reply.problem = failure.code;
  if (failure.code in retrySeconds) reply.header("retry-after", retrySeconds[failure.code]);
  return reply.code(problem.status).type("application/problem+json").send(JSON.stringify(problem));
}

/** Fastify's own complaints in the service's terms. */
function requestFailure({ validation, statusCode = 500, message }: FastifyError): Failure | undefined {
  if (validation) {
    const { keyword, instancePath, message = "" } = validation[0];
    const name = instancePath.split("/")[1];
    const explained = keyword === "invalid_value" || name === "";
    return { code: "invalid-option", detail: explained ? message : `Option ${name}: ${message}` };
  }
  return statusCode < 500 ? { code: "bad-request", detail: message } : undefined;
}

export function handleError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
  const failure = requestFailure(error) ?? failureOf(error);
  // The engine's messages may quote the shader, and its worker has logged the failure.
  const logged: FailureCode[] = ["internal", "unavailable", "store-full"];
  if (logged.includes(failure.code)) request.log.error({ err: error }, "The request failed");
  sendProblem(reply, failure);
}

export function handleNotFound({ method, url }: FastifyRequest, reply: FastifyReply): void {
  sendProblem(reply, {
    code: "not-found",
    detail: `There is no ${method} ${url.split("?")[0]}. See /docs for the routes.`,
  });
}
