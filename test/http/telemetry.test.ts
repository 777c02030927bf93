import { expect, it, vi } from "vitest";
import type { Stats } from "../../src/http/stats-view.js";
import { eventually } from "../jobs/fixtures.js";
import { describeForms } from "../jobs/forms.js";
import { loadCase } from "../support/index.js";
import { compilers, startApi } from "./service.js";

describeForms("what the service tells of its work", compilers, (form) => {
  const input = loadCase("byte-slabs");

  /** Three jobs that wait, of which two share a computation and fail, and then a cache hit. */
  async function afterSomeWork() {
    const service = await startApi(form);
    const first = await service.post("/v1/jobs", input).set("x-request-id", "build-17").expect(202);
    await service.submit(input.subarray(0, 100));
    const second = await service.submit(input.subarray(0, 100));
    await service.backend.telemetry.flush();
    expect((await service.http.get("/v1/stats")).body.unfinished).toBe(3);
    service.work();
    for (const url of [first.headers.location, second]) await service.job(url, 30);
    const { report } = (await service.post("/v1/optimize", input).expect(200)).body;
    const pass = report.passes.find(({ rewrites }: { rewrites: number }) => rewrites > 0);
    return { ...service, report, pass };
  }

  it("keeps a history at every resolution", async () => {
    const { http, report, pass, backend } = await afterSomeWork();
    await backend.telemetry.flush();
    for (const [hours, length] of [
      [1, 60],
      [24, 96],
      [168, 168],
    ]) {
      const { series, unfinished }: Stats = (await http.get("/v1/stats").query({ hours }).expect(200)).body;
      const sum = (figure: (period: Stats["series"][number]) => number) => series.map(figure).reduce((a, b) => a + b);
      expect([series.length, unfinished, Math.max(...series.map((period) => period.queueDepth))]).toEqual([
        length,
        0,
        3,
      ]);
      const counts = (["submitted", "succeeded", "failed", "cacheHits", "bytesSaved"] as const).map((name) =>
        sum((period) => period[name]),
      );
      expect(counts).toEqual([4, 2, 2, 1, report.input.bytes - report.output.bytes]);
      expect(sum((period) => period.passes[pass.name]?.instructionsSaved ?? 0)).toBe(pass.instructionsSaved);
    }
  });

  it("keeps its counts while the store refuses them", async () => {
    const service = await startApi(form);
    const { history, telemetry } = service.backend;
    const writes = vi.spyOn(history, "add").mockRejectedValue(new Error("Full"));
    await service.submit(input);
    await telemetry.flush();
    writes.mockRestore();
    await eventually(async () => {
      const { series }: Stats = (await service.http.get("/v1/stats").expect(200)).body;
      expect(series.map(({ submitted }) => submitted).filter(Boolean)).toEqual([1]);
    });
  });

  it("serves Prometheus metrics", async () => {
    const { http, pass } = await afterSomeWork();
    const { text } = await http
      .get("/metrics")
      .expect(200)
      .expect("content-type", /version=0\.0\.4/);
    expect(text.split("\n")).toEqual(
      expect.arrayContaining([
        "shaderopt_queue_depth 0",
        "shaderopt_queue_wait_seconds_count 2",
        'shaderopt_job_seconds_count{kind="optimize"} 2',
        "shaderopt_cache_hits_total 1",
        `shaderopt_rewrites_total{pass="${pass.name}"} ${pass.rewrites}`,
        'shaderopt_job_failures_total{code="malformed-module"} 2',
        'shaderopt_http_request_seconds_count{method="POST",route="/v1/jobs",status="202"} 3',
      ]),
    );
  });

  it("carries a request's id into the worker's log", async () => {
    const { logged } = await afterSomeWork();
    const lines = logged.map((line) => JSON.parse(line)).filter(({ reqId }) => reqId === "build-17");
    expect(lines).toMatchObject([{ msg: "Answered" }, { msg: "Computed", state: "succeeded" }]);
  });
});
