import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { maxModuleBytes } from "../../src/engine/index.js";
import { sha256 } from "../../src/jobs/blob-store.js";
import { describeForms, embedded } from "../jobs/forms.js";
import { describeWith, loadCase } from "../support/index.js";
import { compilers, expectProblem, startApi, startService } from "./service.js";

describeWith(compilers, "reading a request", () => {
  const input = loadCase("byte-slabs");

  it("takes the raw body whatever its Content-Type says", async () => {
    const { url } = await startApi(embedded);
    const types = ["application/x-www-form-urlencoded", "application/json", "text/plain; charset=utf-8", "spirv", ""];
    for (const type of [...types, "multipart/form-data", undefined]) {
      const headers = type === undefined ? undefined : { "content-type": type };
      const response = await fetch(`${url}/v1/jobs`, { method: "POST", headers, body: new Uint8Array(input) });
      expect(await response.json(), type).toMatchObject({ input: sha256(input) });
    }
  });

  it("takes the module part of a form, with or without a file name", async () => {
    const { http } = await startApi(embedded);
    const named = await http.post("/v1/jobs").attach("module", input, "é <b>.spv").expect(202);
    const nameless = await http.post("/v1/jobs").field("module", input).expect(202);
    expect([named.body.input, nameless.body.input]).toEqual([sha256(input), sha256(input)]);
  });

  it("takes a gzip body, whether or not a header says so", async () => {
    const { url, post } = await startApi(embedded);
    const form = new FormData();
    form.append("module", new Blob([new Uint8Array(input)]));
    const encoded = new Response(form);
    const [raw, asForm] = [gzipSync(input), gzipSync(await encoded.arrayBuffer())];
    const requests = [
      { body: raw },
      { body: raw, headers: { "content-encoding": "gzip" } },
      { body: asForm, headers: { "content-encoding": "gzip", "content-type": encoded.headers.get("content-type") } },
    ];
    for (const request of requests) {
      const response = await fetch(`${url}/v1/jobs`, { method: "POST", ...request } as RequestInit);
      expect(await response.json()).toMatchObject({ input: sha256(input) });
    }
    await expectProblem(post("/v1/jobs", raw.subarray(0, -9)), 400, "bad-request", "gzip body cannot be read");
    await expectProblem(post("/v1/jobs", raw).set("content-encoding", "br"), 400, "bad-request", "Use gzip");
    await expectProblem(post("/v1/jobs", gzipSync(Buffer.alloc(maxModuleBytes + 1))), 413, "limit-exceeded", "64 MiB");
  });

  it("says what is wrong with a form", async () => {
    const { http } = await startApi(embedded);
    const form = () => http.post("/v1/jobs");
    const typed = (body: string) => form().type("multipart/form-data; boundary=b").send(body);
    await expectProblem(form().attach("shader", input, "a.spv"), 400, "bad-request", 'named "shader"');
    await expectProblem(form().attach("module", input, "a").field("preset", "size"), 400, "bad-request", "query");
    await expectProblem(
      form().attach("module", input, "a").attach("module", input, "b"),
      400,
      "bad-request",
      "more than",
    );
    await expectProblem(typed("--b--\r\n"), 400, "bad-request", "empty");
    const cut = '--b\r\nContent-Disposition: form-data; name="module"\r\n\r\nabc';
    await expectProblem(typed(cut), 400, "bad-request", "cannot be read");
  });

  it("names the nearest valid option or value", async () => {
    const { http, post } = await startApi(embedded);
    const mistakes = {
      "presett=size": '"preset"',
      "preset=sise": '"size"',
      "cahce=false": '"cache"',
      "cache=flase": '"false"',
      "skip=deadcode": '"dead-code"',
      "allow=int8": '"Int8"',
    };
    for (const [query, nearest] of Object.entries(mistakes)) {
      await expectProblem(post(`/v1/optimize?${query}`, input), 400, "invalid-option", `Did you mean ${nearest}`);
    }
    await expectProblem(post("/v1/jobs?kind=optimise", input), 400, "invalid-option", 'mean "optimize"');
    await expectProblem(http.get("/v1/jobs?limit=0"), 400, "invalid-option", "Option limit");
    await expectProblem(http.get("/v1/jobs/a?wait=soon"), 400, "invalid-option", "Option wait");
  });

  it("refuses a body over the size limit, raw or in a form", async () => {
    const { http } = await startApi(embedded);
    const announced = http.post("/v1/optimize").set("content-length", String(maxModuleBytes + 1));
    await expectProblem(announced, 413, "limit-exceeded", "64 MiB");
    const form = http.post("/v1/optimize").attach("module", Buffer.alloc(maxModuleBytes + 1), "a.spv");
    await expectProblem(form, 413, "limit-exceeded", "64 MiB");
  });

  it("answers unknown routes and broken URLs with problems too", async () => {
    const { http } = await startApi(embedded);
    await expectProblem(http.get("/v1/optimize"), 404, "not-found", "no GET /v1/optimize");
    await expectProblem(http.get("/v1/jobs/%E0%A4"), 400, "bad-request", "not a valid url");
  });
});

describeForms("bad modules", compilers, (form) => {
  const input = loadCase("byte-slabs");
  const withBound = (bound: number) => {
    const module = Buffer.from(input);
    module.writeUInt32LE(bound, 12);
    return module;
  };

  it("refuses what is not a module without queueing it", async () => {
    const { http, post, backend } = await startApi(form);
    await expectProblem(http.post("/v1/optimize"), 415, "not-a-module", /empty|nothing/i);
    await expectProblem(post("/v1/jobs", Buffer.from("#version 450\nvoid main() {}\n")), 415, "not-a-module", "GLSL");
    expect([await backend.queue.counts(), await backend.blobs.size()]).toEqual([{ stored: 0, unfinished: 0 }, 0]);
  });

  it("places the fault in a malformed module, and carries on", async () => {
    const { post } = await startService(form);
    for (const module of [input.subarray(0, 40), input.subarray(0, input.length - 4), withBound(3)]) {
      const { body } = await expectProblem(post("/v1/optimize", module), 422, "malformed-module", /\w/);
      expect(body.byteOffset).toBeLessThanOrEqual(module.length);
    }
    await expectProblem(post("/v1/optimize", withBound(0xffffffff)), 413, "limit-exceeded", /bound/);
    await post("/v1/optimize", input).expect(200);
  });
});
