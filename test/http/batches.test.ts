import { expect, it, onTestFinished, vi } from "vitest";
import { readSettings } from "../../src/cli/settings.js";
import { optimize } from "../../src/engine/index.js";
import { sha256 } from "../../src/jobs/blob-store.js";
import { sweep } from "../../src/jobs/retention.js";
import { eventually } from "../jobs/fixtures.js";
import { describeForms } from "../jobs/forms.js";
import { loadCase } from "../support/index.js";
import { compilers, expectProblem, startApi, startService } from "./service.js";
import { filesOf, formOf, zipOf } from "./zips.js";

const download = async (url: string) => filesOf(Buffer.from(await (await fetch(url)).arrayBuffer()));
const json = (bytes?: Buffer) => JSON.parse(String(bytes));

describeForms("/v1/batches", compilers, (form) => {
  const [slabs, repack] = [loadCase("byte-slabs"), loadCase("repack")];
  const files = {
    "a/slabs.spv": slabs,
    "b/é <b>.spv": repack,
    "cut.spv": slabs.subarray(0, 100),
    "notes.txt": Buffer.from("#version 450"),
    "twin.spv": slabs,
  };

  it.each(["form", "zip"])(
    "takes a %s, lets bad files fail alone, and streams progress and the archive",
    async (sort) => {
      const { url, http, work } = await startApi(form);
      const body = sort === "form" ? formOf(files) : new Uint8Array(zipOf(files));
      const accepted = await fetch(`${url}/v1/batches?name=nightly&label=commit:9f`, { method: "POST", body });
      const path = accepted.headers.get("location") as string;
      expect([accepted.status, await accepted.json()]).toMatchObject([
        202,
        { state: "running", name: "nightly", labels: { commit: "9f" }, counts: { total: 5, queued: 4, failed: 1 } },
      ]);

      const [events, early] = [await fetch(`${url}${path}/events`), download(`${url}${path}/archive`)];
      work();
      const sent = [...(await events.text()).matchAll(/event: (\w+)\ndata: (.*)\n\n/g)];
      const { items, ...batch } = (await http.get(path).expect(200)).body;
      expect([sent[0][1], JSON.parse(sent[0][2]).counts.queued]).toEqual(["progress", 4]);
      expect([sent.at(-1)?.[1], JSON.parse(sent.at(-1)?.[2] ?? "")]).toEqual(["done", batch]);

      const outputs = [slabs, repack, slabs].map((module) => optimize(module).module);
      expect(batch).toMatchObject({
        state: "finished",
        counts: { queued: 0, running: 0, succeeded: 3, failed: 2 },
        totals: {
          input: { bytes: 2 * slabs.length + repack.length },
          output: { bytes: Buffer.concat(outputs).length },
        },
      });
      expect(items.map(({ name, error }: { name: string; error?: { code: string } }) => [name, error?.code])).toEqual([
        ["a/slabs.spv", undefined],
        ["b/é <b>.spv", undefined],
        ["cut.spv", "malformed-module"],
        ["notes.txt", "not-a-module"],
        ["twin.spv", undefined],
      ]);

      const archive = await early;
      expect([...archive.keys()]).toEqual([
        ...["a/slabs.spv", "b/é <b>.spv"].flatMap((name) => [`modules/${name}`, `reports/${name}.json`]),
        ...["errors/cut.spv.json", "errors/notes.txt.json", "modules/twin.spv", "reports/twin.spv.json", "batch.json"],
      ]);
      expect(archive.get("modules/b/é <b>.spv")).toEqual(Buffer.from(outputs[1]));
      expect(json(archive.get("reports/twin.spv.json")).output.sha256).toBe(sha256(outputs[2]));
      expect(json(archive.get("errors/cut.spv.json"))).toEqual(items[2].error);
      expect(json(archive.get("batch.json"))).toEqual({ ...batch, items });
      const brief = await download(`${url}${path}/archive?reports=brief`);
      const { input, output } = json(archive.get("reports/twin.spv.json"));
      expect([...brief.keys()]).toEqual([...archive.keys()]);
      expect(json(brief.get("reports/twin.spv.json"))).toEqual({ input, output });
      expect((await http.get(`/v1/jobs/${items[1].id}/module`).expect(200)).body).toEqual(Buffer.from(outputs[1]));
    },
  );

  it("serves a repeat from the cache, pages its items, and analyzes", async () => {
    const { url, post, job } = await startService(form);
    await job((await post("/v1/batches", zipOf(files))).headers.location, 30);
    const { location } = (await post("/v1/batches", zipOf(files))).headers;
    expect((await job(location, 30)).totals.cached).toBe(3);
    const names = async (query: string) =>
      (await job(`${location}?${query}`)).items.map((item: { name: string }) => item.name);
    expect(await names("offset=2&limit=2")).toEqual(["cut.spv", "notes.txt"]);
    expect(await names("state=succeeded&offset=1")).toEqual(["b/é <b>.spv", "twin.spv"]);
    expect([await names("limit=0"), await names("offset=9")]).toEqual([[], []]);
    expect([...(await download(`${url}${location}/archive?reports=false`)).keys()].join()).not.toContain("reports/");

    const analysis = (await post("/v1/batches?kind=analyze", zipOf({ "a.spv": slabs }))).headers.location;
    const archive = await download(`${url}${analysis}/archive`);
    expect([...archive.keys()]).toEqual(["reports/a.spv.json", "batch.json"]);
    expect(json(archive.get("reports/a.spv.json")).analysis.findings).not.toEqual([]);
  });

  it("cancels what is unfinished, then deletes the batch with its items", async () => {
    const { url, http, post, job, backend } = await startApi(form);
    const { location } = (await post("/v1/batches", zipOf(files))).headers;
    const { items } = await job(location);
    const waiting = job(location, 30);
    await expectProblem(http.delete(`/v1/jobs/${items[3].id}`), 400, "bad-request", location);
    const { body } = await http.delete(location).expect(200);
    expect(body).toMatchObject({ state: "cancelled", counts: { cancelled: 4, failed: 1, queued: 0 } });
    expect((await waiting).state).toBe("cancelled");
    expect(json((await download(`${url}${location}/archive`)).get("errors/twin.spv.json")).code).toBe("job-cancelled");

    await http.post(`${location}/cancel`).expect(200, body);
    await http.delete(location).expect(204);
    for (const part of ["", "/events", "/archive"])
      await expectProblem(http.get(location + part), 404, "not-found", "no such batch");
    expect(await backend.queue.counts()).toEqual({ stored: 0, unfinished: 0 });
  });

  it.each(["before", "during"])("does not wait for streams that are asked for %s a shutdown", async (when) => {
    const { app, url, post, backend } = await startApi(form);
    const { location } = (await post("/v1/batches", zipOf(files))).headers;
    const getBatch = backend.queue.getBatch.bind(backend.queue);
    const reads = vi.spyOn(backend.queue, "getBatch").mockImplementation(async (ref) => {
      if (when === "during") await eventually(() => expect(app.server.listening).toBe(false));
      return getBatch(ref);
    });
    const archive = fetch(`${url}${location}/archive`);
    await eventually(() => expect(reads).toHaveBeenCalledOnce());
    const events = fetch(`${url}${location}/events`);
    await (when === "before" ? events : eventually(() => expect(reads).toHaveBeenCalledTimes(2)));

    await app.close();
    expect(await (await events).text()).not.toContain("event: done");
    expect(await (await archive).json()).toMatchObject({ status: 503, code: "unavailable" });
  });

  it("takes the largest batch, and lists the jobs around it without its items", async () => {
    const service = await startService(form);
    const many = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`${i}.spv`, slabs]));
    await service.submit(slabs, "?name=before");
    const accepted = await fetch(`${service.url}/v1/batches?label=size:large`, {
      method: "POST",
      body: formOf(many(10_000)),
    });
    await service.post("/v1/batches", zipOf(many(3))).expect(202);
    await service.submit(slabs, "?name=after");

    const { counts, items } = await service.job(accepted.headers.get("location") as string, 30);
    expect([counts.succeeded, items.length, items[9999].name]).toEqual([10_000, 10_000, "9999.spv"]);
    expect((await service.http.get("/v1/jobs")).body).toMatchObject({ jobs: [{ name: "after" }, { name: "before" }] });
    expect((await service.http.get("/v1/batches?label=size:large")).body).toMatchObject({ batches: [{ counts }] });
    await expectProblem(service.post("/v1/batches", zipOf(many(10_001), 0)), 413, "limit-exceeded", "10000 files");
  });

  it("accepts all of a batch or none, within the limits of the queue", async () => {
    const service = await startApi(form, { SHADEROPT_MAX_QUEUED: "3" });
    await expectProblem(service.post("/v1/batches", zipOf(files)), 413, "limit-exceeded", "SHADEROPT_MAX_QUEUED");
    await service.post("/v1/batches", zipOf({ a: slabs, b: repack })).expect(202);
    await expectProblem(service.post("/v1/batches", zipOf({ a: slabs, b: repack })), 429, "queue-full", "Try again");
    expect(await service.backend.queue.counts()).toEqual({ stored: 2, unfinished: 2 });
  });

  it("soon frees the room that a refused batch took, but not what an accepted one shares with it", async () => {
    const { post, backend } = await startApi(form, { SHADEROPT_MAX_QUEUED: "1" });
    await post("/v1/batches", zipOf({ a: slabs, b: repack })).expect(413);
    await post("/v1/batches", zipOf({ a: slabs })).expect(202);
    expect(await backend.blobs.size()).toBe(slabs.length + repack.length);

    vi.setSystemTime(Date.now() + 12 * 60_000);
    onTestFinished(() => void vi.useRealTimers());
    await sweep(backend, readSettings({}).retentionSeconds * 1000);
    expect(await backend.blobs.size()).toBe(slabs.length);
  });
});
