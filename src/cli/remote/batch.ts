// Many modules as one upload and one streamed archive.
import { randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { detectFormat } from "../../engine/index.js";
import type { Problem } from "../../http/problem.js";
import { failureOf } from "../../jobs/errors.js";
import { UsageError } from "../exit.js";
import { type Input, readInput } from "../inputs.js";
import type { Failed, Outcome, Work } from "../work.js";
import { entriesOf } from "./archive.js";
import { type Connection, failureIn, parseAnswer, Refusal, Setback } from "./connection.js";
import { type AnyReport, productOf } from "./product.js";

/** A proxy hangs up on a stream that waits long for the queue. That is no setback, if the server still answers. */
const patientStreamMs = 20_000;
const maxNameLength = 200;

/** Names that any server and any form take as they are, and that differ even where case does not count. */
function byItemName(inputs: readonly Input[]): Map<string, Input> {
  const named = new Map<string, Input>();
  const uses = new Map<string, number>();
  for (const input of inputs) {
    const tail = input.name.normalize().slice(-maxNameLength);
    const plain = tail.replace(/[\p{C}"%:\\~]|^[/.]+|(?<=\/\.)\./gu, "_");
    const use = (uses.get(plain.toLowerCase()) ?? 0) + 1;
    uses.set(plain.toLowerCase(), use);
    named.set(use === 1 ? plain : `${plain}~${use}`, input);
  }
  return named;
}

/** The server would unpack a file that is a zip, whatever its name, and could refuse the whole batch for it. */
function readModule(input: Input): Buffer | Failed {
  const content = readInput(input);
  try {
    if (!("error" in content)) detectFormat(content);
    return content;
  } catch (error) {
    return { error: failureOf(error) };
  }
}

export class Batch {
  /** The inputs that have no outcome yet, by the name of their item. */
  readonly #pending: Map<string, Input>;

  constructor(
    private readonly server: Connection,
    private readonly work: Work,
    private readonly query: URLSearchParams,
    inputs: readonly Input[],
  ) {
    this.#pending = byItemName(inputs);
  }

  async run(): Promise<void> {
    const path = await this.#submit();
    if (path === undefined) return;
    await this.server.cancelling(path, async () => {
      while (this.#pending.size > 0) await this.server.persist(() => this.#collect(path));
    });
  }

  /** The batch's URL, or undefined if its inputs have been dealt with otherwise. */
  async #submit(): Promise<string | undefined> {
    const boundary = randomUUID();
    const body = { type: `multipart/form-data; boundary=${boundary}`, content: () => this.#form(boundary) };
    try {
      const path = `/v1/batches?kind=${this.work.kind}&${this.query.toString()}`;
      const { id } = parseAnswer<{ id: string }>(await this.server.call(path, { method: "POST", body }), "id");
      return `/v1/batches/${encodeURIComponent(id)}`;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (this.#pending.size === 0) return undefined;
      if (error.problem.status !== 413) throw error;
      await this.#sendInHalves(error.problem);
      return undefined;
    }
  }

  /** This server, or a proxy before it, takes less than most. */
  async #sendInHalves(problem: Problem): Promise<void> {
    const inputs = [...this.#pending.values()];
    this.#pending.clear();
    if (inputs.length === 1) return this.work.deliver(inputs[0], failureIn(problem));
    for (const half of [inputs.splice(0, inputs.length >> 1), inputs]) {
      await new Batch(this.server, this.work, this.query, half).run();
    }
  }

  /** Reads each file as the connection is ready for it. FormData would hold them all. */
  async *#form(boundary: string): AsyncGenerator<Buffer> {
    for (const [name, input] of this.#pending) {
      const content = readModule(input);
      if ("error" in content) {
        await this.#settle(name, content);
        continue;
      }
      const headers = `Content-Disposition: form-data; name="module"; filename="${name}"`;
      yield Buffer.concat([Buffer.from(`--${boundary}\r\n${headers}\r\n\r\n`), content, Buffer.from("\r\n")]);
    }
    yield Buffer.from(`--${boundary}--\r\n`);
  }

  /** Reads the archive from its start, passing over what an earlier connection brought. Returns if it got anywhere. */
  async #collect(path: string): Promise<void> {
    const [pendingBefore, start] = [this.#pending.size, Date.now()];
    try {
      await this.#unpack(this.server.open(`${path}/archive${this.work.brief ? "?reports=brief" : ""}`));
    } catch (error) {
      if (!(error instanceof Setback) || error.retryAfterMs > 0) throw error;
      if (this.#pending.size < pendingBefore) return;
      if (Date.now() - start < patientStreamMs) throw error;
      await buffer(this.server.open(`${path}?limit=0`));
    }
  }

  async #unpack(zip: AsyncIterable<Buffer>): Promise<void> {
    let module: Buffer | undefined;
    for await (const { name, content } of entriesOf(zip)) {
      if (name === "batch.json" && this.#pending.size > 0) {
        throw new UsageError(`The server's archive lacks ${[...this.#pending.keys()][0]}`);
      }
      // An item's module comes just before its report, which has its hash.
      if (name.startsWith("modules/")) module = content;
      const [, folder, item = ""] = /^(reports|errors)\/(.+)\.json$/s.exec(name) ?? [];
      if (!this.#pending.has(item)) continue;
      if (folder === "errors") await this.#settle(item, failureIn(parseAnswer<Problem>(content, "code", "detail")));
      else await this.#settle(item, productOf(this.work.kind, parseAnswer<AnyReport>(content), module));
    }
    if (this.#pending.size > 0) throw new Setback("The server's archive was cut short");
  }

  async #settle(name: string, outcome: Outcome): Promise<void> {
    const input = this.#pending.get(name);
    this.#pending.delete(name);
    if (input) await this.work.deliver(input, outcome);
  }
}
