import { installMissing, requireTools } from "./install.js";
import { toolNames } from "./tools.js";

/** On a developer's machine a missing tool only skips its tests. In CI that would pass unnoticed, so it fails. */
export async function setup() {
  await (process.env.CI === "true" ? requireTools(toolNames) : installMissing(toolNames));
}
