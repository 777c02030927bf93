// Reads a budget: a map from globs to limits, in YAML or JSON. Whatever is not understood is refused, with its line.
import stripJsonComments from "strip-json-comments";
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { featureNames } from "../../engine/feature-names.js";
import { nearestName, unknownName } from "../../engine/options.js";
import { messageOf } from "../exit.js";
import { type Measure, measures } from "./measures.js";
import { parseLimit } from "./quantity.js";

export interface Section {
  glob: string;
  limits: Map<Measure, number>;
  forbid: string[];
  permit: string[];
}

const keys = [...measures.map(({ name }) => name), "forbid", "permit"];

/** `loopDepth`, `loop-depth` and `Loop depth` are one name. */
function folded(name: string): string {
  return name.toLowerCase().replace(/[-_\s]/g, "");
}

function keyNamed(typed: string): string {
  const key = keys.find((each) => folded(each) === folded(typed));
  if (key === undefined) throw new Error(unknownName("key", typed, keys));
  return key;
}

/** A capability and a flag may differ only in case, and then both are meant. */
function featuresNamed(typed: string): string[] {
  const [, family, major, minor] = /^(spirv|shadermodel|sm)(\d+)\.(\d+)$/.exec(folded(typed)) ?? [];
  if (family) return [`${family === "spirv" ? "SPIR-V" : "Shader Model"} ${major}.${minor}`];
  const known = featureNames();
  const meant = known.filter((names) => names.some((name) => folded(name) === folded(typed)));
  if (meant.length > 0) return meant.map(([name]) => name);
  throw new Error(`Unknown feature ${JSON.stringify(typed)}. Did you mean "${nearestName(typed, known.flat())}"?`);
}

export function parseBudget(text: string, isJson: boolean): Section[] {
  const lineCounter = new LineCounter();
  // JSON is YAML, which also takes trailing commas. Every scalar stays text, so that `1.000` is not taken for 1.
  // Text that was pasted from a web page has no-break spaces.
  const source = (isJson ? stripJsonComments(text).replaceAll("\t", " ") : text).replaceAll("\u00a0", " ");
  const document = parseDocument(source, { schema: "failsafe", lineCounter, prettyErrors: false });
  const fault = (offset: number, message: string): Error =>
    new Error(`line ${lineCounter.linePos(offset).line}: ${message}`);

  /** Reads a node, and gives a complaint its line. */
  function at<T>(node: unknown, read: (content: unknown) => T): T {
    try {
      if (isAlias(node) && !node.resolve(document)) throw new Error(`Put the glob *${node.source} in quotes.`);
      return read(isAlias(node) ? node.resolve(document) : node);
    } catch (error) {
      throw fault((isNode(node) && node.range?.[0]) || 0, messageOf(error));
    }
  }

  function scalar<T>(node: unknown, read: (text: string) => T): T {
    return at(node, (content) => {
      if (!isScalar(content)) throw new Error("Expected one value here.");
      return read((content.value as string | null) ?? "");
    });
  }

  function pairs(node: unknown, expected: string): { key: unknown; value: unknown }[] {
    return at(node, (content) => {
      if (!isMap(content) || content.items.length === 0) throw new Error(`Expected ${expected}.`);
      return content.items;
    });
  }

  function features(node: unknown): string[] {
    const list = (typed: string): string[] =>
      typed.split(",").flatMap((name) => (name.trim() === "" ? [] : featuresNamed(name.trim())));
    return at(node, (content) => (isSeq(content) ? content.items : [content])).flatMap((item) => scalar(item, list));
  }

  function checkGlob(glob: string): string {
    if (glob.trim() === "" || glob.startsWith("!"))
      throw new Error("A glob names files. To exempt some, lift their limits in a later section.");
    if (keys.some((key) => folded(key) === folded(glob))) throw new Error(`Limits go under a glob, such as "**".`);
    return glob.trim();
  }

  function section(globNode: unknown, body: unknown): Section {
    const section: Section = { glob: scalar(globNode, checkGlob), limits: new Map(), forbid: [], permit: [] };
    const seen = new Set<string>();
    for (const { key: keyNode, value } of pairs(
      body ?? globNode,
      "limits under the glob, such as `instructions: 500`",
    )) {
      const key = scalar(keyNode, (typed) => {
        if (seen.has(keyNamed(typed))) throw new Error(`${keyNamed(typed)} is given twice.`);
        return keyNamed(typed);
      });
      seen.add(key);
      const measure = measures.find(({ name }) => name === key);
      if (measure)
        section.limits.set(
          measure,
          scalar(value ?? keyNode, (typed) => parseLimit(typed, measure.unit)),
        );
      else section[key as "forbid" | "permit"] = features(value ?? keyNode);
    }
    return section;
  }

  const [error] = document.errors;
  if (error) {
    // To YAML, a leading star begins an alias.
    const bareGlob = source.search(/^\*/m);
    throw bareGlob < 0 ? fault(error.pos[0], `${error.message}.`) : fault(bareGlob, "Put this glob in quotes.");
  }
  const expected = 'globs with their limits, such as `"**": { instructions: 500 }`';
  return pairs(document.contents, expected).map(({ key, value }) => section(key, value));
}
