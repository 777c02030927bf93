// npm run bench:dashboard. See docs/testing.md.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { dropFolder, launch, pageOptions } from "../dashboard/chromium.js";
import { formOf } from "../http/zips.js";
import { makeTempFolder } from "../support/folders.js";
import { requireTools } from "../support/install.js";
import { compiledProgram, smallFiles } from "./generated.js";
import { conditions } from "./measure.js";
import { ask, percentile, wallMs, withService } from "./services.js";
import { generate } from "./shapes.js";
import { printTable } from "./table.js";

const visits = 3;
const watchTasks = `window.longestTask = 0;
new PerformanceObserver((tasks) => {
  for (const { duration } of tasks.getEntries()) longestTask = Math.max(longestTask, duration);
}).observe({ type: "longtask" });`;

const post = async (url: string, body: Uint8Array | FormData): Promise<string> =>
  JSON.parse(String(await ask(url, body))).id;

/** One sample, in a new page with an empty cache. What `prepare` does is not timed. */
async function sample(work: (page: Page) => Promise<unknown>, prepare?: (page: Page) => Promise<unknown>) {
  const page = await browser.newPage(pageOptions);
  page.setDefaultTimeout(180_000);
  await page.addInitScript(watchTasks);
  await prepare?.(page);
  const ms = await wallMs(() => work(page));
  const taskMs = await page.evaluate<number>("longestTask");
  const { hash } = new URL(page.url());
  await page.close();
  return { ms, taskMs, hash };
}

function note(what: string, samples: { ms: number; taskMs: number }[]) {
  const median = (key: "ms" | "taskMs") =>
    Math.round(
      percentile(
        samples.map((each) => each[key]),
        0.5,
      ),
    );
  rows.push({ what, "wall ms": median("ms"), "longest task ms": median("taskMs") || "< 50" });
}

async function timePage(what: string, url: string, content: string) {
  const samples = [];
  while (samples.length < visits) {
    samples.push(await sample((page) => Promise.all([page.goto(url), page.locator(content).first().waitFor()])));
  }
  note(what, samples);
}

await requireTools(["spirv-tools", "glslang", "dxc", "chromium"]);
const modules = {
  "SPIR-V": [100_000, 1_000_000].map((bytes) => generate("branches", bytes)),
  DXIL: [await compiledProgram(1, 780), await compiledProgram(1, 7800)],
};
const temp = makeTempFolder();
process.once("exit", () => rmSync(temp, { recursive: true }));
const folder = join(temp, "shaders");
mkdirSync(folder);
for (const [name, bytes] of Object.entries(smallFiles(10_000))) writeFileSync(join(folder, name), bytes);

const rows: Record<string, string | number>[] = [];
const browser = await launch();
console.log(`${conditions()}, Chromium ${browser.version()}\n`);

await withService("embedded", async ({ api: { url } }) => {
  for (const [format, sizes] of Object.entries(modules)) {
    for (const module of sizes) {
      const id = await post(`${url}/v1/optimize?detail=full`, module);
      // The server makes a diff once, which `bench:features` times.
      await ask(`${url}/v1/jobs/${id}/diff?context=all`);
      const what = `job, ${format} of ${Math.round(module.length / 1000).toLocaleString("en")} KB`;
      await timePage(what, `${url}/#/jobs/${id}`, ".side-by-side code");
    }
  }

  async function timeUpload(what: string, give: (page: Page) => Promise<void>) {
    const result = await sample(
      (page) => Promise.all([give(page), page.getByRole("group", { name: "Ended" }).waitFor()]),
      (page) => page.goto(url),
    );
    note(what, [result]);
    return `${url}/v1${result.hash.slice(1)}`;
  }
  async function timeBatch(count: number, batch: string) {
    await ask(`${batch}/events`);
    await timePage(`batch of ${count.toLocaleString("en")}`, batch.replace("/v1/", "/#/"), "td a");
  }

  await timeBatch(1000, `${url}/v1/batches/${await post(`${url}/v1/batches`, formOf(smallFiles(1000)))}`);
  const chosen = await timeUpload("upload of 10,000 files, chosen", (page) =>
    page.getByLabel("Folder").setInputFiles(folder),
  );
  await timeBatch(10_000, chosen);
  await timePage("trends", `${url}/#/trends`, ".recharts-bar-rectangle path");
  // Last, since nothing waits for its jobs.
  await timeUpload("upload of 10,000 files, dropped", (page) => dropFolder(page, folder));
}).finally(() => browser.close());
printTable(rows);
