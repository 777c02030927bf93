// npm run check:soak. See docs/operations.md.
import { setTimeout } from "node:timers/promises";
import { Command, InvalidArgumentError } from "commander";
import { Redis } from "ioredis";
import { printTable } from "../bench/table.js";
import { Random } from "../random/random.js";
import { requireTools } from "../support/install.js";
import { type Daemon, Farm, residentMb } from "./processes.js";
import { Caller, moduleMaker } from "./workload.js";

function positive(text: string) {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Expected a number above 0.");
}

const { minutes, seed, rate } = new Command("check:soak")
  .description("Loads both forms of the service while killing their processes, and checks every job and the memory.")
  .option("--minutes <n>", "how long to send jobs", positive, 10)
  .option("--seed <n>", "chooses the jobs and the kills", positive, 1)
  .option("--rate <n>", "submissions a second, of which one in 50 is a batch of 50", positive, 20)
  .parse()
  .opts<{ minutes: number; seed: number; rate: number }>();

/** The store fills for as long as blobs are kept, which is this, a minute more, and the time to the next sweep. */
const retentionSeconds = 30;
/** Memory is judged after this part of the run, by the halves of the rest. */
const warmUp = 0.4;
const leastJudgedMinutes = 6;
const allowedGrowth = { ratio: 1.15, mb: 8 };

await requireTools(["glslang", "redis"]);
const [small, medium, large] = [2, 60, 3000].map((steps) => moduleMaker(steps));
const farm = new Farm();
process.once("SIGINT", () => process.exit(130));
const redis = await farm.redis();
const settings = { SHADEROPT_RETENTION_SECONDS: String(retentionSeconds) };
const env = { ...redis.env, ...settings };
// One process of each kind is spared, since one that keeps starting afresh cannot show a leak.
const [api, sparedApi, worker, sparedWorker, embedded] = await Promise.all([
  farm.serve(env),
  farm.serve(env),
  farm.worker(env),
  farm.worker(env),
  farm.serve(settings),
]);
const monitor = new Redis(env.REDIS_URL, { maxRetriesPerRequest: null }).on("error", () => undefined);

const start = performance.now();
const progress = () => (performance.now() - start) / (minutes * 60_000);
const faults: string[] = [];
const totals = { jobs: 0, bytes: 0 };
const kills: Record<string, number> = {};

async function send(caller: Caller, modules: Buffer[]) {
  if (modules.length === 1) await caller.collect(await caller.submit(modules[0]));
  else {
    const batch = await caller.submitBatch(modules);
    await caller.checkCounts(batch);
    await Promise.all(batch.items.map((item) => caller.collect(item)));
  }
  totals.jobs += modules.length;
  for (const { length } of modules) totals.bytes += length;
}

/** At a steady pace, so that a store that grows is not explained by a load that did. */
async function load() {
  const random = new Random(seed, "jobs");
  const callers = [new Caller(api, sparedApi), new Caller(api, sparedApi), new Caller(embedded)];
  const repeated = medium();
  const pick = () =>
    random.chance(0.1) ? repeated : (random.chance(0.005) ? large : random.pick([small, small, medium]))();
  const pending = new Set<Promise<unknown>>();
  for (let sent = 1; progress() < 1; sent++) {
    const sending = send(random.pick(callers), Array.from({ length: sent % 50 === 0 ? 50 : 1 }, pick))
      .catch((error: Error) => faults.push(error.message))
      .finally(() => pending.delete(sending));
    pending.add(sending);
    await setTimeout(Math.max(start + (sent * 1000) / rate - performance.now(), 0));
  }
  await Promise.all(pending);
}

async function strike() {
  const random = new Random(seed, "kills");
  const engineOf = (daemon: Daemon) => process.kill(daemon.engines[0], "SIGKILL");
  const onRedis = {
    "API node": () => api.restart(),
    worker: () => worker.restart(),
    "worker's engine": () => engineOf(worker),
    Redis: () => redis.restart(),
  };
  // There is one embedded server, so it is spared once memory is judged.
  const early = {
    ...onRedis,
    "embedded server": () => embedded.restart(),
    "embedded engine": () => engineOf(embedded),
  };
  while (progress() < 1) {
    for (const [name, kill] of random.shuffled(Object.entries(progress() < warmUp / 2 ? early : onRedis))) {
      await setTimeout(random.between(3000, 12_000));
      if (progress() >= 1) return;
      for (const { running, log } of [api, sparedApi, worker, sparedWorker, embedded]) {
        if (!running) throw new Error(`A process ended by itself:\n${log.slice(-2000)}`);
      }
      await kill();
      kills[name] = (kills[name] ?? 0) + 1;
    }
  }
}

const gauges: Record<string, () => number | Promise<number>> = {
  "API node": () => residentMb(sparedApi.pid),
  worker: () => residentMb(sparedWorker.pid),
  "worker's engine": () => residentMb(sparedWorker.engines[0]),
  "embedded server": () => residentMb(embedded.pid),
  "embedded engine": () => residentMb(embedded.engines[0]),
  "Redis's data": async () => Number(/used_memory:(\d+)/.exec(await monitor.info("memory"))?.[1]) / 2 ** 20,
};
const samples: { name: string; late: boolean; mb: number }[] = [];

async function watch() {
  await setTimeout(warmUp * minutes * 60_000);
  for (; progress() < 1; await setTimeout(1000)) {
    for (const [name, gauge] of Object.entries(gauges)) {
      // Only a process that is being started again has no reading.
      const mb = await Promise.resolve()
        .then(gauge)
        .catch(() => 0);
      if (mb > 0) samples.push({ name, late: progress() > (1 + warmUp) / 2, mb });
    }
  }
}

try {
  await Promise.all([load(), strike(), watch()]);
} finally {
  monitor.disconnect();
  await farm.close();
}

function meanMb(name: string, late: boolean) {
  const chosen = samples.filter((sample) => sample.name === name && sample.late === late);
  return chosen.reduce((sum, { mb }) => sum + mb, 0) / chosen.length;
}

const judged = minutes >= leastJudgedMinutes;
printTable(Object.entries(kills).map(([killed, times]) => ({ killed, times })));
printTable(
  Object.keys(gauges).map((name) => {
    const [earlier, later] = [meanMb(name, false), meanMb(name, true)];
    const flat = later <= earlier * allowedGrowth.ratio + allowedGrowth.mb;
    if (judged && !flat) faults.push(`The memory of ${name} grew`);
    return { memory: name, "earlier MB": Math.round(earlier), "later MB": Math.round(later) };
  }),
);
if (!judged)
  console.log(`Memory is not judged in under ${leastJudgedMinutes} minutes, since the store is still filling.`);
console.log(
  `${totals.jobs} jobs of ${Math.round(totals.bytes / 2 ** 20)} MB ended with the right bytes. Faults: ${faults.length}.`,
);
for (const fault of faults.slice(0, 20)) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
