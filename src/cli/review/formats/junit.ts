// A test case for each module, which fails for a violation. Findings are its output.
import { create } from "xmlbuilder2";
import { printable } from "../../terminal.js";
import { hasFailed, type Review } from "../review.js";
import { figures, noteLines, remarkLine } from "./wording.js";

/** The library takes `&name;` for an entity that is meant, and leaves it. No XML has a form for control characters. */
function xmlText(...lines: string[]): string {
  return lines.map(printable).join("\n").replaceAll("&", "&amp;");
}

export function render({ modules, warnings, gone = [] }: Review): string {
  const errors = modules.filter(({ error }) => error).length;
  const counts = {
    name: "shaderopt",
    tests: modules.length,
    failures: modules.filter(hasFailed).length - errors,
    errors,
  };
  const document = create({ version: "1.0", encoding: "UTF-8" });
  const suite = document.ele("testsuites", counts).ele("testsuite", counts);
  for (const module of modules) {
    const { input, violations, report } = module;
    const test = suite.ele("testcase", { classname: "shaderopt", name: xmlText(input), file: xmlText(input) });
    if (hasFailed(module)) {
      const [{ rule, message }] = violations;
      const fault = test.ele(report ? "failure" : "error", { type: rule, message: xmlText(message) });
      fault.txt(xmlText(...violations.map(remarkLine)));
    }
    if (report) test.ele("system-out").txt(xmlText(figures(report), ...noteLines(module)));
  }
  const notes = [...warnings, ...gone.map((input) => `${input}: gone since the baseline`)];
  if (notes.length > 0) suite.ele("system-err").txt(xmlText(...notes));
  return `${document.end({ prettyPrint: true })}\n`;
}
