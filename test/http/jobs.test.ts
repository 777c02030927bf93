import { applyPatch } from "diff";
import { expect, it } from "vitest";
import { analyze, disassemble } from "../../src/engine/index.js";
import { sha256 } from "../../src/jobs/blob-store.js";
import { describeForms } from "../jobs/forms.js";
import { expectValid, loadCase } from "../support/index.js";
import { compilers, expectProblem, startApi, startService } from "./service.js";

describeForms("/v1/jobs", compilers, (form) => {
  const input = loadCase("byte-slabs");

  it("queues a module, and has its module, report and diff once it has succeeded", async () => {
    const { post, http, job, work } = await startApi(form);
    const { body, headers } = await post("/v1/jobs", input).expect(202);
    const url = headers.location;
    expect(url).toBe(`/v1/jobs/${body.id}`);
    expect(body).toMatchObject({ state: "queued", kind: "optimize", input: sha256(input) });
    expect(await job(url, 0.05)).toEqual(body);
    for (const part of ["module", "report", "diff"]) {
      await expectProblem(http.get(`${url}/${part}`), 409, "job-unfinished", "still queued");
    }

    work();
    expect(await job(url, 30)).toMatchObject({ state: "succeeded", cached: false, finishedAt: expect.any(String) });
    const output = (await http.get(`${url}/module`).expect(200)).body;
    expectValid(input, output);
    expect((await http.get(`${url}/report`).expect(200)).body.output.sha256).toBe(sha256(output));

    const diff = await http.get(`${url}/diff`).expect(200).expect("x-content-type-options", "nosniff");
    expect(diff.type).toBe("text/plain");
    expect(diff.text).toMatch(/^-.*OpStore/m);
    expect(applyPatch(disassemble(input), diff.text).toString().trimEnd()).toBe(disassemble(output).trimEnd());
    const whole = (await http.get(`${url}/diff?context=all`).expect(200)).text.trimEnd().split("\n").slice(3);
    const before = whole.filter((line) => !line.startsWith("+")).map((line) => line.slice(1));
    expect(before.join("\n")).toBe(disassemble(input).trimEnd());
    expect((await http.get("/v1/jobs")).body.jobs).toHaveLength(1);
  });

  it("gives each of many identical jobs the one result", async () => {
    const service = await startService(form);
    const urls = await Promise.all(Array.from({ length: 20 }, () => service.submit(input)));
    await Promise.all(urls.map((url) => service.job(url, 30)));
    // A report holds timings, so a second computation would show.
    const reports = await Promise.all(
      urls.map(async (url) => (await service.http.get(`${url}/report`).expect(200)).text),
    );
    expect([new Set(urls).size, new Set(reports).size]).toEqual([20, 1]);
  });

  it("cancels an unfinished job, waking those who wait for it, and then deletes it", async () => {
    const service = await startApi(form);
    const { http, job } = service;
    const url = await service.submit(input);
    const waiting = job(url, 30);
    expect((await http.delete(url).expect(200)).body.state).toBe("cancelled");
    expect((await waiting).state).toBe("cancelled");
    await expectProblem(http.get(`${url}/module`), 409, "job-cancelled", "cancelled");

    expect((await http.post(`${url}/cancel`).expect(200)).body.state).toBe("cancelled");
    await http.delete(url).expect(204);
    await expectProblem(http.get(url), 404, "not-found", "no such job");
    await expectProblem(http.delete(url), 404, "not-found", "no such job");
  });

  it("keeps a failed job's error, and gives it in place of the outputs", async () => {
    const service = await startService(form);
    const url = await service.submit(input.subarray(0, 100));
    const { state, error } = await service.job(url, 30);
    expect([state, error.code, error.status]).toEqual(["failed", "malformed-module", 422]);
    await expectProblem(service.http.get(`${url}/module`), 422, "malformed-module", error.detail);
  });

  it("lists jobs newest first, by page and by state", async () => {
    const service = await startApi(form);
    const ids: string[] = [];
    for (let i = 0; i < 5; i++) ids.unshift((await service.submit(input)).split("/")[3]);
    for (const i of [0, 3, 4]) await service.http.delete(`/v1/jobs/${ids[i]}`);

    async function pages(query: object, cursor?: string): Promise<number[][]> {
      const { body } = await service.http
        .get("/v1/jobs")
        .query({ ...query, cursor })
        .expect(200);
      const page = body.jobs.map((job: { id: string }) => ids.indexOf(job.id));
      return [page, ...(body.next ? await pages(query, body.next) : [])];
    }
    expect(await pages({})).toEqual([[0, 1, 2, 3, 4]]);
    expect(await pages({ limit: 2 })).toEqual([[0, 1], [2, 3], [4]]);
    expect(await pages({ limit: 2, state: "cancelled" })).toEqual([[0, 3], [4]]);
    expect(await pages({ limit: 2, state: "queued" })).toEqual([[1, 2]]);
  });

  it("analyzes, at once or as a job, with a report and nothing else", async () => {
    const service = await startService(form);
    const { body } = await service.post("/v1/analyze?preset=size", input).expect(200);
    expect(body).toEqual({ id: expect.any(String), report: analyze(input, { preset: "size" }) });
    const url = await service.submit(input, "?kind=analyze&preset=size");
    const { bytes, instructions } = body.report.optimized;
    expect(await service.job(url)).toMatchObject({
      kind: "analyze",
      cached: true,
      summary: { output: { bytes, instructions } },
    });
    await service.http.get(`${url}/report`).expect(200, body.report);
    for (const part of ["module", "diff"])
      await expectProblem(service.http.get(`${url}/${part}`), 404, "not-found", "An analysis");
  });

  it("finds jobs by name, kind and labels, however those are typed", async () => {
    const service = await startApi(form);
    await service.submit(input, "?name=Wasser%20%C3%BCber.spv&label=project:sea&label=commit=9f:e2");
    await service.submit(input, "?name=sky.spv&label=project:%20sky,%20commit:9f:e2,&kind=analyze");
    await service.http.post("/v1/jobs?label=__proto__:x").attach("module", input, "é <b>.spv").expect(202);
    const names = async (query: string) =>
      (await service.http.get(`/v1/jobs?${query}`).expect(200)).body.jobs.map((job: { name: string }) => job.name);

    expect(await names("label=commit:9f:e2")).toEqual(["sky.spv", "Wasser über.spv"]);
    expect(await names("label=commit:9f:e2,project:sky")).toEqual(["sky.spv"]);
    expect(await names("name=%C3%9CBER")).toEqual(["Wasser über.spv"]);
    expect(await names("kind=optimize")).toEqual(["é <b>.spv", "Wasser über.spv"]);
    expect(await names("label=project:land")).toEqual([]);
    await service.submit(input);
    expect(await names("name=&label=")).toHaveLength(4);
    await expectProblem(service.post("/v1/jobs?label=main", input), 400, "invalid-option", "KEY:VALUE");
    await expectProblem(service.post("/v1/jobs?label=a:1,a:2", input), 400, "invalid-option", "two values");
  });

  it("finds no job under a name that the store uses itself", async () => {
    const { http } = await startApi(form);
    for (const id of ["123", "a:b", "meta", "wait", "..%2Fjobs", "%00", "é"]) {
      await expectProblem(http.get(`/v1/jobs/${id}`), 404, "not-found", "no such job");
      await expectProblem(http.delete(`/v1/jobs/${id}`), 404, "not-found", "no such job");
    }
  });
});
