import { lstatSync, symlinkSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { maxModuleBytes, optimize } from "../../src/engine/index.js";
import { optionsSchema } from "../../src/engine/options-schema.js";
import { generate } from "../bench/shapes.js";
import { compilers, startApi, startService } from "../http/service.js";
import { eventually } from "../jobs/fixtures.js";
import { embedded } from "../jobs/forms.js";
import { describeWith, expectValid, loadCase } from "../support/index.js";
import { shaderopt } from "./command.js";
import { caseFile, listen, many, workspace } from "./workspace.js";

describeWith(compilers, "shaderopt optimize", () => {
  const input = loadCase("byte-slabs");
  const optimized = Buffer.from(optimize(input).module);

  describe.each(["locally", "on a server"])("%s", (where) => {
    const server = async () => (where === "locally" ? "" : ` --server ${(await startService(embedded)).url}`);

    it("optimizes a file with options, and writes its report", async () => {
      const { run, read } = workspace({ "a.bin": input });
      const flags = "--preset size --verify --on-error original --allow Int16 --allow Int8,Float16";
      const result = await run(`a.bin -o new/b.spv --report r.json ${flags}${await server()}`);
      expect(result).toMatchObject({
        status: 0,
        stdout: "",
        stderr: expect.stringMatching(/^a\.bin: \d+ -> \d+ instr/),
      });
      expectValid(input, read("new/b.spv"));
      expect(JSON.parse(read("r.json").toString())).toMatchObject({
        options: { preset: "size", verify: true, onError: "original", allow: ["Int8", "Int16", "Float16"] },
        output: { bytes: read("new/b.spv").length },
      });
    });

    it("counts an option that does not fit a module as that module's failure", async () => {
      const { run } = workspace({ "a.spv": input });
      const result = await run(`a.spv -o b.spv --spec absent:1${await server()}`);
      expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("[invalid-option]") });
    });

    it("mirrors a folder, carries on past a bad file, and leaves that file's old output alone", async () => {
      const files = {
        "in/bad.spv": input.subarray(0, 100),
        "in/é x/a.spv": input,
        "in/a.comp": "",
        "out/bad.spv": "old",
      };
      const { run, read, list } = workspace(files);
      const { status, stderr } = await run(`in -o out --report r.json${await server()}`);
      expect([status, stderr]).toEqual([1, expect.stringMatching(/in\/bad\.spv: error: [^]*1 optimized, 1 failed/)]);
      expect(list("out")).toEqual(["bad.spv", "é x", "é x/a.spv"]);
      expect([read("out/bad.spv").toString(), read("out/é x/a.spv")]).toEqual(["old", optimized]);
      expect(JSON.parse(read("r.json").toString()).modules).toMatchObject([
        { input: "in/bad.spv", error: { code: "malformed-module", byteOffset: expect.any(Number) } },
        { input: "in/é x/a.spv", output: "out/é x/a.spv", report: { schemaVersion: 1 } },
      ]);
    });
  });

  it("does not take an earlier run's outputs for inputs", async () => {
    const { run, list } = workspace({ "a.spv": input, "out/a.spv": input });
    expect(await run(". -o out --quiet")).toMatchObject({ status: 0, stderr: "" });
    expect(list("out")).toEqual(["a.spv"]);
  });

  it("writes assembly as a binary, unless that binary is an input too", async () => {
    const text = caseFile("fragmented.spvasm");
    const { run, read, list } = workspace({ "in/a.frag.spvasm": text, "in/b.spvasm": text, "in/b.spv": input });
    expect(await run("in -o out -q")).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("b.spvasm is left out"),
    });
    expect(list("out")).toEqual(["a.frag.spv", "b.spv"]);
    expect([read("out/a.frag.spv"), read("out/b.spv")]).toEqual([Buffer.from(optimize(text).module), optimized]);
  });

  it("fails only the module that exhausts its process's memory, and reports in order", async () => {
    const { run, read, list } = workspace({ ...many(input, "spv"), "in/4x.spv": generate("calls", 1_500_000) });
    const { status } = await run("in -o out -j 2 --report r.json", { NODE_OPTIONS: "--max-old-space-size=24" });
    const { modules } = JSON.parse(read("r.json").toString());
    expect([status, list("out").length, modules[5].error?.code]).toEqual([1, 10, "limit-exceeded"]);
    expect(modules.map(({ input }: { input: string }) => input)).toEqual(list("in").map((name) => `in/${name}`));
  });

  it("does not blame the modules that were sent along with one that kills its process", async () => {
    const preload = `const { emit } = process;
      process.emit = (event, ...rest) => {
        const isFatal = event === "message" && rest[0].modules.some(({ length }) => length === 5);
        return isFatal ? process.kill(process.pid, "SIGKILL") : emit.call(process, event, ...rest);
      };`;
    const { run, list } = workspace({ ...many(input, "spv"), "in/4x.spv": "fatal", "preload.cjs": preload });
    const { status, stderr } = await run("in -o out -q", { NODE_OPTIONS: "--require ./preload.cjs" });
    expect([status, list("out").length]).toEqual([1, 10]);
    expect(stderr).toMatch(/^in\/4x\.spv: error: .*SIGKILL.*\n$/);
  });

  it("writes through a link", async () => {
    const { cwd, run, read } = workspace({ "a.spv": input });
    symlinkSync("a.spv", join(cwd, "link"));
    await run("a.spv -o link");
    expect([lstatSync(join(cwd, "link")).isSymbolicLink(), read("a.spv")]).toEqual([true, optimized]);
  });

  it("prints the control characters in a name as text", async () => {
    const { run } = workspace({ "in/\x1b[2J.spv": "" });
    expect((await run("in -o out")).stderr).toMatch(/^in\/\\x1b\[2J\.spv: error: /);
  });

  it.each([
    ["a.spv", "required option"],
    ["none.spv -o out", "none.spv does not exist"],
    ["a.spv -o out --preset sise", 'Did you mean "size"'],
    ["a.spv -o out --presett size", "Did you mean --preset"],
    ["a.spv in -o out", "would both be written to out/a.spv"],
    ["in -o a.spv", "need a folder"],
    ["a.spv -o a.spvasm", "The output is a binary"],
    ["a.spv -o out --report ./out", "would replace the module"],
    ["in -o out --report in/a.spv", "would replace the module"],
    ["a.spv -o out -j 0", "a whole number"],
    ["a.spv -o out --label nightly", "KEY:VALUE"],
    ["empty -o out", "holds no .spv"],
    ["a.spv -o out --server ftp://localhost", "not an HTTP URL"],
  ])("refuses `%s` with status 2, and writes nothing", async (args, reason) => {
    const { run, list } = workspace({ "a.spv": input, "in/a.spv": input, "empty/notes.txt": "" });
    expect(await run(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) });
    expect(list(".")).not.toContain("out");
  });

  it.each<[string, RequestListener, string]>([
    ["hangs up", (request) => request.socket.destroy(), "No answer from"],
    ["answers with a page", (_request, response) => response.end("<html>"), "shaderopt server"],
    ["answers with other JSON", (_request, response) => response.end("{}"), "shaderopt server"],
    ["is a failing proxy", (_request, response) => response.writeHead(502).end(), "answered 502"],
  ])("ends with status 2 when the server %s", async (_name, listener, reason) => {
    const { run } = workspace({ "a.spv": input });
    const result = await run(`a.spv -o b.spv --server ${await listen(listener)}`);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) });
  });

  it("fails an oversized file alone, without sending it to the server", async () => {
    const { run } = workspace({ "in/a.spv": Buffer.concat([input], maxModuleBytes + 4), "in/b.spv": input });
    const { status, stderr } = await run(`in -o out --server ${(await startService(embedded)).url}`);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/\[limit-exceeded\][^]*1 optimized, 1 failed/)]);
  });

  it("follows a job that outlasts the server's wait", async () => {
    const { url, logged, work } = await startApi(embedded, { SHADEROPT_WAIT_SECONDS: "0.1" });
    const { run, read } = workspace({ "a.spv": input });
    const result = run(`a.spv -o b.spv --no-cache --server ${url}/`);
    await eventually(() => expect(logged.join("")).toContain('"status":504'));
    work();
    expect([(await result).status, read("b.spv")]).toEqual([0, optimized]);
  });

  it("loads no package but those of the engine and the argument parser", async () => {
    const { run } = workspace({ "a.spv": input });
    const { stderr } = await run("a.spv -o b.spv", { NODE_DEBUG: "module,esm" });
    const packages = new Set(stderr.match(/(?<=\/node_modules\/)[\w@-]+(?=\/)/g));
    expect([...packages].sort()).toEqual(["commander", "fastest-levenshtein"]);
  });
});

it("has a flag for each of the engine's options, with its values in the help", async () => {
  const { status, stdout } = await shaderopt(["optimize", "--help"]);
  const flags = stdout.match(/--[\w-]+/g)?.map((flag) => flag.replaceAll("-", ""));
  expect(flags).toEqual(expect.arrayContaining(Object.keys(optionsSchema.shape).map((name) => name.toLowerCase())));
  expect([status, stdout.replace(/\s+/g, " ")]).toEqual([0, expect.stringContaining("One of: speed (default), size")]);
});
