// SARIF 2.1.0, for code scanning.
import { isAbsolute, win32 } from "node:path";
import { pathToFileURL } from "node:url";
import type { Location, Log, Message, ReportingDescriptor, Result } from "sarif";
import { engineVersion, type Finding, findingRules } from "../../../engine/index.js";
import { fromHere } from "../../inputs.js";
import { printable, printableJson } from "../../terminal.js";
import { checks, findingsOf, type Review, type Violation } from "../review.js";
import { remarkText } from "./wording.js";

const rules: ReportingDescriptor[] = [
  ...Object.entries(checks).map(([id, summary]) => ({ id, level: "error" as const, summary, description: summary })),
  ...findingRules,
].map(({ id, level, summary, description }) => ({
  id,
  shortDescription: { text: summary },
  fullDescription: { text: description },
  help: { text: description },
  defaultConfiguration: { level },
}));

/** Even in plain text, SARIF takes braces for placeholders and `[text](target)` for a link. */
function message(text: string): Message {
  return { text: printable(text).replace(/[{}]/g, "$&$&").replaceAll("](", "] (") };
}

/** Relative for a file under the current folder, which code scanning takes for the repository's root. */
function uriOf(path: string): string {
  const encode = (steps: string): string => Buffer.from(steps).toString().split("/").map(encodeURIComponent).join("/");
  const local = fromHere(path);
  // A module names its sources as the machine that compiled it did.
  if (!isAbsolute(path) && win32.isAbsolute(path)) return `file:///${encode(path).replace("%3A", ":")}`;
  if (!local.startsWith("../") && !isAbsolute(local)) return encode(local);
  return `file://${encode(decodeURIComponent(pathToFileURL(path).pathname)).replace(/^(\/\w)%3A/, "$1:")}`;
}

function locationOf(path: string, line = 0): Location {
  return {
    physicalLocation: { artifactLocation: { uri: uriOf(path) }, region: line > 0 ? { startLine: line } : undefined },
  };
}

function resultOf(input: string, remark: Finding | Violation): Result {
  const { rule, location } = remark;
  const source = location?.file ? locationOf(location.file.replaceAll("\\", "/"), location.line) : undefined;
  return {
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level: "level" in remark ? remark.level : "error",
    // One source may be compiled to many modules.
    message: message(source ? `${input}: ${remarkText(remark)}` : remarkText(remark)),
    locations: [source ?? locationOf(input)],
    analysisTarget: source && { uri: uriOf(input) },
  };
}

export function render({ modules, warnings }: Review): string {
  const toolConfigurationNotifications = warnings.map((text) => ({ message: message(text) }));
  const run = {
    tool: { driver: { name: "shaderopt", semanticVersion: engineVersion, rules } },
    invocations: [{ executionSuccessful: true, toolConfigurationNotifications }],
    results: modules.flatMap((module) =>
      [...module.violations, ...findingsOf(module)].map((remark) => resultOf(module.input, remark)),
    ),
  };
  return printableJson({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [run],
  } satisfies Log);
}
