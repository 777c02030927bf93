// dependency-cruiser passes in silence when it cannot read TypeScript, so the rules are shown a project that breaks them.
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { withTempFolder } from "./folders.js";
import { run } from "./tools.js";

const root = join(import.meta.dirname, "../..");

const project: [file: string, imports: string, broken?: string][] = [
  ["ir/errors", "node:crypto"],
  ["spirv/reader", "../ir/errors.js"],
  ["engine/index", "../spirv/reader.js"],
  ["jobs/queue", "bullmq"],
  ["http/app", "../engine/index.js"],
  ["ir/upward", "../engine/index.js", "layer-ir"],
  ["passes/partial", "../spirv/reader.js", "layer-passes"],
  ["engine/queued", "../jobs/queue.js", "layer-engine"],
  ["cli/prying", "../spirv/reader.js", "layer-cli"],
  ["stray/file", "../ir/errors.js", "unknown-layer"],
  ["spirv/files", "node:fs/promises", "engine-does-no-io"],
  ["engine/served", "fastify", "library-loads-no-server-code"],
  ["dashboard/fat", "../engine/index.js", "dashboard-takes-only-types"],
  ["http/tested", "supertest", "installed-for-users"],
  ["http/lost", "./nowhere.js", "resolvable"],
  ["jobs/circle", "./circle.js", "no-runtime-cycle"],
];

it("the import rules object to each planted fault, and to nothing else", () => {
  const output = withTempFolder((cwd) => {
    for (const [file, imports] of project) {
      const path = join(cwd, "src", `${file}.ts`);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `import "${imports}";\n`);
    }
    for (const file of ["package.json", ".dependency-cruiser.js"]) copyFileSync(join(root, file), join(cwd, file));
    symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"));
    return run(join(root, "node_modules/.bin/depcruise"), ["src", "--preserve-symlinks", "-T", "json"], { cwd });
  });

  const violations: { from: string; rule: { name: string } }[] = JSON.parse(output.toString()).summary.violations;
  const planted = project.flatMap(([file, , broken]) => (broken ? [`src/${file}.ts ${broken}`] : []));
  expect(violations.map(({ from, rule }) => `${from} ${rule.name}`).sort()).toEqual(planted.sort());
});
