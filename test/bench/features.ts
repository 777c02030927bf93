// npm run bench:features. See docs/testing.md.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { analyze, optimize } from "shaderopt";
import { formOf } from "../http/zips.js";
import { makeTempFolder } from "../support/folders.js";
import { requireTools } from "../support/install.js";
import { spirvDis } from "../support/shaders.js";
import { positiveInteger } from "./arguments.js";
import { compiledProgram, linkedPrograms, smallFiles } from "./generated.js";
import { conditions, measureProcess } from "./measure.js";
import { ask, medianMs, type Service, shaderopt, wallMs, withService } from "./services.js";
import { printTable } from "./table.js";

const { seed, match } = new Command("bench:features")
  .description("Times every feature through every interface, on generated shaders of one size and of ten times that.")
  .option("--seed <n>", "another seed gives other shaders", positiveInteger, 2027)
  .option("--match <regexp>", "only these features", (text) => new RegExp(text), /./)
  .parse()
  .opts<{ seed: number; match: RegExp }>();

const statements = [200, 2000];
const maxGrowth = 15;
const options =
  "preset=speed preset=size preset=none skip=unroll-loops target=amd packing=shift bounds=assume math=relaxed int64=lower strip=debug interface=trim allow=Int8,Int16 detail=full verify=true";

interface Feature {
  name: string;
  kind: "optimize" | "analyze";
  query: string;
  /** Makes the input from a binary. */
  prepare?: (module: Buffer) => Buffer;
}

const features: Feature[] = [
  ...options.split(" ").map((query) => ({ name: query, kind: "optimize" as const, query })),
  { name: "analyze", kind: "analyze", query: "" },
];
const assembly: Feature = {
  name: "assembly input",
  kind: "optimize",
  query: "",
  prepare: (module) => Buffer.from(spirvDis(module)),
};

/** Two figures, and how much larger the second is. */
function growth([small, large]: number[]) {
  if (large / small > maxGrowth) process.exitCode = 1;
  return `${small.toFixed(small < 10 ? 1 : 0)}, ${large.toFixed(0)} (${(large / small).toFixed(1)}${large / small > maxGrowth ? "!" : ""})`;
}

/** The larger input goes first, and warms what the smaller needs too. */
async function timeBoth<Input>(inputs: Input[], work: (input: Input) => unknown) {
  await work(inputs[1]);
  const large = await medianMs(3, () => work(inputs[1]));
  return growth([await medianMs(7, () => work(inputs[0])), large]);
}

async function engineRow(
  { name, kind, query, prepare = (module) => module }: Feature,
  modules: Buffer[],
  services: Record<string, Service>,
) {
  const inputs = modules.map(prepare);
  const given = Object.fromEntries(new URLSearchParams(query));
  const flags = Object.entries(given).flatMap(([option, value]) =>
    value === "true" ? `--${option}` : [`--${option}`, value],
  );
  const runs = [];
  for (const input of inputs) {
    writeFileSync(join(temp, "in"), input);
    const line = [...shaderopt, kind, join(temp, "in"), "-o", join(temp, "out"), ...flags];
    let peakMb = 0;
    runs.push({ ms: await wallMs(() => ({ peakMb } = measureProcess(line))), peakMb });
  }
  const row: Record<string, string> = {
    feature: name,
    library: await timeBoth(inputs, (input) => ({ optimize, analyze })[kind](input, given)),
    command: growth(runs.map(({ ms }) => ms)),
    "its peak MB": growth(runs.map(({ peakMb }) => peakMb)),
  };
  for (const [form, { api }] of Object.entries(services)) {
    row[form] = await timeBoth(inputs, (input) => ask(`${api.url}/v1/${kind}?cache=false&${query}`, input));
  }
  return row;
}

const json = async (url: string, body?: Uint8Array | FormData) => JSON.parse(String(await ask(url, body)));

/** What only the service does. A diff is cached, so it is timed once. */
async function serviceColumn({ api: { url } }: Service, formats: Record<string, Buffer[]>) {
  const column: Record<string, number[]> = {};
  const note = (name: string, ms: number) => (column[name] ??= []).push(ms);
  for (const size of [0, 1]) {
    for (const [format, modules] of Object.entries(formats)) {
      const { id } = await json(`${url}/v1/optimize?detail=full`, modules[size]);
      note(`diff, ${format}`, await wallMs(() => ask(`${url}/v1/jobs/${id}/diff?context=all`)));
      note(`full report, ${format}`, await medianMs(5, () => ask(`${url}/v1/jobs/${id}/report`)));
    }
  }
  const [tiny] = Object.values(smallFiles(1));
  for (const count of [1000, 10_000]) {
    const form = formOf(smallFiles(count, count));
    let batch = "";
    note(
      "batch, until accepted",
      await wallMs(async () => (batch = `${url}/v1/batches/${(await json(`${url}/v1/batches`, form)).id}`)),
    );
    note("batch, until done", await wallMs(() => ask(`${batch}/events`)));
    note("batch, its items", await medianMs(3, () => ask(batch)));
    note("batch, its archive", await wallMs(() => ask(`${batch}/archive`)));
    await Promise.all(
      Array.from({ length: 10 }, async () => {
        for (let i = 0; i < count / 10; i++) await ask(`${url}/v1/jobs`, tiny);
      }),
    );
    note("job list, a page", await medianMs(5, () => ask(`${url}/v1/jobs`)));
    note("job list, filtered to nothing", await medianMs(5, () => ask(`${url}/v1/jobs?label=no:such`)));
    note("dashboard history", await medianMs(5, () => ask(`${url}/v1/stats?hours=168`)));
  }
  return column;
}

await requireTools(["spirv-tools", "glslang", "dxc", "redis", "gnu-time"]);
const temp = makeTempFolder();
process.once("exit", () => rmSync(temp, { recursive: true }));
const formats = {
  "SPIR-V": [1, 10].map((copies) => linkedPrograms(seed, copies)),
  DXIL: await Promise.all(statements.map((count) => compiledProgram(seed, count))),
};
console.log(
  `${conditions()}\nWall ms for the small input, the large one, and (their ratio). "!" marks one over ${maxGrowth}.\n`,
);

await withService("embedded", (embedded) =>
  withService("Redis", async (Redis) => {
    for (const [format, modules] of Object.entries(formats)) {
      const rows = [];
      for (const feature of [...features, ...(format === "DXIL" ? [] : [assembly])].filter(({ name }) =>
        match.test(name),
      )) {
        rows.push(await engineRow(feature, modules, { embedded, Redis }));
      }
      console.log(`${format} of ${modules.map(({ length }) => Math.round(length / 1000)).join(" and ")} KB:\n`);
      if (rows.length > 0) printTable(rows);
    }
    if (!match.test("service")) return;
    const columns = [await serviceColumn(embedded, formats), await serviceColumn(Redis, formats)];
    console.log("The same shaders, and 1,000 and 10,000 jobs:\n");
    printTable(
      Object.keys(columns[0]).map((feature) => ({
        feature,
        embedded: growth(columns[0][feature]),
        Redis: growth(columns[1][feature]),
      })),
    );
  }),
);
