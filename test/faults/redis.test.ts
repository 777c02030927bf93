import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { sweep } from "../../src/jobs/retention.js";
import { newJob } from "../jobs/fixtures.js";
import { open, withRedis } from "../jobs/forms.js";
import { describeWith, startRedis } from "../support/index.js";
import { run } from "../support/tools.js";
import { until } from "./processes.js";
import { slow, stallEngines, startOnRedis, testFarm, untilRunning, within } from "./setups.js";
import { batchOf, Caller, moduleMaker } from "./workload.js";

describeWith(["glslang", "redis"], "an outage of Redis", () => {
  const next = moduleMaker();

  async function expectRefusals(caller: Caller, code: string) {
    const requests = [
      ["/v1/jobs", next()],
      ["/v1/optimize", next()],
      ["/v1/batches", batchOf([next()])],
      ["/readyz"],
    ] as const;
    await Promise.all(
      requests.map(async ([path, body]) => {
        const answer = await within(2, () => caller.once(path, body));
        expect(answer, path).toMatchObject({ status: 503, retryAfter: expect.stringMatching(/^\d+$/), json: { code } });
      }),
    );
    for (const path of ["/healthz", "/metrics"]) expect((await within(2, () => caller.once(path))).status).toBe(200);
  }

  async function expectRecovery(caller: Caller) {
    await caller.ask("/readyz");
    await caller.collect(await caller.submit(next()));
  }

  it("at the start gives 503, and then passes", slow, async () => {
    const farm = testFarm();
    const redis = await farm.redis();
    await redis.server.stop();
    const [api] = await Promise.all([farm.serve(redis.env), farm.worker(redis.env)]);
    await expectRefusals(new Caller(api), "unavailable");
    await redis.start();
    await expectRecovery(new Caller(api));
  });

  it.each(["dead", "frozen", "full"])("that is %s gives 503, and costs no accepted job", slow, async (fault) => {
    const { redis, env, worker, caller } = await startOnRedis();
    const limitMemory = (bytes: number) =>
      withRedis(env.REDIS_URL, (client) => client.config("SET", "maxmemory", bytes));
    const [begin, end] = {
      dead: [() => redis.server.stop(), () => redis.start()],
      frozen: [() => process.kill(redis.server.pid, "SIGSTOP"), () => process.kill(redis.server.pid, "SIGCONT")],
      full: [() => limitMemory(1), () => limitMemory(0)],
    }[fault]!;
    const [engine] = stallEngines(worker);
    const [running, queued] = [await caller.submit(next()), await caller.submit(next())];
    await untilRunning(caller, running);

    await begin();
    await expectRefusals(caller, fault === "full" ? "store-full" : "unavailable");
    // The running job now ends with nowhere to store its result.
    process.kill(engine, "SIGCONT");
    await until("the worker gives up on storing it", () => worker.log.includes("will be tried again"));
    if (fault === "full") expect((await caller.once(`/v1/jobs/${queued.id}`)).status).toBe(200);
    await end();

    for (const job of [running, queued]) await caller.collect(job);
    await expectRecovery(caller);
  });

  it("that is full does not stop the sweep that would make room", async () => {
    const { env } = await testFarm().redis();
    const backend = await open(env);
    const [input, unused] = await Promise.all(["input", "unused"].map((text) => backend.blobs.put(Buffer.from(text))));
    const job = newJob("a", { task: { kind: "diff", inputs: [input] } });
    await backend.queue.add(job);
    // As when Redis fills between storing a job and dispatching it.
    await backend.dispatcher!.bull.remove(job.id);
    await withRedis(env.REDIS_URL, (redis) => redis.config("SET", "maxmemory", 1));

    vi.setSystemTime(Date.now() + 3_600_000);
    onTestFinished(() => void vi.useRealTimers());
    await sweep(backend, 1000);
    expect([await backend.blobs.get(input), await backend.blobs.get(unused)]).toEqual([
      Buffer.from("input"),
      undefined,
    ]);
  });

  it.each(["SIGKILL", "SIGSTOP"] as const)("by %s does not hold up SIGTERM", slow, async (signal) => {
    const { redis, api, worker, caller } = await startOnRedis();
    await expectRecovery(caller);
    process.kill(redis.server.pid, signal);
    expect(await within(10, () => Promise.all([api.stop("SIGTERM"), worker.stop("SIGTERM")]))).toEqual([0, 0]);
  });
});

describeWith(["glslang", "redis", "openssl"], "Redis with a password, over TLS", () => {
  it("works from its URL, only with a trusted certificate, and the password is never logged", slow, async () => {
    const farm = testFarm();
    const cwd = farm.folder();
    const [key, certificate] = [join(cwd, "key.pem"), join(cwd, "certificate.pem")];
    const subject = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 ${subject}`;
    run("openssl", [...request.split(" "), "-keyout", key, "-out", certificate]);
    const password = "hunter2@:/#%";
    const redis = await startRedis({ tls: { key, certificate }, flags: ["--requirepass", password] });
    onTestFinished(() => redis.stop());
    const settings = (password: string, NODE_EXTRA_CA_CERTS = certificate) => {
      const REDIS_URL = `rediss://:${encodeURIComponent(password)}@127.0.0.1:${redis.port}/3`;
      return { REDIS_URL, NODE_EXTRA_CA_CERTS, LOG_LEVEL: "trace" };
    };

    const daemons = await Promise.all([
      farm.serve(settings(password)),
      farm.serve(settings(password, "")),
      farm.serve(settings("hunter2")),
      farm.worker(settings(password)),
      farm.worker(settings("hunter2")),
    ]);
    const [api, distrustful, mistaken] = daemons;
    const caller = new Caller(api);
    await caller.collect(await caller.submit(moduleMaker()()));
    for (const [node, reason] of [
      [distrustful, "self-signed certificate"],
      [mistaken, "WRONGPASS"],
    ] as const) {
      expect((await new Caller(node).once("/readyz")).status).toBe(503);
      await until(`the log says ${reason}`, () => node.log.includes(reason));
    }
    for (const { log, running } of daemons) expect([running, /.*hunter2.*/.exec(log)?.[0]]).toEqual([true, undefined]);
  });
});
