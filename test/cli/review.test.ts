// Budgets, baselines and formats, without a process for each case.
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Baseline, compare } from "../../src/cli/review/baseline.js";
import { readBudget } from "../../src/cli/review/budget.js";
import { destinationsOf, render } from "../../src/cli/review/formats/index.js";
import { parseLimit } from "../../src/cli/review/quantity.js";
import type { Review, Reviewed } from "../../src/cli/review/review.js";
import { analyze, type AnalysisReport, optimize } from "../../src/engine/index.js";
import { expectSarif, xmlElements } from "./reports.js";
import { caseFile, workspace } from "./workspace.js";

const source = caseFile("fragmented.spvasm");
const [report, smaller] = [analyze(source), analyze(optimize(source).module)];
const { instructions, bytes } = report.input;

function moduleAt(input: string, analysis = report): Reviewed {
  return { input, name: input.replace(/^\w+\//, ""), violations: [], report: analysis };
}

function reviewOf(...modules: Reviewed[]): Review {
  return { schemaVersion: 1, kind: "analyze", warnings: [], modules };
}

function changed(change: (copy: AnalysisReport) => unknown) {
  const copy = structuredClone(report);
  change(copy);
  return copy;
}

describe("a budget", () => {
  const budget = (content: string | Buffer, name = "b.yaml") =>
    readBudget(join(workspace({ [name]: content }).cwd, name));
  const broken = (content: string | Buffer, name?: string, module = moduleAt("build/post/é a.spv")) =>
    budget(content, name)
      .check(module, module.report!)
      .map(({ message }) => message);

  const yaml = `# Limits\n"**":\n  instructions: 10 # few\n  bytes: 1 KB\n  forbid: [Int8, Float64]\n`;
  const json = `// Limits\n{\n\t"**/*": {\n\t\t"instructions": 10, /* few */\n\t\t"bytes":1024,\n\t\t"forbid": ["Int8",],\n\t},\n}`;
  const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

  it.each<[string, string | Buffer, string?]>([
    ["YAML", yaml],
    ["YAML with a mark and CRLF", `\ufeff${yaml.replaceAll("\n", "\r\n")}`],
    ["YAML with no-break spaces", yaml.replaceAll(" ", "\u00a0")],
    ["YAML with CR", yaml.replaceAll("\n", "\r")],
    ["UTF-16", utf16(yaml)],
    ["big-endian UTF-16", utf16(yaml).swap16()],
    ["other spellings", `'**':\n  Instructions: "1_0"\n  BYTES: 1kib\n  forbid: int8 , float64,\n`],
    ["an anchor", `other: &all {instructions: 10, bytes: 1k, forbid: Int8}\n"*.spv": *all`],
    ["JSON with comments, tabs and trailing commas", json, "b.json"],
    ["JSON in UTF-16 with CRLF", utf16(json.replaceAll("\n", "\r\n")), "b.JSON"],
  ])("is read from %s", (_name, content, name) => {
    expect(broken(content, name)).toEqual([
      expect.stringContaining(`instructions is ${instructions}, over the limit of 10 `),
      expect.stringContaining(`bytes is ${bytes}, over the limit of 1024 `),
      expect.stringMatching(/^Int8 is forbidden for .*, and is demanded by /),
    ]);
  });

  it.each([
    ['"**":\n  instrctions: 1', 'line 2: Unknown key "instrctions". Did you mean "instructions"?'],
    ['"**":\n  forbid:\n    - Int8\n    - Flaot64', 'line 4: Unknown feature "Flaot64". Did you mean "Float64"?'],
    ['"**":\n  cost: 1\n  Cost: 2', "line 3: cost is given twice"],
    ['"**":\n  cost:', 'line 2: "" is not a limit'],
    ['"**":\n  cost: [1]', "line 2: Expected one value"],
    ['"**":\n\tcost: 1', "line 2: Tabs"],
    ['"**": {cost: 1}\n"**": {cost: 2}', "line 2: Map keys must be unique"],
    ["**/*.spv:\n  cost: 1", "in quotes"],
    ['"!a": {cost: 1}', "To exempt some"],
    ["instructions: 5", "under a glob"],
    ['"**":', "Expected limits"],
    ["", "Expected globs"],
  ])("refuses %j", (content, reason) => expect(() => budget(content)).toThrow(reason));

  it.each([
    ["10_000", 10_000],
    ["10,000", 10_000],
    ["10\u202f000", 10_000],
    ["1.1K", 1100],
    ["1e4", 10_000],
    ["0x10", 16],
    ["010", 10],
    ["None", Infinity],
  ])("takes the limit %s", (text, value) => expect(parseLimit(text)).toBe(value));

  it.each(["1.000", "1,5 MB", "1,500 KB", "-1", "5 GB", "10%", "ten", "1 2"])("refuses the limit %s", (text) => {
    expect(() => parseLimit(text, "bytes")).toThrow(text);
  });

  it.each([
    ["*.spv", true],
    ["post", true],
    ["post/", true],
    ["./build/post/*", true],
    ["post\\*.spv", true],
    ["**/e\u0301 ?.{spv,dxil}", true],
    ["build/*.spv", false],
    ["*.dxil", false],
  ])("applies the glob %s: %s", (glob, applies) => {
    const text = JSON.stringify({ [glob]: { instructions: 1 } });
    expect(broken(text)).toHaveLength(applies ? 1 : 0);
    expect(budget(text).doubts([moduleAt("build/post/é a.spv")])).toHaveLength(applies ? 0 : 1);
  });

  it("lets a figure reach its limit, and later sections replace, lift, add and permit", () => {
    const first = `"**": {instructions: 1, bytes: 1, cost: 1, forbid: [Int8, Shader]}`;
    const second = `post: {instructions: ${instructions}, bytes: none, forbid: "spirv 1.4", permit: Int8}`;
    const names = broken(`${first}\n${second}`).map((message) => message.split(" is ")[0]);
    expect(names).toEqual(["cost", "SPIR-V 1.5", "Shader"]);
    expect(broken(`"**": {forbid: "SPIR-V 1.6, SM 6.0"}`)).toEqual([]);
  });

  it("limits findings by rule, and fails what it cannot measure", () => {
    expect(broken(`"**": {fragmented-access: 1, unused-binding: 0}`)).toEqual([
      expect.stringMatching(/^fragmented-access is 2/),
    ]);
    const unmeasured = (format: AnalysisReport["format"]) => {
      const unread = changed((copy) => (Object.assign(copy, { format }).analysis.metrics = undefined));
      const limits = `"**": {bytes: 1 MB, loop depth: 9, warnings: 9, fragmented-access: 9, unused-binding: 9, bindings: 9}`;
      return broken(limits, undefined, moduleAt("a", unread)).map((message) => message.split(" cannot be measured")[0]);
    };
    expect(unmeasured("spirv")).toEqual(["loopDepth", "warnings", "fragmented-access"]);
    expect(unmeasured("dxil")).toEqual([...unmeasured("spirv"), "unused-binding", "bindings"]);
  });
});

describe("a baseline", () => {
  const sized = (count: number) => changed(({ input }) => (input.instructions = count));
  const on = (version: string) => changed(({ analysis }) => (analysis.features[0].name = version));

  it.each([
    [100, 0, "same"],
    [101, 0, "hurt"],
    [102, 2, "same"],
    [103, 2, "hurt"],
    [97, 2, "helped"],
  ])("takes 100 instructions to %i, within %i percent, for %s", (count, tolerance, verdict) => {
    expect(compare(sized(100), sized(count), tolerance).verdict).toBe(verdict);
  });

  it("holds a later version against a module, and not an earlier one", () => {
    expect(compare(report, on("SPIR-V 1.6"), 50)).toEqual({ verdict: "hurt", changes: ["now needs SPIR-V 1.6"] });
    expect(compare(report, on("SPIR-V 1.3"), 50).verdict).toBe("helped");
  });

  it("pairs modules by path and then by name, and tells the new and the gone", () => {
    const earlier = [moduleAt("a/x.spv"), moduleAt("b/x.spv", smaller), moduleAt("old/y.spv"), moduleAt("a/z.spv")];
    const review = reviewOf(
      moduleAt("b/x.spv"),
      moduleAt("a/x.spv"),
      moduleAt("a/y.spv", smaller),
      moduleAt("a/w.spv"),
    );
    new Baseline(earlier, 0).judge(review);
    expect(review.modules.map(({ comparison }) => comparison?.verdict)).toEqual(["hurt", "same", "helped", "new"]);
    expect(review.modules.map(({ violations }) => violations.length)).toEqual([1, 0, 0, 0]);
    expect([review.gone, review.warnings]).toEqual([["a/z.spv"], []]);
  });
});

describe("the formats", () => {
  const hostile = "::error::\n::stop\r\x1b[2J\x9b\0##[error]##vso[x]\u202e\ud800 <b>&amp;&x;\"']]> [a](b) `|` {0} #?%é";
  const located = (file: string) =>
    changed(({ analysis }) => {
      analysis.reflection.entryPoints[0].name = hostile;
      analysis.findings = [
        { ...analysis.findings[1], function: hostile, message: hostile, location: { file, line: 7 } },
      ];
    });
  const failed = { input: hostile, name: hostile, error: { code: "file-error" as const, detail: hostile } };
  const review: Review = {
    ...reviewOf(
      { ...failed, violations: [{ rule: "module-failed", message: hostile }] },
      moduleAt(hostile, located(hostile)),
    ),
    warnings: [hostile],
    gone: [hostile],
  };

  it.each(["text", "json", "sarif", "junit", "markdown"] as const)(
    "give a terminal or a runner nothing to obey: %s",
    async (format) => {
      const text = await render(review, format);
      expect(text).toContain("é");
      expect(text).not.toMatch(/(?!\n)[\p{Cc}\p{Cs}\u202e]|^\s*::|##\w*\[/mu);
    },
  );

  it("keep every character in JSON", async () => expect(JSON.parse(await render(review, "json"))).toEqual(review));

  it("give well-formed JUnit, with names as they are", async () => {
    const elements = xmlElements(await render(review, "junit"));
    expect(elements.map(({ name }) => name).join(" ")).toBe(
      "testsuites testsuite testcase error testcase system-out system-err",
    );
    expect(elements[2].attributes.name).toContain("<b>&amp;&x;\"']]>");
  });

  it("keep names within code spans and cells in Markdown", async () => {
    const text = await render(review, "markdown");
    expect(text.replace(/`[^`|\n]*`/g, "")).not.toMatch(/[<`[é]/);
  });

  it.each([
    ["src/é a#1.hlsl", "src/%C3%A9%20a%231.hlsl"],
    ["src\\a:b.hlsl", "src/a%3Ab.hlsl"],
    [join(process.cwd(), "src/a.hlsl"), "src/a.hlsl"],
    ["/else where/[a]%.hlsl", "file:///else%20where/%5Ba%5D%25.hlsl"],
    ["C:\\My Game\\a.hlsl", "file:///C:/My%20Game/a.hlsl"],
  ])("give valid SARIF, with %s as a URI", async (file, uri) => {
    const sarif = expectSarif(
      await render({ ...review, modules: [moduleAt("a.spv", located(file)), ...review.modules] }, "sarif"),
    );
    const [{ locations, message }] = sarif.runs[0].results;
    expect(locations).toEqual([{ physicalLocation: { artifactLocation: { uri }, region: { startLine: 7 } } }]);
    expect(message.text).toContain("[a] (b) `|` {{0}}");
  });

  it.each<[string[], string | undefined, object[]]>([
    [[], undefined, [{ format: "text" }]],
    [[], "a.SARIF", [{ format: "sarif", path: "a.SARIF" }]],
    [["JSON"], "a.md", [{ format: "json", path: "a.md" }]],
    [["junit=a=b"], undefined, [{ format: "junit", path: "a=b" }, { format: "text" }]],
  ])("go where %j and -o %s say", (formats, output, expected) =>
    expect(destinationsOf(formats, output)).toEqual(expected),
  );
});
