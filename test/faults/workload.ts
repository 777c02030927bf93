// Modules that all differ, and a caller that holds the service to every job that it accepted.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { optimize } from "shaderopt";
import { compileGlsl } from "../support/shaders.js";

const marker = 0x5eed1234;
let serial = 0;

/** Gives a function that makes a new module at each call, with a result unlike any other's. A step is about 300 bytes. */
export function moduleMaker(steps = 2) {
  const step = (i: number) => `x = (x & 255u) | (((x >> 8) & 255u) << 8) | (data[${i + 1}] << 16); data[${i}] = x;`;
  const template = compileGlsl(`#version 460
    layout(binding = 0) buffer Data { uint data[]; };
    void main() { uint x = data[0] * ${marker}u; ${Array.from({ length: steps }, (_, i) => step(i)).join("\n")} }`);
  const at = template.indexOf(Buffer.from(Uint32Array.of(marker).buffer));
  return () => {
    const module = Buffer.from(template);
    module.writeUint32LE(marker + 2 * ++serial + 1, at);
    return module;
  };
}

export interface Accepted {
  id: string;
  module: Buffer;
}

export function batchOf(modules: Buffer[]) {
  const form = new FormData();
  modules.forEach((module, i) => form.append("module", new Blob([new Uint8Array(module)]), `${i}.spv`));
  return form;
}

export class Caller {
  readonly #urls: string[];
  #turn = 0;

  constructor(...nodes: { url: string }[]) {
    this.#urls = nodes.map(({ url }) => url);
  }

  /** One try, at the next node. The answer is read whole, since its node may die in the middle. */
  async once(path: string, body?: Buffer | FormData, method = body ? "POST" : "GET") {
    const url = this.#urls[this.#turn++ % this.#urls.length] + path;
    const response = await fetch(url, { method, body: body as BodyInit, signal: AbortSignal.timeout(90_000) });
    const bytes = Buffer.from(await response.arrayBuffer());
    const json = response.headers.get("content-type")?.includes("json") ? JSON.parse(bytes.toString()) : undefined;
    return { status: response.status, retryAfter: response.headers.get("retry-after"), bytes, json };
  }

  /** Tries again while nodes are down or ask for that, as a client should. Any other error is the service's fault. */
  async ask(path: string, body?: Buffer | FormData, method?: string) {
    for (const deadline = Date.now() + 90_000; ; await setTimeout(100)) {
      const answer = await this.once(path, body, method).catch(() => undefined);
      if (answer && answer.status < 300) return answer;
      assert(!answer || answer.retryAfter, `${path}: ${answer?.bytes}`);
      assert(Date.now() < deadline, `${path} is still refused: ${answer?.bytes}`);
    }
  }

  async submit(module: Buffer): Promise<Accepted> {
    return { id: (await this.ask("/v1/jobs", module)).json.id, module };
  }

  async submitBatch(modules: Buffer[]) {
    const { id } = (await this.ask("/v1/batches", batchOf(modules))).json;
    const { items } = (await this.ask(`/v1/batches/${id}`)).json;
    assert.equal(items.length, modules.length);
    return { id: id as string, items: modules.map((module, i): Accepted => ({ id: items[i].id, module })) };
  }

  async job({ id }: { id: string }) {
    return (await this.ask(`/v1/jobs/${id}`)).json;
  }

  /** The record of a job, or of a batch, once it has ended. */
  async ended({ id }: { id: string }, kind: "jobs" | "batches" = "jobs") {
    for (const deadline = Date.now() + 150_000; ;) {
      const { json } = await this.ask(`/v1/${kind}/${id}?wait=10`);
      if (json.finishedAt) return json;
      assert(Date.now() < deadline, `${id} is still ${json.state}`);
    }
  }

  /** Waits for a job, and checks its bytes against the library's. Returns its record. */
  async collect(accepted: Accepted) {
    const job = await this.ended(accepted);
    assert.equal(job.state, "succeeded", JSON.stringify(job));
    const { bytes } = await this.ask(`/v1/jobs/${job.id}/module`);
    assert(bytes.equals(optimize(accepted.module).module), `${job.id} has the wrong bytes`);
    return job;
  }

  /** A batch counts each ending of an item, so one that ended twice would show. */
  async checkCounts(batch: { id: string; items: Accepted[] }) {
    const total = batch.items.length;
    const { counts } = await this.ended(batch, "batches");
    assert.deepEqual(counts, { total, queued: 0, running: 0, succeeded: total, failed: 0, cancelled: 0 });
  }
}
