// Outside judges of the report formats.
import { createRequire } from "node:module";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { SaxesParser, type SaxesTagPlain } from "saxes";
import { expect } from "vitest";

// One of the schema's patterns is not valid with the Unicode flag.
const ajv = addFormats.default(new Ajv.default({ strict: false, unicodeRegExp: false }));
const isSarif = ajv.compile(createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));

export function expectSarif(text: string) {
  isSarif(JSON.parse(text));
  expect(isSarif.errors).toBe(null);
  return JSON.parse(text);
}

/** Throws unless the text is well-formed XML. */
export function xmlElements(text: string) {
  const elements: SaxesTagPlain[] = [];
  const parser = new SaxesParser();
  parser.on("opentag", (tag) => void elements.push(tag));
  parser.write(text).close();
  return elements;
}
