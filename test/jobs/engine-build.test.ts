import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { compiledRoot, engineBuild } from "../../src/jobs/engine-build.js";
import { testFolder } from "./forms.js";

it("names a new engine build after a change to the engine's code, and not to the server's", () => {
  const root = join(testFolder(), "dist");
  cpSync(compiledRoot, root, { recursive: true });
  cpSync(join(compiledRoot, "../package.json"), join(root, "../package.json"));
  const changes = (file: string) => {
    const before = engineBuild(root);
    appendFileSync(join(root, file), " ");
    return engineBuild(root) !== before;
  };

  expect(engineBuild(root)).toBe(engineBuild());
  const engine = ["ir/errors.js", "passes/registry.js", "engine/new.js", "jobs/pool/diff.js", "../package.json"];
  expect(engine.filter(changes)).toEqual(engine);
  expect(["http/app.js", "cli/main.js", "jobs/service.js", "engine/index.d.ts"].filter(changes)).toEqual([]);
});
