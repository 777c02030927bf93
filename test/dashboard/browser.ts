// A page in headless Chromium, which fails its test on an error in the console or a request to anywhere else.
import { type Browser, type Locator, type Page } from "playwright-core";
import { afterAll, expect, onTestFinished, vi } from "vitest";
import { daemon } from "../cli/command.js";
import type { Environment } from "../jobs/forms.js";
import { launch, pageOptions } from "./chromium.js";

const patience = 30_000;
// One test is a whole visit, of dozens of steps.
vi.setConfig({ testTimeout: 4 * patience });
let launched: Promise<Browser> | undefined;
afterAll(async () => (await launched)?.close());

/** Starts the service in the form that `environment` gives, with something to run its jobs. */
export async function serve(environment: Environment) {
  const [{ url }] = await Promise.all([
    daemon("serve", environment),
    environment.REDIS_URL && daemon("worker", environment),
  ]);
  return `${url}/`;
}

/** `refusals` are the statuses of the requests that the test means to fail, which Chromium logs as errors. */
export async function visit(url: string, { refusals = [] as number[], key = "" } = {}) {
  launched ??= launch();
  const httpCredentials = key ? { username: "", password: key } : undefined;
  const page = await (await launched).newPage({ ...pageOptions, httpCredentials });
  page.setDefaultTimeout(patience);

  const faults: string[] = [];
  const home = new URL(".", url).href;
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(home) || faults.push(`A request for ${request.url()}`));
  page.on("console", (message) => {
    const isMeant = refusals.some((status) => message.text().includes(`a status of ${status}`));
    if (!isMeant) faults.push(`${message.text()} (${message.location().url})`);
  });
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** The text of the locator, for `await shown(x).toContain(...)`, which waits until it holds. */
export function shown(locator: Locator) {
  return expect.poll(() => locator.innerText(), { timeout: patience });
}

/** The first line of each row's first cell. */
export function rowsOf(page: Page, table: string) {
  const cells = page.getByRole("table", { name: table }).locator("td:first-child");
  const firstLines = async () => (await cells.allInnerTexts()).map((text) => text.split("\n")[0]);
  return expect.poll(firstLines, { timeout: patience });
}

export const tile = (page: Page, name: string) => page.getByRole("group", { name, exact: true }).locator(".figure");
export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
export const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).click();
export const openTab = (page: Page, name: string) => page.getByRole("tab", { name }).click();

export async function choose(page: Page, files: Record<string, Uint8Array | string>) {
  const chooser = page.waitForEvent("filechooser");
  await press(page, "Choose files");
  const mimeType = "application/octet-stream";
  await (
    await chooser
  ).setFiles(Object.entries(files).map(([name, data]) => ({ name, mimeType, buffer: Buffer.from(data) })));
}

export async function drop(page: Page, name: string, bytes: Uint8Array) {
  const dataTransfer = await page.evaluateHandle(`(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(${JSON.stringify([...bytes])})], ${JSON.stringify(name)}));
    return transfer;
  })()`);
  await page.getByText("Drop a shader here").dispatchEvent("drop", { dataTransfer });
}

export async function download(page: Page, link: string) {
  const [file] = await Promise.all([page.waitForEvent("download"), follow(page, link)]);
  return { name: file.suggestedFilename(), bytes: Buffer.concat(await (await file.createReadStream()).toArray()) };
}
