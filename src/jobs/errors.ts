import { type ErrorCode, type ErrorPlace, ShaderoptError } from "../ir/errors.js";

export type FailureCode =
  | ErrorCode
  | "bad-request"
  | "unauthorized"
  | "forbidden"
  | "not-found"
  | "job-unfinished"
  | "job-cancelled"
  | "result-lost"
  | "queue-full"
  | "rate-limited"
  | "busy"
  | "store-full"
  | "unavailable"
  | "wait-exceeded"
  | "internal";

/** An error as plain data, which can cross a process boundary and be stored in a job. */
export interface Failure extends ErrorPlace {
  code: FailureCode;
  detail: string;
  /** The URL of a job that carries on. */
  job?: string;
}

/** A failure whose `detail` is meant for the caller. Its `cause` is for the log alone. */
export class ServiceError extends Error {
  override readonly name = "ServiceError";

  constructor(
    readonly failure: Failure,
    options?: ErrorOptions,
  ) {
    super(failure.detail, options);
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof ServiceError) return error.failure;
  if (error instanceof ShaderoptError) return { code: error.code, detail: error.message, ...error.place };
  return { code: "internal", detail: "The service failed unexpectedly. Its log has the cause." };
}
