import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { optimize } from "../../src/engine/index.js";
import { caseFile } from "../cli/workspace.js";
import { describeForms } from "../jobs/forms.js";
import { compileGlsl, describeWith, loadCase } from "../support/index.js";
import { pathOf } from "../support/tools.js";
import { blocksOf, project, root, serve } from "./pages.js";

const pages = ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)].filter((name) =>
  name.endsWith(".md"),
);

describeForms("the docs' commands", ["glslang", "spirv-tools", "shell-tools"], (form) => {
  async function reader() {
    const host = new URL(await serve(form)).host;
    const input = loadCase("byte-slabs");
    const files = { "in.spv": input, "shaders/eau à é.spv": input, "shaders/post/b.dxil": caseFile("repack.dxil") };
    const folder = project(files, { PATH: dirname(pathOf("spirv-dis")) });
    symlinkSync(join(root, "test"), join(folder.cwd, "test"));
    // Without --fail, curl would pass whatever the answer.
    const paste = (block: string) =>
      folder.shell([block.replaceAll("localhost:8080", host).replaceAll("curl ", "curl --fail ")]);
    return { ...folder, input, paste };
  }

  it("send a module in every way that they show", async () => {
    const { paste, read, input } = await reader();
    for (const page of ["README.md", "docs/api.md", "docs/cli.md", "docs/assembly.md", "docs/verification.md"]) {
      for (const block of blocksOf(page, "sh")) {
        const { status, stdout, stderr } = await paste(block);
        expect(status, `${page}\n${block}\n${stderr}`).toBe(0);
        // A comment that follows a command at once is its output.
        for (const [, output] of block.matchAll(/[^\n]\n# (.*)/g)) expect(stdout).toContain(output);
      }
    }
    expect(read("out.spv")).toEqual(Buffer.from(optimize(input).module));
  }, 120_000);

  it("take a farm's folder through a batch", async () => {
    const { paste, read, write, input } = await reader();
    write({ "shaders/cut.spv": input.subarray(0, 100) });
    const farm = blocksOf("docs/api.md", "sh").find((block) => block.includes("/v1/batches")) as string;
    const { status, stdout } = await paste(`${farm}unzip -q results.zip -d results`);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/event: done\n.*"succeeded":2,"failed":1/)]);
    expect(read("results/modules/shaders/post/b.dxil")).toEqual(Buffer.from(optimize(caseFile("repack.dxil")).module));
    expect(String(read("results/errors/shaders/cut.spv.json"))).toContain("malformed-module");
    const { items } = JSON.parse(String(read("results/batch.json")));
    expect(items).toContainEqual(expect.objectContaining({ name: "shaders/eau à é.spv", state: "succeeded" }));
  });
});

describeWith(["glslang"], "the docs' programs", () => {
  it("run against the library", async () => {
    const shader = compileGlsl(`#version 460
      layout(constant_id = 0) const uint BLOCK_SIZE = 1;
      layout(binding = 0) buffer Words { uint word; };
      void main() { word = BLOCK_SIZE; }`);
    const { cwd, shell, write } = project({ "in.spv": shader });
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(root, join(cwd, "node_modules/shaderopt"));
    const programs = pages
      .flatMap((page) => blocksOf(page, "ts"))
      .filter((block) => block.includes('from "shaderopt"'));
    expect(programs.length).toBeGreaterThan(2);
    for (const program of programs) {
      write({ "example.mjs": `const bytes = (await import("node:fs")).readFileSync("in.spv");\n${program}` });
      expect(await shell(["node example.mjs"]), program).toMatchObject({ status: 0, stderr: "" });
    }
  });
});

it("has no link to a file or a heading that is not there", () => {
  const anchorsOf = (path: string) =>
    Array.from(readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    Array.from(readFileSync(join(root, page), "utf8").matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)).flatMap(
      ([link, file, anchor]) => {
        const path = file ? join(root, dirname(page), file) : join(root, page);
        return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});
