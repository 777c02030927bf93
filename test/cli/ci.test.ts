// A new user follows docs/ci.md: its commands, its budget and its two jobs are run as they are written there.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { measures } from "../../src/cli/review/measures.js";
import { blocksOf, project, serve } from "../docs/pages.js";
import { describeForms } from "../jobs/forms.js";
import { describeWith } from "../support/index.js";
import { run } from "../support/tools.js";
import { expectSarif, xmlElements } from "./reports.js";
import { caseFile, many, workspace } from "./workspace.js";

const page = readFileSync(join(import.meta.dirname, "../../docs/ci.md"), "utf8");
const [firstSteps, github, gitlab, budget] = blocksOf("docs/ci.md");
const githubScript = parse(github).jobs.shaders.steps.flatMap(({ run = [] }) => run);
const gitlabScript = parse(gitlab).shaders.script;

async function followThePage(server = "") {
  const small = Object.entries(many(caseFile("divmod.dxil"))).map(([name, bytes]) => [`shaders/${name}`, bytes]);
  const files = {
    ...Object.fromEntries(small),
    "shaders/post/flou à gros.spvasm": caseFile("fragmented.spvasm"),
    "shaders/a.debug.spvasm": caseFile("narrow-bitcasts.spvasm"),
    "shader-budget.yaml": budget,
  };
  const env = { GITHUB_SHA: "9fe2", CI_COMMIT_SHA: "9fe2", GITHUB_STEP_SUMMARY: "step summary" };
  const { cwd, read, write, shell } = project(files, env, server);

  expect(await shell([firstSteps])).toMatchObject({ status: 0 });
  expect(await shell(githubScript)).toMatchObject({ status: 0, stderr: expect.not.stringContaining("warning") });
  expect(read("step summary").toString()).toMatch(/12 modules, 0 failed, .* 0 helped, 0 hurt, 0 new, 0 gone/);
  expectSarif(read("shaders.sarif").toString());

  // A commit makes one shader larger, moves another, and adds one that needs doubles.
  const doubles = caseFile("fragmented.spvasm").toString().replace("OpCapability Shader", "$&\nOpCapability Float64");
  write({ "shaders/in/3.dxil": caseFile("philox-limbs.dxil"), "build/shaders/doubles.spvasm": doubles });
  for (const folder of ["shaders", "build/shaders"]) rmSync(join(cwd, folder, "in/9.dxil"));
  expect(await shell(gitlabScript)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("1 hurt, 1 new, 1 gone"),
  });
  const failures = xmlElements(read("shaders.xml").toString()).filter(({ name }) => name === "failure");
  expect(failures.map(({ attributes }) => attributes.type)).toEqual(["forbidden-feature", "regression"]);
  expect(JSON.parse(read("shaders.json").toString())).toMatchObject({ gone: ["build/shaders/in/9.dxil"] });
}

it("works locally", () => followThePage());

describeForms("the CI workflow", [], (form) => {
  it("works with a server", async () => followThePage(`--server ${await serve(form)}`), 120_000);
});

describeWith(["actionlint"], "the GitHub job", () => {
  it("passes actionlint", () => {
    const lint = (input: string) => run("actionlint", ["-"], { input });
    expect(() => lint(github)).not.toThrow();
    expect(() => lint(github.replace("id: analyze", "id: other"))).toThrow("analyze");
  });
});

it("documents every key of a budget", () => {
  const keys = measures.map(({ name }) => name).filter((name) => !name.includes("-") && name !== "optimizable");
  expect(keys.filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});

describe("shaderopt analyze", () => {
  const files = {
    "a.dxil": caseFile("repack.dxil"),
    "bad.spv": "",
    "other.json": "{}",
    "idle.yaml": "post: {cost: 1}",
  };

  it("keeps standard output for the report, and reports a bad file and an idle glob", async () => {
    const { status, stdout, stderr } = await workspace(files, "analyze").run(
      ". a.dxil --format json --budget idle.yaml -q",
    );
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^bad\.spv: error: .*\nwarning: .*post matches no module\n$/),
    ]);
    expect(JSON.parse(stdout).modules).toMatchObject([
      { report: { format: "dxil" } },
      { error: { code: "not-a-module" } },
    ]);
  });

  it.each([
    ["--format sariff", 'Did you mean "sarif"'],
    ["--format json --format junit", "one place"],
    ["--baseline other.json", "other.json: This is not a report"],
    ["--baseline other.json --tolerance 0.05", "such as 2%"],
    ["--budget absent.yaml", "absent.yaml"],
    ["-o a.dxil", "would replace"],
  ])("refuses `%s` with status 2", async (args, reason) => {
    const result = await workspace(files, "analyze").run(`a.dxil ${args}`);
    expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(reason) });
  });
});
