// npm run bench:interfaces. See docs/testing.md.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { formOf } from "../http/zips.js";
import { makeTempFolder } from "../support/folders.js";
import { requireTools } from "../support/install.js";
import { pathOf } from "../support/tools.js";
import { corpusCommand, isDxilSet, listOf, selectedSets } from "./arguments.js";
import { remembered } from "./cache.js";
import { conditions } from "./measure.js";
import { runPeer } from "./peer.js";
import {
  ask,
  cpuMsOf,
  execute,
  forms,
  medianMs,
  peakMb,
  percentile,
  shaderopt,
  wallMs,
  withService,
} from "./services.js";
import { printTable } from "./table.js";

const parts = { corpus: wholeCorpus, batch: oneBatch, latency, start };
const names = Object.keys(parts) as (keyof typeof parts)[];
const command = corpusCommand("bench:interfaces")
  .description("Times the command and both forms of the service by the wall clock, beside spirv-opt -O.")
  .option("--parts <names>", `any of ${names.join(", ")}`, listOf(names), names)
  .parse();
const sets = selectedSets(command);
const spirv = sets.filter((set) => !isDxilSet(set)).flatMap(({ files }) => files);
const temp = makeTempFolder();
process.once("exit", () => rmSync(temp, { recursive: true }));

const seconds = (ms: number) => (ms / 1000).toFixed(2);
const nearest = (bytes: number) =>
  spirv.map((file) => ({ file, off: Math.abs(statSync(file).size - bytes) })).sort((a, b) => a.off - b.off)[0].file;
const formOfAll = (files: string[]) =>
  formOf(Object.fromEntries(files.map((file, i) => [`${i}-${basename(file)}`, readFileSync(file)])));

async function wholeCorpus() {
  const inputs = join(temp, "in");
  mkdirSync(inputs);
  // xargs gives up when a program crashes, so what spirv-opt fails on is left out.
  const works = await remembered([conditions(), ...spirv], () => runPeer(spirv, ["-O"]).map(({ output }) => !!output));
  const files = spirv.filter((_, i) => works[i]);
  files.forEach((file, i) => copyFileSync(file, join(inputs, `${i}.spv`)));
  const pairs = join(temp, "pairs");
  const rows: Record<string, string | number>[] = [];
  let peerMs: number | undefined;
  async function time(through: string, commandFor: (out: string) => string[]) {
    const out = join(temp, `out${rows.length}`);
    mkdirSync(out);
    const ms = await wallMs(() => execute(commandFor(out)));
    peerMs ??= ms;
    rows.push({
      through,
      outputs: readdirSync(out).length,
      seconds: seconds(ms),
      "times faster": (peerMs / ms).toFixed(1),
    });
  }

  const cores = availableParallelism();
  await time(`xargs -P${cores} spirv-opt -O`, (out) => {
    writeFileSync(pairs, files.map((_, i) => `${inputs}/${i}.spv\0-o\0${out}/${i}.spv\0`).join(""));
    return ["xargs", "-0", "-a", pairs, "-n3", `-P${cores}`, pathOf("spirv-opt"), "-O"];
  });
  const optimize =
    (...flags: string[]) =>
    (out: string) => [...shaderopt, "optimize", inputs, "-o", out, "-q", ...flags];
  await time("the command", optimize());
  for (const form of forms) {
    await withService(form, async ({ api }) => {
      await time(`${form}, just started`, optimize("--server", api.url));
      await time(`${form}, from the cache`, optimize("--server", api.url));
      await time(`${form}, warm, --no-cache`, optimize("--server", api.url, "--no-cache"));
    });
  }
  printTable(rows);
}

/** What a batch of every module, DXIL too, costs each process. */
async function oneBatch() {
  const files = sets.flatMap((set) => set.files);
  const rows: Record<string, string | number>[] = [];
  for (const form of forms) {
    await withService(form, async ({ api, pids, engines }) => {
      const roles = [
        ...Object.entries(pids).map(([role, pid]) => [role, [pid]] as const),
        ["engines", engines()] as const,
      ];
      const spent = () => roles.map(([, ids]) => ids.map(cpuMsOf).reduce((a, b) => a + b));
      async function run() {
        const before = spent();
        const { id } = JSON.parse(String(await ask(`${api.url}/v1/batches?cache=false`, formOfAll(files))));
        await ask(`${api.url}/v1/batches/${id}/archive`);
        const { counts } = JSON.parse(String(await ask(`${api.url}/v1/batches/${id}?limit=0`)));
        if (counts.succeeded !== files.length) throw new Error(`Not all succeeded: ${JSON.stringify(counts)}`);
        return spent().map((ms, i) => ((ms - before[i]) / files.length).toFixed(2));
      }
      const cold = await run();
      const peaks = roles.map(([, ids]) => Math.round(Math.max(...ids.map(peakMb))));
      const warm = await run();
      roles.forEach(([role], i) =>
        rows.push({
          form,
          process: role,
          "CPU ms a job, cold": cold[i],
          warm: warm[i],
          "peak MB, first batch": peaks[i],
        }),
      );
    });
  }
  console.log(`${files.length} modules as one batch:\n`);
  printTable(rows);
}

const idleRequests = 301;

async function latency() {
  const file = nearest(50_000);
  const module = readFileSync(file);
  const peerMs = await medianMs(21, () => execute([pathOf("spirv-opt"), "-O", file, "-o", join(temp, "one.spv")]));
  const rows = [];
  for (const form of forms) {
    const row = await withService(form, async ({ api, pids }) => {
      const request = () => ask(`${api.url}/v1/optimize?cache=false`, module);
      await medianMs(100, request);
      const redisMs = () => (pids.Redis ? cpuMsOf(pids.Redis) : NaN);
      const redisBefore = redisMs();
      const idleMs = await medianMs(idleRequests, request);
      const idle = {
        "idle, median ms": idleMs.toFixed(1),
        "Redis's CPU ms": ((redisMs() - redisBefore) / idleRequests).toFixed(2).replace("NaN", "-"),
      };
      const { id } = JSON.parse(String(await ask(`${api.url}/v1/batches`, formOfAll(spirv))));
      let running = true;
      const ended = ask(`${api.url}/v1/batches/${id}/events`).finally(() => (running = false));
      const samples = [];
      while (running) samples.push(await wallMs(request));
      await ended;
      const [median, p99] = [0.5, 0.99].map((share) => percentile(samples, share).toFixed(0));
      return { ...idle, "beside a batch, median": median, p99, requests: samples.length };
    });
    rows.push({ form, ...row });
  }
  console.log(`${basename(file)}, ${module.length} bytes. One spirv-opt process takes ${peerMs.toFixed(1)} ms.\n`);
  printTable(rows);
}

async function start() {
  const [file, empty] = [nearest(4000), join(temp, "empty.mjs")];
  writeFileSync(empty, "");
  const rows = [
    { what: "an empty Node script", ms: await medianMs(21, () => execute([process.execPath, empty])) },
    {
      what: `optimize, ${statSync(file).size} bytes`,
      ms: await medianMs(21, () => execute([...shaderopt, "optimize", file, "-o", join(temp, "one.spv")])),
    },
  ];
  for (const form of forms) {
    await withService(form, async ({ api }) => {
      const samples = [];
      while (samples.length < 7) {
        await api.stop("SIGTERM");
        samples.push(await wallMs(() => api.start().then(() => ask(`${api.url}/readyz`))));
      }
      rows.push({ what: `serve, ${form}, until ready`, ms: percentile(samples, 0.5) });
    });
  }
  printTable(rows.map(({ what, ms }) => ({ what, "median ms": ms.toFixed(0) })));
}

await requireTools(["spirv-tools", "redis"]);
console.log(`${conditions()}\n${spirv.length} SPIR-V modules\n`);
for (const name of command.opts<{ parts: typeof names }>().parts) await parts[name]();
