import { setTimeout } from "node:timers/promises";
import supertest from "supertest";
import { expect, it } from "vitest";
import { compilers } from "../http/service.js";
import { eventually } from "../jobs/fixtures.js";
import { describeRedis, embedded } from "../jobs/forms.js";
import { describeWith, expectValid, loadCase } from "../support/index.js";
import { daemon, shaderopt } from "./command.js";

const bytes = "application/octet-stream";

describeWith(compilers, "shaderopt serve", () => {
  const input = loadCase("byte-slabs");

  it("listens on loopback, keeps its jobs through a kill, and stops cleanly on SIGTERM", async () => {
    const env = await embedded();
    const first = await daemon("serve", env);
    expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    const { headers } = await supertest(first.url).post("/v1/jobs").type(bytes).send(input).expect(202);
    await first.stop("SIGKILL");

    const second = await daemon("serve", env);
    const http = supertest(second.url);
    expect((await http.get(`${headers.location}?wait=30`)).body.state).toBe("succeeded");
    expectValid(input, (await http.get(`${headers.location}/module`)).body);
    expect(await second.stop("SIGTERM")).toMatchObject({ status: 0, stderr: "" });
  });

  it("says why it cannot start", async () => {
    const env = await embedded();
    const { url } = await daemon("serve", env);
    const refusals = await Promise.all([
      shaderopt(["serve"], { env }),
      shaderopt(["serve"], { env: { ...(await embedded()), PORT: new URL(url).port } }),
      shaderopt(["serve"], { env: { PORT: "http" } }),
      shaderopt(["worker"]),
      shaderopt(["serve"], { env: { ...(await embedded()), HOST: "0.0.0.0" } }),
    ]);
    const reasons = [
      /another shaderopt is using it/,
      /already in use.*PORT/,
      /^error: PORT/,
      /set REDIS_URL/,
      /needs keys/,
    ];
    expect(refusals).toMatchObject(reasons.map((reason) => ({ status: 2, stderr: expect.stringMatching(reason) })));
  });
});

describeRedis("shaderopt serve with shaderopt worker", compilers, (form) => {
  const input = loadCase("byte-slabs");

  it("runs jobs only in workers, and answers a waiting caller before it stops", async () => {
    const env = await form();
    const [api, otherApi] = await Promise.all([daemon("serve", env), daemon("serve", env)]);
    const jobs = async () => (await supertest(otherApi.url).get("/v1/jobs")).body.jobs;
    const answer = fetch(`${api.url}/v1/optimize`, {
      method: "POST",
      headers: { accept: bytes },
      body: new Uint8Array(input),
    });
    await eventually(async () => expect(await jobs()).toHaveLength(1));
    const stopped = api.stop("SIGTERM");
    await setTimeout(200);
    expect(await jobs()).toMatchObject([{ state: "queued" }]);

    const worker = await daemon("worker", { ...env, SHADEROPT_WORKER_PORT: "0" });
    expectValid(input, new Uint8Array(await (await answer).arrayBuffer()));
    await supertest(worker.url)
      .get("/metrics")
      .expect(200, /^shaderopt_job_seconds_count{kind="optimize"} 1$/m);
    await supertest(worker.url).get("/healthz").expect(200);
    await supertest(worker.url).get("/v1/jobs").expect(404);
    expect(await stopped).toMatchObject({ status: 0, stderr: "" });
    expect(await worker.stop("SIGTERM")).toMatchObject({ status: 0, stderr: "" });
  });
});
