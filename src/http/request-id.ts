import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";

export const requestIdHeader = "x-request-id";

/** The caller's id for a request, if it is fit for a header and a log line, or else a new one. */
export function requestId({ headers }: IncomingMessage): string {
  const given = headers[requestIdHeader];
  return typeof given === "string" && /^[\w.:=+/@-]{1,128}$/.test(given) ? given : randomUUID();
}
