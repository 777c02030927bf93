import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Backend } from "./backend.js";

const buckets = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 5, 30, 120, 600];

/** One process's Prometheus metrics. No label comes from a caller, so their number is bounded and they tell of no project. */
export class Metrics {
  readonly registry = new Registry();
  readonly submitted = this.#counter("jobs_submitted_total", "Jobs accepted", ["kind"]);
  readonly cacheHits = this.#counter("cache_hits_total", "Jobs answered from the result cache", []);
  readonly failures = this.#counter("job_failures_total", "Jobs that failed", ["code"]);
  readonly problems = this.#counter("http_problems_total", "Requests answered with an error", ["code"]);
  readonly rewrites = this.#counter("rewrites_total", "Rewrites made in optimizing", ["pass"]);
  readonly queueWait = this.#histogram("queue_wait_seconds", "From acceptance to the start of a computation", []);
  readonly jobTime = this.#histogram("job_seconds", "A computation's running time", ["kind"]);
  readonly requestTime = this.#histogram("http_request_seconds", "Time to answer", ["method", "route", "status"]);
  readonly #up = this.#gauge("store_up", "Whether the job store answered this scrape");
  readonly #depth = this.#gauge("queue_depth", "Unfinished jobs in the whole service");
  readonly #stored = this.#gauge("stored_jobs", "Job records in the whole service");
  readonly #bytes = this.#gauge("stored_bytes", "Blob bytes in the whole service");
  #scraped = false;

  /** The metrics as text. Without the store, what is read from it is NaN and the rest is still there. */
  async scrape({ queue, blobs }: Pick<Backend, "queue" | "blobs">): Promise<string> {
    // These start timers and observers, which a process that no one scrapes can do without.
    if (!this.#scraped) collectDefaultMetrics({ register: this.registry });
    this.#scraped = true;
    const [counts, bytes] = await Promise.all([queue.counts(), blobs.size()]).catch(() => []);
    this.#up.set(counts ? 1 : 0);
    this.#depth.set(counts?.unfinished ?? NaN);
    this.#stored.set(counts?.stored ?? NaN);
    this.#bytes.set(bytes ?? NaN);
    return this.registry.metrics();
  }

  #counter<Label extends string>(name: string, help: string, labelNames: Label[]): Counter<Label> {
    return new Counter({ name: `shaderopt_${name}`, help, labelNames, registers: [this.registry] });
  }

  #histogram<Label extends string>(name: string, help: string, labelNames: Label[]): Histogram<Label> {
    return new Histogram({ name: `shaderopt_${name}`, help, labelNames, buckets, registers: [this.registry] });
  }

  #gauge(name: string, help: string): Gauge {
    return new Gauge({ name: `shaderopt_${name}`, help, registers: [this.registry] });
  }
}
