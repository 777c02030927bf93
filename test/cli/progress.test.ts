import { PassThrough } from "node:stream";
import { expect, it } from "vitest";
import { startProgress } from "../../src/cli/progress.js";

async function shown(isTTY: boolean, environment = {}) {
  const stream = Object.assign(new PassThrough(), { isTTY, columns: 80 });
  const progress = await startProgress(2, false, stream as unknown as NodeJS.WriteStream, environment);
  progress.succeeded("a.spv", "smaller");
  progress.failed("\x07.spv", { error: { code: "file-error", detail: "Gone" } });
  progress.stop();
  return String(stream.read());
}

it("shows a terminal a bar, and the failures above it", async () => {
  const text = await shown(true);
  expect(text).toMatch(/\\x07\.spv: error: Gone[^]*█ 2\/2/);
  expect(text).not.toContain("a.spv");
});

it.each([
  [false, {}],
  [true, { CI: "true" }],
  [true, { TERM: "dumb" }],
])("prints plain lines where isTTY is %s and the environment %j", async (isTTY, environment) => {
  expect(await shown(isTTY, environment)).toBe("a.spv: smaller\n\\x07.spv: error: Gone [file-error]\n");
});
