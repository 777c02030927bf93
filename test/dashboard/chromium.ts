// What the tests and the benchmark share. It must load without Vitest.
import { chromium, type Page } from "playwright-core";
import { pathOf } from "../support/tools.js";

export const launch = () => chromium.launch({ executablePath: pathOf("chromium") });
export const pageOptions = { viewport: { width: 1400, height: 900 }, locale: "en-US" };

/** Drops a folder from the disk on the submit page. An event made by a script cannot hold one. */
export async function dropFolder(page: Page, folder: string) {
  const { x, y } = (await page.getByText("Drop a shader here").boundingBox())!;
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x, y, data });
  }
}
