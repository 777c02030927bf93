// What a new user does in a browser, against the real command.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import { expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { daemon } from "../cli/command.js";
import { describeForms, describeRedis, testFolder } from "../jobs/forms.js";
import { casePath, loadCase } from "../support/index.js";
import { choose, download, drop, follow, openTab, press, rowsOf, serve, shown, tile, visit } from "./browser.js";

const dxil = readFileSync(casePath("repack.dxil"));

describeForms("the dashboard", ["chromium", "glslang"], (form) => {
  it("takes a shader from a drop to its download, and then to its deletion", async () => {
    const url = await serve(await form());
    const page = await visit(url);
    await follow(page, "Jobs");
    await shown(page.getByRole("main")).toContain("No jobs yet");

    const input = loadCase("traps");
    const { module, report } = optimize(input, { target: "amd", detail: "full" });
    await follow(page, "Submit a shader");
    await page.getByLabel("target").selectOption("amd");
    expect(await page.getByRole("link", { name: "Queue" }).isVisible()).toBe((await fetch(`${url}queue`)).ok);
    await page.getByLabel("Labels").fill("project: atlas, commit=4f2a");
    await drop(page, "traps.spv", input);
    await shown(tile(page, "Instructions")).toContain(`${report.input.instructions} → ${report.output.instructions}`);
    const saved = await download(page, "Module");
    expect([saved.name, saved.bytes.equals(module)]).toEqual(["traps.opt.spv", true]);
    expect(JSON.parse((await download(page, "Report")).bytes.toString()).output).toEqual(report.output);

    // Each missed chance leads to its instruction, by the keyboard alone.
    await page.getByLabel("Pass", { exact: true }).selectOption("missed chances");
    await page.getByRole("listbox").focus();
    const ids = report.missed.map(({ instruction }) => Number(/^%(\d+) =/.exec(instruction ?? "")?.[1]));
    const [first, second] = ids
      .filter((id) => id < new Uint32Array(Uint8Array.from(input).buffer)[3])
      .sort((a, b) => a - b);
    const selected = page.locator("[data-selected] code").first();
    await shown(selected).toContain(`%${first} = `);
    await page.keyboard.press("j");
    await shown(selected).toContain(`%${second} = `);
    await page.keyboard.press("ArrowUp");
    await shown(selected).toContain(`%${first} = `);
    await shown(page.getByRole("region", { name: "Selected remark" })).toContain(
      report.missed[ids.indexOf(first)].hint,
    );

    await openTab(page, "Metrics");
    const mix = page.getByRole("region", { name: "Instruction mix" });
    await shown(mix).toContain("integer, 32-bit");
    await mix.locator(".recharts-bar-rectangle path").first().waitFor();
    await openTab(page, "Reflection");
    await shown(page.getByRole("table", { name: "Entry points" })).toContain("64 × 1 × 1");
    await rowsOf(page, "Block layouts").toEqual(expect.arrayContaining(["words", "result", "bytes"]));
    await openTab(page, "Features");
    await rowsOf(page, "Features").toContain("Int64");
    await openTab(page, "Findings");
    await rowsOf(page, "Findings").toContain("emulated-wide-multiply");
    await openTab(page, "Changes");
    await shown(selected).toContain(`%${first} = `);
    await openTab(page, "Findings");
    await page.reload();
    await rowsOf(page, "Findings").toContain("emulated-wide-multiply");

    await follow(page, "Submit");
    await page.getByLabel("Labels").fill("");
    await page.getByText("Analyze", { exact: true }).click();
    await choose(page, { "repack.dxil": dxil });
    await rowsOf(page, "Findings").toContain("fragmented-access");
    expect(await page.getByRole("link", { name: "Module" }).count()).toBe(0);
    await follow(page, "Submit");
    await press(page, "Send repack.dxil again");
    await shown(page.getByRole("main")).toContain("from the cache");

    await follow(page, "Trends");
    await shown(tile(page, "Submitted")).toBe("3");
    await shown(tile(page, "From the cache")).toBe("33.3%");
    await shown(page.getByRole("region", { name: "Savings by pass" })).toContain("promote-variables");

    await follow(page, "Jobs");
    await rowsOf(page, "Jobs").toEqual(["repack.dxil", "repack.dxil", "traps.spv"]);
    await page.getByLabel("Labels").fill("project:atlas");
    await rowsOf(page, "Jobs").toEqual(["traps.spv"]);
    await follow(page, "traps.spv");
    await press(page, "Delete");
    await press(page, "Delete the job");
    await rowsOf(page, "Jobs").toEqual(["repack.dxil", "repack.dxil"]);
  });

  it("makes a batch of a folder or a zip, in which a bad file fails alone", async () => {
    const page = await visit(await serve(await form()));
    const files = { "fx/é b.dxil": dxil, "notes.txt": Buffer.from("Not a shader"), "repack.spv": loadCase("repack") };
    const folder = join(testFolder(), "shaders");
    for (const [name, bytes] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), bytes);
    }
    await page.getByLabel("Folder").setInputFiles(folder);
    await shown(tile(page, "Ended")).toBe("3 of 3");
    const archive = unzipSync((await download(page, "Archive")).bytes);
    expect(archive["modules/shaders/fx/é b.dxil"]).toEqual(Uint8Array.from(optimize(dxil).module));

    await follow(page, "Submit");
    await choose(page, { "all.zip": zipSync(files) });
    await rowsOf(page, "Items").toEqual(Object.keys(files));
    await shown(tile(page, "Ended")).toBe("3 of 3");
    await page.getByText("failed 1").click();
    await rowsOf(page, "Items").toEqual(["notes.txt"]);
    await follow(page, "notes.txt");
    await shown(page.getByRole("alert")).toContain("not a SPIR-V or DXIL module");
    await follow(page, "in a batch");
    await press(page, "Instructions");
    await rowsOf(page, "Items").toEqual(["repack.spv", "fx/é b.dxil", "notes.txt"]);
    await press(page, "Delete");
    await press(page, "Delete the batch");
    await rowsOf(page, "Batches").toEqual(["shaders"]);
  });
});

describeRedis("the dashboard, until a worker starts", ["chromium"], (form) => {
  it("cancels what waits, and follows the rest to its end", async () => {
    const environment = await form();
    const { url } = await daemon("serve", environment);
    const [jobPage, batchPage] = await Promise.all([visit(url), visit(url)]);
    const pair = { "a.dxil": dxil, "b.dxil": readFileSync(casePath("divmod.dxil")) };
    for (const [page, what, files] of [
      [jobPage, "job", { "a.dxil": dxil }],
      [batchPage, "batch", pair],
    ] as const) {
      await choose(page, files);
      await press(page, "Cancel");
      await press(page, `Cancel the ${what}`);
      await shown(page.getByRole("main")).toMatch(/job was cancelled|cancelled 2/);
      expect(await page.getByRole("button", { name: `Delete the ${what}` }).count()).toBe(0);
      await follow(page, "Submit");
      await choose(page, files);
      await shown(page.getByRole("main")).toMatch(/Waiting for a worker|queued 2/);
    }
    // With its own reads cut off, only events can tell the page of the batch's progress.
    await batchPage.route(/limit=0/, () => {});
    await daemon("worker", environment);
    await shown(tile(jobPage, "Instructions")).toContain("→");
    await shown(tile(batchPage, "Ended")).toBe("2 of 2");
    await shown(batchPage.getByRole("table")).toMatch(/succeeded.*succeeded/s);
  });
});
