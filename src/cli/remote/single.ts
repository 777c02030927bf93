// One module as one request, which goes ahead of the server's batches.
import { type Input, readInput } from "../inputs.js";
import type { Kind, Outcome } from "../work.js";
import { type Connection, failureIn, parseAnswer, Refusal } from "./connection.js";
import { productOf, type AnyReport } from "./product.js";

/** Waits for a job that outlasted its request. */
async function follow(server: Connection, kind: Kind, job: string): Promise<Outcome> {
  let state;
  do ({ state } = parseAnswer<{ state: string }>(await server.call(`${job}?wait=30`), "state"));
  while (state === "queued" || state === "running");
  const report = parseAnswer<AnyReport>(await server.call(`${job}/report`));
  return productOf(kind, report, kind === "optimize" ? await server.call(`${job}/module`) : undefined);
}

async function submit(server: Connection, kind: Kind, query: URLSearchParams, content: Buffer): Promise<Outcome> {
  try {
    const body = { type: "application/octet-stream", content };
    const answer = await server.call(`/v1/${kind}?${query.toString()}`, { method: "POST", body });
    const { report, module = "" } = parseAnswer<{ report: AnyReport; module?: string }>(answer, "report");
    return productOf(kind, report, Buffer.from(module, "base64"));
  } catch (error) {
    const job = error instanceof Refusal ? error.problem.job : undefined;
    if (job === undefined) throw error;
    return server.cancelling(job, () => follow(server, kind, job));
  }
}

export async function sendAlone(
  server: Connection,
  kind: Kind,
  query: URLSearchParams,
  input: Input,
): Promise<Outcome> {
  const content = readInput(input);
  if ("error" in content) return content;
  try {
    return await submit(server, kind, query, content);
  } catch (error) {
    if (error instanceof Refusal) return failureIn(error.problem);
    throw error;
  }
}
