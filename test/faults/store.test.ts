import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import PQueue from "p-queue";
import { optimize } from "shaderopt";
import { expect, it } from "vitest";
import { withRedis } from "../jobs/forms.js";
import { describeWith } from "../support/index.js";
import { residentMb, until } from "./processes.js";
import {
  describeBothForms,
  slow,
  stallEngines,
  startEmbedded,
  startOnRedis,
  testFarm,
  untilRunning,
} from "./setups.js";
import { type Accepted, Caller, moduleMaker } from "./workload.js";

const refusal = (status: number, code: string, detail: string) => ({
  status,
  retryAfter: expect.stringMatching(/^\d+$/),
  json: { code, detail: expect.stringContaining(detail) },
});

describeBothForms("a service under pressure", (start) => {
  it("answers overload with 429 or 503, and its memory stays level", slow, async () => {
    const { api, worker, caller } = await start({ SHADEROPT_MAX_QUEUED: "20", SHADEROPT_UPLOAD_MB: "16" });
    const next = moduleMaker(3000);
    stallEngines(worker);
    const answers: Awaited<ReturnType<Caller["once"]>>[] = [];
    const senders = new PQueue({ concurrency: 100 });
    const send = async () => void answers.push(await caller.once("/v1/jobs", next()));
    /** Sends 400 MB, and gives the most memory that the server had meanwhile. */
    const flood = async () => {
      const samples: number[] = [];
      senders.on("completed", () => samples.push(residentMb(api.pid)));
      await senders.addAll(new Array(Math.ceil(400e6 / next().length)).fill(send));
      return Math.max(...samples);
    };
    const first = await flood();
    expect(await flood()).toBeLessThan(first + 100);

    const refused = answers.filter(({ status }) => status !== 202);
    expect(answers.length - refused.length).toBe(20);
    expect(refused.filter(({ status, retryAfter }) => ![429, 503].includes(status) || !retryAfter)).toEqual([]);
    expect((await caller.once("/readyz")).status).toBe(200);
  });

  it("refuses work at its size cap, and evicts nothing", slow, async () => {
    const { caller } = await start({ SHADEROPT_STORE_MB: "1" });
    const next = moduleMaker(300);
    const accepted: Accepted[] = [];
    for (let module = next(); ; module = next()) {
      const answer = await caller.once("/v1/jobs", module);
      if (answer.status !== 202) {
        expect(answer).toMatchObject(refusal(503, "store-full", "SHADEROPT_STORE_MB"));
        break;
      }
      expect(accepted.push({ id: answer.json.id, module }) * module.length).toBeLessThanOrEqual(2 ** 20);
    }
    expect(accepted.length).toBeGreaterThan(2);
    for (const job of accepted) await caller.collect(job);
  });

  it("forgets finished jobs after the retention, and unfinished ones never", slow, async () => {
    const { worker, caller } = await start({ SHADEROPT_RETENTION_SECONDS: "3", SHADEROPT_MAX_JOBS: "3" });
    const next = moduleMaker();
    const finished = await caller.submit(next());
    const { finishedAt } = await caller.ended(finished);
    const [engine] = stallEngines(worker);
    const waiting = [await caller.submit(next()), ...(await caller.submitBatch([next()])).items];

    await until("it expires", async () => (await caller.once(`/v1/jobs/${finished.id}`)).status === 404);
    expect(Date.now() - Date.parse(finishedAt)).toBeGreaterThanOrEqual(3000);
    waiting.push(await caller.submit(next()));
    expect(await caller.once("/v1/jobs", next())).toMatchObject(refusal(503, "store-full", "SHADEROPT_MAX_JOBS"));
    await setTimeout(3000);
    process.kill(engine, "SIGCONT");
    await Promise.all(waiting.map((job) => caller.collect(job)));
  });
});

async function expectDamageFound(caller: Caller, overwrite: (name: string, bytes: Buffer) => unknown) {
  const job = await caller.submit(moduleMaker()());
  await caller.collect(job);
  const output = Buffer.from(optimize(job.module).module);
  const name = hash("sha256", output);
  output[100] ^= 1;
  await overwrite(name, output);
  expect(await caller.once(`/v1/jobs/${job.id}/module`)).toMatchObject({ status: 410, json: { code: "result-lost" } });
  expect(await caller.collect(await caller.submit(job.module))).toMatchObject({ cached: false });
}

describeWith(["glslang", "redis"], "a corrupt blob is never served, and is computed again", () => {
  it("embedded", slow, async () => {
    const SHADEROPT_DATA_DIR = testFarm().folder();
    const { caller } = await startEmbedded({ SHADEROPT_DATA_DIR });
    await expectDamageFound(caller, (name, bytes) => writeFileSync(join(SHADEROPT_DATA_DIR, "blobs", name), bytes));
  });

  it("on Redis", slow, async () => {
    const { env, caller } = await startOnRedis();
    await expectDamageFound(caller, (name, bytes) =>
      withRedis(env.REDIS_URL, (r) => r.set(`shaderopt:blob:${name}`, bytes)),
    );
  });
});

describeWith(["glslang"], "a full disk", () => {
  // The disk is a tmpfs that only the server's own mount namespace sees.
  const unshare = ["unshare", "--map-root-user", "--mount"];
  const canMount = spawnSync(unshare[0], [...unshare.slice(1), "true"]).status === 0;

  it.runIf(canMount)("gives a clear error, leaves no half-written blob, and costs no accepted job", slow, async () => {
    const farm = testFarm();
    const folder = farm.folder();
    const through = [...unshare, "sh", "-c", 'mount -t tmpfs -o size=32m none "$0" && exec "$@"', folder];
    const api = await farm.serve({ SHADEROPT_DATA_DIR: folder }, { through });
    const [caller, next, disk] = [new Caller(api), moduleMaker(1000), `/proc/${api.pid}/root${folder}`];
    const [engine] = stallEngines(api);
    const accepted = await caller.submit(next());
    await untilRunning(caller, accepted);

    const { bavail, bsize } = statfsSync(disk);
    writeFileSync(join(disk, "filler"), Buffer.alloc(bavail * bsize - 20_000));
    expect(await caller.once("/v1/jobs", next())).toMatchObject(
      refusal(503, "store-full", "disk of SHADEROPT_DATA_DIR"),
    );
    expect((await caller.once("/readyz")).status).toBe(503);
    process.kill(engine, "SIGCONT");
    await until("its result cannot be stored", () => api.log.includes("will be tried again"));
    const blobs = readdirSync(join(disk, "blobs"));
    expect(blobs).toContain(hash("sha256", accepted.module));
    expect(blobs.map((name) => hash("sha256", readFileSync(join(disk, "blobs", name))))).toEqual(blobs);

    rmSync(join(disk, "filler"));
    await caller.collect(accepted);
    await caller.collect(await caller.submit(next()));
  });
});
