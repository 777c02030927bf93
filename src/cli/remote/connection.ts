// HTTP to one server: what its answers mean for the command, and when to try again.
import { setMaxListeners } from "node:events";
import { type ClientRequest, type IncomingMessage, request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import type { Problem } from "../../http/problem.js";
import { messageOf, UsageError } from "../exit.js";
import type { Failed } from "../work.js";
import { beforeInterrupt } from "./interrupt.js";

export interface Call {
  method?: "POST";
  body?: { type: string; content: Uint8Array | (() => AsyncIterable<Uint8Array>) };
  signal?: AbortSignal;
}

/** The server refuses what was sent, and would take something else. */
export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.detail);
  }
}

/** Trying again may help. If it does not, the command ends. */
export class Setback extends UsageError {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

const connectMs = 10_000;
const silenceMs = 300_000;
const longestRetryAfterMs = 300_000;
/** Until a server has answered, its address may be mistyped. */
const retriesBeforeContact = 2;
/** Faults of the network, unlike those of certificates or of the protocol, may pass. */
const passingFault = /^E(CONN|PIPE|TIMEDOUT|HOST|NET|AI_AGAIN|NOTFOUND)/;

export function failureIn({ title, status, job, ...error }: Problem): Failed {
  return { error };
}

export function foreignAnswer(): UsageError {
  return new UsageError("The server's answer is not that of a shaderopt server");
}

/** Only what the client relies on is checked, so that it works with a newer server. */
export function parseAnswer<T extends object>(bytes: Buffer, ...keys: (keyof T)[]): T {
  try {
    const answer = JSON.parse(bytes.toString()) as T;
    if (keys.every((key) => key in answer)) return answer;
  } catch {
    // It is no JSON object.
  }
  throw foreignAnswer();
}

function baseUrl(server: string): URL {
  // The final slash keeps a path prefix when routes are resolved against it.
  const text = `${server.includes("://") ? "" : "http://"}${server.trim()}`.replace(/\/*$/, "/");
  if (server.trim() === "") throw new UsageError("--server is empty");
  if (!/^https?:/i.test(text) || !URL.canParse(text)) throw new UsageError(`--server ${server} is not an HTTP URL`);
  return new URL(text);
}

function authorization(key = ""): { authorization?: string } {
  if (/[^ -~]/.test(key.trim())) throw new UsageError("SHADEROPT_API_KEY holds a character that no key has");
  return key.trim() === "" ? {} : { authorization: `Bearer ${key.trim()}` };
}

/** The header is a number of seconds, or a date. */
function retryAfterMs(header = "0"): number {
  return (/^\d+$/.test(header) ? 1000 * Number(header) : Date.parse(header) - Date.now()) || 0;
}

function upload(request: ClientRequest, content: NonNullable<Call["body"]>["content"] | undefined): void {
  if (typeof content !== "function") return void request.end(content);
  const source = Readable.from(content(), { objectMode: false }).on("error", (error) => request.destroy(error));
  source.pipe(request.on("close", () => source.destroy()));
}

export class Connection {
  readonly #base: URL;
  readonly #headers: object;
  readonly #closing = new AbortController();
  #hasAnswered = false;

  constructor(
    server: string,
    private readonly retries: number,
    private readonly note: (line: string) => void,
  ) {
    setMaxListeners(0, this.#closing.signal);
    this.#base = baseUrl(server);
    this.#headers = authorization(process.env.SHADEROPT_API_KEY);
  }

  /** Ends the requests and waits that are still going on. */
  close(): void {
    this.#closing.abort();
  }

  /** The whole body of a successful answer. */
  call(path: string, call?: Call): Promise<Buffer> {
    return this.persist(async () => buffer(this.open(path, call)));
  }

  /** Tries again after each setback, ever later, and no sooner than the server asks. */
  persist<T>(attempt: () => Promise<T>): Promise<T> {
    const { signal } = this.#closing;
    return pRetry(attempt, {
      signal,
      retries: this.retries,
      minTimeout: 200,
      maxTimeout: 30_000,
      randomize: true,
      shouldRetry: async ({ error, retriesConsumed }) => {
        if (!(error instanceof Setback) || (!this.#hasAnswered && retriesConsumed >= retriesBeforeContact))
          return false;
        this.note(`trying again: ${error.message}`);
        return sleep(Math.max(error.retryAfterMs, 0), true, { signal });
      },
    });
  }

  /** The body of a successful answer as it arrives. One attempt. */
  async *open(path: string, { method, body, signal = this.#closing.signal }: Call = {}): AsyncGenerator<Buffer> {
    const url = new URL(`.${path}`, this.#base);
    const headers = { ...this.#headers, ...(body && { "content-type": body.type }) };
    const send = url.protocol === "https:" ? httpsRequest : httpRequest;
    const request = send(url, { method, headers, signal, timeout: connectMs });
    let hasConnected = false;
    request.on("socket", (socket) => {
      const connected = (): void => {
        hasConnected = true;
        request.setTimeout(silenceMs);
      };
      if (socket.connecting) socket.once("connect", connected);
      else connected();
    });
    request.on("timeout", () => {
      // An address that swallows connections has taken long enough already.
      const Fault = hasConnected || this.#hasAnswered ? Setback : UsageError;
      request.destroy(new Fault(`No answer from ${url.origin}: timed out`));
    });
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        upload(request.on("response", resolve).on("error", reject), body?.content);
      });
      if (response.statusCode! >= 300) throw await this.#complaint(response);
      this.#hasAnswered = true;
      yield* response as AsyncIterable<Buffer>;
    } catch (error) {
      request.destroy();
      if (error instanceof UsageError || error instanceof Refusal) throw error;
      const { code = "" } = error as NodeJS.ErrnoException;
      const Fault = passingFault.test(code) ? Setback : UsageError;
      throw new Fault(`No answer from ${url.origin}: ${messageOf(error).trim() || code}`);
    }
  }

  /** Runs `work`, and cancels the job or batch at `path` if the command ends first, as on Ctrl-C. */
  async cancelling<T>(path: string, work: () => Promise<T>): Promise<T> {
    const cancel = (): Promise<unknown> =>
      buffer(this.open(`${path}/cancel`, { method: "POST", signal: AbortSignal.timeout(5000) })).catch(() => {});
    const release = beforeInterrupt(cancel);
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Refusal)) await cancel();
      throw error;
    } finally {
      await release();
    }
  }

  async #complaint(response: IncomingMessage): Promise<Error> {
    const { statusCode: status = 0, headers } = response;
    const { origin } = this.#base;
    const isProblem = headers["content-type"]?.startsWith("application/problem+json");
    const problem = isProblem ? parseAnswer<Problem>(await buffer(response), "code", "detail") : undefined;
    const message = problem ? `${origin}: ${problem.detail}` : `${origin} answered ${status}`;

    if (status === 429 || status === 503) {
      this.#hasAnswered = true;
      const wait = retryAfterMs(headers["retry-after"]);
      if (wait <= longestRetryAfterMs) return new Setback(message, wait);
      return new UsageError(`${message} (it asks to be left for ${Math.round(wait / 1000)} s)`);
    }
    if (status === 401 || status === 403) return new UsageError(`${message} (the key comes from SHADEROPT_API_KEY)`);
    if (problem) {
      this.#hasAnswered = true;
      return status === 404 ? new UsageError(message) : new Refusal(problem);
    }
    // These come from a proxy.
    if (status === 502 || status === 504) return new Setback(message);
    if (status === 413)
      return new Refusal({ title: "", status, code: "limit-exceeded", detail: `${message}: too large` });
    if (headers.location)
      return new UsageError(`${origin} redirects to ${headers.location}: give --server its address`);
    return new UsageError(`${message}, and not as a shaderopt server does`);
  }
}
