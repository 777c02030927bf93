import { stringify } from "node:querystring";
import { z } from "zod";
import { detectFormat, maxModuleBytes, type Report, type Result } from "../engine/index.js";
import type { Problem } from "../http/problem.js";
import { ServiceError } from "../jobs/errors.js";
import { messageOf, UsageError } from "./exit.js";

type Query = Record<string, string | string[]>;

// Only what the client relies on is checked, so that it works with a newer server.
const reportShape = z.custom<Report>((report) => Object.hasOwn(report as object, "output"));
const problemShape = z.custom<Problem>((problem) => Object.hasOwn(problem as object, "code"));
const optimizedShape = z.object({ module: z.string(), report: reportShape });
const jobShape = z.object({ state: z.string() });

function parse<T>(bytes: Buffer, shape: z.ZodType<T>): T {
  try {
    return shape.parse(JSON.parse(bytes.toString()));
  } catch (cause) {
    throw new UsageError("The server's answer is not that of a shaderopt server", { cause });
  }
}

/** A problem that the server answered with. */
class Refusal extends ServiceError {
  readonly job?: string;

  constructor({ code, detail, byteOffset, instruction, pass, job }: Problem) {
    super({ code, detail, byteOffset, instruction, pass });
    this.job = job;
  }
}

function baseUrl(server: string): URL {
  // The final slash keeps a path prefix when routes are resolved against it.
  const text = `${server.includes("://") ? "" : "http://"}${server}`.replace(/\/*$/, "/");
  if (!/^https?:/i.test(text) || !URL.canParse(text)) throw new UsageError(`--server ${server} is not an HTTP URL`);
  return new URL(text);
}

/** The body of a successful answer. Whatever is not about this one module ends the command. */
async function call(base: URL, path: string, body?: Uint8Array): Promise<Buffer> {
  const request = body && { method: "POST", body: body as Uint8Array<ArrayBuffer> };
  let response: Response, bytes: Buffer;
  try {
    response = await fetch(new URL(`.${path}`, base), request);
    bytes = Buffer.from(await response.arrayBuffer());
  } catch (error) {
    const cause = (error as Error).cause as NodeJS.ErrnoException | undefined;
    throw new UsageError(`No answer from ${base.origin}: ${cause?.message || cause?.code || messageOf(error)}`);
  }
  if (response.ok) return bytes;
  if (!response.headers.get("content-type")?.startsWith("application/problem+json")) {
    throw new UsageError(`${base.origin} answered ${response.status}, and not as a shaderopt server does`);
  }
  const problem = parse(bytes, problemShape);
  if ([404, 429, 503].includes(problem.status)) throw new UsageError(`${base.origin}: ${problem.detail}`);
  throw new Refusal(problem);
}

/** Waits for a job that outlasted its request. */
async function follow(base: URL, job: string): Promise<Result> {
  let state;
  do ({ state } = parse(await call(base, `${job}?wait=60`), jobShape));
  while (state === "queued" || state === "running");
  const [module, report] = await Promise.all([call(base, `${job}/module`), call(base, `${job}/report`)]);
  return { module, report: parse(report, reportShape) };
}

export function remoteOptimizer(server: string, query: Query): (module: Uint8Array) => Promise<Result> {
  const base = baseUrl(server);
  const path = `/v1/optimize?${stringify(query)}`;

  return async (input) => {
    // The server cuts such an upload off, which would look like an outage. This throws the same error for the one file.
    if (input.length > maxModuleBytes) detectFormat(input);
    try {
      const { module, report } = parse(await call(base, path, input), optimizedShape);
      return { module: Buffer.from(module, "base64"), report };
    } catch (error) {
      if (error instanceof Refusal && error.job) return follow(base, error.job);
      throw error;
    }
  };
}
