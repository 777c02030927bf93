import { type DestinationStream, type Logger, pino } from "pino";
import { failureOf } from "../jobs/errors.js";

/**
 * What is logged of an error. Its other properties are left out, since libraries hang their input there: Node the raw
 * request with its key, ioredis the arguments of a command. What the engine says of a module may quote it.
 */
function describeError(error: unknown): unknown {
  if (typeof error !== "object" || error === null) return error;
  const { code, pass } = failureOf(error);
  if (code === "optimizer-failed" || code === "malformed-module") return { code, pass };
  const { name, message, stack, cause, code: ownCode = code } = error as NodeJS.ErrnoException;
  return { type: name, code: ownCode, message, stack, cause: describeError(cause) };
}

export function createLog(level: string, destination?: DestinationStream): Logger {
  return pino({ level, serializers: { err: describeError } }, destination);
}
