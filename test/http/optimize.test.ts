import { request } from "node:http";
import { expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { reportSchema } from "../../src/engine/report.js";
import { sha256 } from "../../src/jobs/blob-store.js";
import { eventually } from "../jobs/fixtures.js";
import { describeForms } from "../jobs/forms.js";
import { caseRunFlags, compileGlsl, expectValid, loadCase, spirvDis } from "../support/index.js";
import { compilers, expectProblem, startApi, startService } from "./service.js";

describeForms("POST /v1/optimize", compilers, (form) => {
  const input = loadCase("byte-slabs");

  it("returns each case valid, and with the same bytes as the library", async () => {
    const { post } = await startService(form);
    for (const name of Object.keys(caseRunFlags)) {
      const module = loadCase(name);
      const { body } = await post("/v1/optimize", module)
        .expect(200)
        .expect("content-type", /^application\/json/);
      const output = Buffer.from(body.module, "base64");
      const report = reportSchema.parse(body.report);
      expectValid(module, output);
      expect(sha256(output)).toBe(sha256(optimize(module).module));
      expect([report.input.sha256, report.output.sha256]).toEqual([sha256(module), sha256(output)]);
    }
  });

  it("returns the bytes alone to a caller that asks for them, with a link to the report", async () => {
    const { post, http } = await startService(form);
    const { body, links } = await post("/v1/optimize", input).accept("application/octet-stream").expect(200);
    const report = await http.get(links.describedby).expect(200);
    expect(report.body.output.sha256).toBe(sha256(body));

    const accepts = [
      "*/*",
      "text/html",
      "application/octet-stream;q=0.5, application/json",
      "application/octet-stream, */*",
    ];
    const types = await Promise.all(
      accepts.map(async (accept) => (await post("/v1/optimize", input).set({ accept })).type),
    );
    expect(types.map((type) => type.split("/")[1])).toEqual(["json", "json", "json", "octet-stream"]);
  });

  it("passes options on, as lists with commas or repeats", async () => {
    const { post } = await startService(form);
    const { body } = await post("/v1/optimize?preset=size&allow=Int16,+Int8&allow=Float16&detail=full", input).expect(
      200,
    );
    expect(body.report.options).toMatchObject({ preset: "size", allow: ["Int8", "Int16", "Float16"], detail: "full" });
  });

  it("fixes a specialization constant, and refuses one that the module lacks", async () => {
    const module = compileGlsl(`#version 450
      layout(constant_id = 7) const uint size = 1;
      layout(binding = 0) buffer Data { uint word; };
      void main() { word = size; }`);
    const { post } = await startService(form);
    const { body } = await post("/v1/optimize?spec=7:42", module).accept("application/octet-stream").expect(200);
    expect(spirvDis(body)).toMatch(/OpConstant %uint 42/);
    await expectProblem(post("/v1/optimize?spec=8:42", module), 400, "invalid-option", "8");
    await expectProblem(post("/v1/optimize?spec=7", module), 400, "invalid-option", "ID:VALUE");
  });

  it("serves a repeat from the cache, unless the options differ or cache is false", async () => {
    const { post, job } = await startService(form);
    const cached = async (query: string) =>
      (await job(`/v1/jobs/${(await post(`/v1/optimize${query}`, input).expect(200)).body.id}`)).cached;
    expect(await cached("?allow=Int8,Int16")).toBe(false);
    expect(await cached("?allow=Int16,Int8&preset=speed")).toBe(true);
    expect(await cached("?allow=Int8")).toBe(false);
    expect(await cached("?allow=Int8&cache=false")).toBe(false);
  });

  it("computes again when a cached result's bytes are gone", async () => {
    const { post, http, job, backend } = await startService(form);
    const first = await post("/v1/optimize", input).expect(200);
    await backend.blobs.sweep(Date.now() + 1000);
    await expectProblem(http.get(`/v1/jobs/${first.body.id}/module`), 410, "result-lost", "Submit the module again");
    const second = await post("/v1/optimize", input).expect(200);
    expect(second.body.module).toBe(first.body.module);
    expect((await job(`/v1/jobs/${second.body.id}`)).cached).toBe(false);
  });

  it("answers 504 with the job's URL when the wait is too long, and the job carries on", async () => {
    const { post, job, work } = await startApi(form, { SHADEROPT_WAIT_SECONDS: "0.1" });
    const waiting = post("/v1/optimize", input).accept("application/octet-stream");
    const { body, headers } = await expectProblem(waiting, 504, "wait-exceeded", "SHADEROPT_WAIT_SECONDS");
    expect(headers.location).toBe(body.job);
    work();
    await eventually(async () => expect((await job(body.job)).state).toBe("succeeded"));
  });

  it("cancels the job of a caller that hangs up", async () => {
    const { url, http } = await startApi(form);
    const states = async () => (await http.get("/v1/jobs")).body.jobs.map((job: { state: string }) => job.state);
    const caller = request(`${url}/v1/optimize`, { method: "POST" }).end(input);
    caller.on("error", () => undefined);
    await eventually(async () => expect(await states()).toEqual(["queued"]));
    caller.destroy();
    await eventually(async () => expect(await states()).toEqual(["cancelled"]));
  });

  it("fails a job that passes its time limit, naming the limit", async () => {
    const { post } = await startService(form, { SHADEROPT_JOB_SECONDS: "0.001" });
    await expectProblem(post("/v1/optimize", input), 413, "limit-exceeded", "SHADEROPT_JOB_SECONDS");
  });
});
