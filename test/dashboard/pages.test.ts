// What does not depend on the service's form: odd input, large input, and where the page is served from.
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { zipSync } from "fflate";
import type { Route } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { maxBatchItems } from "../../src/jobs/batch.js";
import { shapes } from "../bench/shapes.js";
import { embedded, testFolder } from "../jobs/forms.js";
import { casePath, compileGlsl, describeWith, spirvDis } from "../support/index.js";
import { choose, follow, openTab, press, rowsOf, serve, shown, tile, visit } from "./browser.js";
import { dropFolder } from "./chromium.js";

const dxil = readFileSync(casePath("repack.dxil"));
const markup = (place: string) => `<q id=${place}>&amp;`;

/** Serves `target` under a path of its own, as a reverse proxy does. */
async function proxy(target: string, prefix: string) {
  const server = createServer((from, to) => {
    const onward = request(target + from.url!.slice(prefix.length), { method: from.method, headers: from.headers });
    onward.on("response", (answer) => answer.pipe(to.writeHead(answer.statusCode!, answer.headers)));
    from.pipe(onward.on("error", () => to.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`;
}

describeWith(["chromium", "glslang", "spirv-tools"], "the dashboard", () => {
  it("shows names that hold markup as text", async () => {
    const source = `#version 460
      #extension GL_GOOGLE_cpp_style_line_directive : require
      layout(binding = 0) buffer BLOCK { uint MEMBER[]; } VARIABLE;
      #line 1 "FILE"
      void main() { VARIABLE.MEMBER[0] = (VARIABLE.MEMBER[1] >> 8) & 255u; }`;
    const text = spirvDis(compileGlsl(source, { flags: ["-g"] }), ["--raw-id"]).replace(
      /"(BLOCK|MEMBER|VARIABLE|FILE|main)"/g,
      (_, place) => `"${markup(place)}"`,
    );
    const page = await visit(await serve(await embedded()));
    async function expectText(...places: string[]) {
      for (const place of places) await shown(page.getByRole("main")).toContain(markup(place));
      expect(await page.locator("q").count()).toBe(0);
    }

    await page.getByLabel("Labels").fill(`owner:${markup("label")}`);
    await choose(page, { [markup("name")]: text });
    await expectText("name", "label", "main", "FILE");
    expect(await page.title()).toBe(`${markup("name")} · shaderopt`);
    await page.keyboard.press("/");
    await page.keyboard.type("OpMemberName");
    await shown(page.getByRole("status")).toBe("1 row");
    await page.keyboard.press("Enter");
    await expectText("MEMBER");
    await openTab(page, "Findings");
    await expectText("main", "FILE");
    await openTab(page, "Reflection");
    await expectText("main", "BLOCK", "MEMBER", "VARIABLE");
    await follow(page, "Jobs");
    await expectText("name", "label");

    await follow(page, "Submit");
    await page.getByRole("textbox", { name: "Name" }).fill(markup("batch"));
    await choose(page, {
      [markup("item")]: text,
      "bad.spvasm": `OpCapability Shader\nOpMemoryModel ${markup("error").replace(" ", "")}`,
    });
    await expectText("batch", "item");
    await shown(page.getByRole("table")).toContain("<qid");
    await follow(page, "Batches");
    await expectText("batch", "label");
  });

  it("keeps the document small for a large module and a large batch", async () => {
    const page = await visit(await serve(await embedded()));
    const expectSmall = async () => expect(await page.locator("*").count()).toBeLessThan(2500);
    await choose(page, { "large.spv": shapes.branches(150) });
    const listings = page.getByRole("region", { name: "Listings" });
    await listings.press("End");
    await shown(listings).toContain("OpFunctionEnd");
    expect(Number(await listings.locator(".line-number").last().innerText())).toBeGreaterThan(3000);
    await expectSmall();
    await page.getByLabel("Fold unchanged lines").check();
    await listings.press("Home");
    await shown(listings).toContain("unchanged lines");
    await expectSmall();

    await follow(page, "Submit");
    await page.getByLabel("detail").selectOption("summary");
    await choose(page, {
      "many.zip": zipSync(Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`${i}.dxil`, dxil])), {
        level: 0,
      }),
    });
    await shown(tile(page, "Ended")).toBe("1,000 of 1,000");
    await page.getByRole("link", { name: "0.dxil", exact: true }).press("End");
    await rowsOf(page, "Items").toContain("999.dxil");
    await expectSmall();
    await page.getByLabel("Name").fill("234");
    await rowsOf(page, "Items").toEqual(["234.dxil"]);
  });

  it("sends a chosen folder and a dropped one alike, with progress and without clutter", async () => {
    const folder = join(testFolder(), "shaders");
    mkdirSync(join(folder, "fx"), { recursive: true });
    // Chromium's file handles hide a name with quotes.
    const names = [...Array.from({ length: 120 }, (_, i) => `${i}.dxil`), 'fx/"é".dxil'];
    for (const name of [...names, ".DS_Store", "fx/._a.dxil"]) writeFileSync(join(folder, name), dxil);
    const page = await visit(await serve(await embedded()));
    for (const give of [() => page.getByLabel("Folder").setInputFiles(folder), () => dropFolder(page, folder)]) {
      await follow(page, "Submit");
      const held = new Promise<Route>((hold) => void page.route(/v1\/batches\?/, hold, { times: 1 }));
      await give();
      await shown(page.getByRole("status")).toBe("Sending 121 files");
      await page.getByRole("progressbar", { name: "Sending" }).waitFor({ state: "attached" });
      await (await held).continue();
      await shown(page.getByRole("heading")).toBe("shaders");
      await shown(page.getByRole("radiogroup")).toMatch(/all 121.*succeeded 121/s);
      await page.getByLabel("Name").fill("fx");
      await rowsOf(page, "Items").toEqual(['shaders/fx/"é".dxil']);
    }
  });

  it("refuses more files than a batch takes, before it sends any", async () => {
    const page = await visit(await serve(await embedded()));
    await page.getByLabel("Files").waitFor({ state: "attached" });
    await page.evaluate(`{
      const files = Array(${maxBatchItems + 1}).fill(new File([], "a.spv"));
      const input = Object.defineProperty(document.querySelector("[aria-label=Files]"), "files", { value: files });
      input.dispatchEvent(new Event("change", { bubbles: true }));
    }`);
    await shown(page.getByRole("alert")).toContain(`at most ${maxBatchItems.toLocaleString("en")} files`);
  });

  it("leaves room for a job's tabs in a narrow window", async () => {
    const page = await visit(await serve(await embedded()));
    await page.setViewportSize({ width: 390, height: 600 });
    await choose(page, { [`${"long".repeat(20)}.dxil`]: dxil });
    await openTab(page, "Findings");
    expect((await page.getByRole("tabpanel", { name: "Findings" }).boundingBox())!.height).toBeGreaterThan(300);
    await follow(page, "Submit");
    const again = (await page.getByRole("button", { name: "again" }).boundingBox())!;
    expect(again.width).toBeLessThan((await page.locator(".dropzone").boundingBox())!.width);
  });

  it("works under a path prefix and with a key, and gets the analysis that a job lacks", async () => {
    const key = "a-key-for-this-test";
    const url = await serve({ ...(await embedded()), SHADEROPT_API_KEYS: `atlas:rw:${key}` });
    const page = await visit(await proxy(url, "/tools/shaderopt/"), { key });
    await page.getByLabel("detail").selectOption("summary");
    await choose(page, { "repack.dxil": dxil });
    await shown(page.getByRole("region", { name: "Listings" })).toContain("rawBufferLoad");
    await openTab(page, "Reflection");
    await press(page, "Analyze its output");
    await shown(page.getByRole("table", { name: "Bindings" })).toContain("u0");
    await openTab(page, "Metrics");
    await shown(page.getByRole("region", { name: "Memory accesses" })).toContain("buffer load, 16 B");
  });

  it("says what is wrong with a file, an option or an address", async () => {
    const url = await serve(await embedded());
    const page = await visit(url, { refusals: [400, 404, 415] });
    const alert = page.getByRole("alert");
    await choose(page, { "blur.comp": readFileSync(casePath("repack.comp")) });
    await shown(alert).toContain("GLSL");
    await page.getByLabel("spec").fill("12");
    await choose(page, { "repack.dxil": dxil });
    await shown(alert).toContain("ID:VALUE");
    await press(page, "Reset all");
    await choose(page, { "cut.dxil": dxil.subarray(0, 100) });
    await shown(alert).toContain("malformed-module");
    await page.goto(`${url}#/jobs/..%2Fpasses`);
    await shown(alert).toContain("There is no such job");
    await page.goto(`${url}#/nowhere`);
    await shown(page.getByRole("heading")).toBe("No such page");

    await press(page, "Dark theme");
    await page.reload();
    await page.getByRole("button", { name: "Light theme" }).waitFor();
  });
});

it("is served with a strict policy, and leaves other paths to the API", async () => {
  const url = await serve(await embedded());
  const home = await fetch(url);
  expect(home.headers.get("cache-control")).toBe("no-cache");
  expect(home.headers.get("content-security-policy")).toMatch(/^default-src 'none'(; [\w-]+ '(self|none)')+$/);
  const [script] = /assets\/[\w-]+\.js/.exec(await home.text())!;
  expect((await fetch(url + script)).headers.get("cache-control")).toContain("immutable");

  for (const path of ["jobs", "v1/nothing", "assets/nothing.js", "assets/"]) {
    const answer = await fetch(url + path);
    expect([path, answer.status, await answer.json()]).toMatchObject([path, 404, { code: "not-found" }]);
  }
  const { paths } = (await (await fetch(`${url}docs/json`)).json()) as { paths: object };
  expect(Object.keys(paths).filter((path) => /^\/($|assets|dashboard)/.test(path))).toEqual([]);
});
