// Reading the text of listings and reports, in either format.
import type { Format } from "../../engine/index.js";

export interface Line {
  /** From 1, in its own listing. */
  number: number;
  text: string;
  /** Within which its ids mean something: its function for DXIL, and "" for the module. */
  scope: string;
  /** Empty for what is no instruction, such as the later lines of a string. */
  opcode: string;
  result?: string;
}

/** A string, which is matched only to be passed over, or an id: `%7`, DXIL's `%name`, or its metadata's `!7`. */
const STRING_OR_ID = /%?"(?:[^"\\]|\\.)*(?:"|$)|%[\w.$-]+|!\d+/gs;
const HEAD = /^\s*(?:(%"[^"]*"|%[\w.$-]+) = )?(?:call [^@]*@(dx\.op\.\w+|[^(]+)|(\w*))/;

export function replaceIds(text: string, replace: (id: string) => string): string {
  return text.replace(STRING_OR_ID, (word) => (word[0] === '"' ? word : replace(word)));
}

export function idsIn(text: string): string[] {
  return (text.match(STRING_OR_ID) ?? []).filter((word) => word[0] !== '"');
}

/** A DXIL call counts as its callee, less the type suffix, which reports leave out. */
export function headOf(text: string): Pick<Line, "opcode" | "result"> {
  const [, result, callee, mnemonic] = HEAD.exec(text)!;
  return { result, opcode: callee ?? mnemonic };
}

/** The two listings in a unified diff that has every line of both. */
export function splitDiff(diff: string): [before: string[], after: string[]] {
  const lines = diff.split("\n");
  const hunk = lines.slice(lines.findIndex((line) => line.startsWith("@@")) + 1);
  const side = (sign: string): string[] =>
    hunk.filter((line) => line[0] === " " || line[0] === sign).map((line) => line.slice(1));
  return [side("-"), side("+")];
}

export function readListing(texts: readonly string[], format: Format): Line[] {
  return format === "spirv" ? readSpirv(texts) : readDxil(texts);
}

/** A string, such as the embedded source, may run over many lines. */
function readSpirv(texts: readonly string[]): Line[] {
  let inString = false;
  return texts.map((text, at) => {
    const line = { number: at + 1, text, scope: "", ...(inString ? { opcode: "" } : headOf(text)) };
    for (const [mark] of text.matchAll(/\\.|"/gs)) if (mark === '"') inString = !inString;
    return line;
  });
}

function readDxil(texts: readonly string[]): Line[] {
  let scope = "";
  return texts.map((text, at) => {
    if (text.startsWith("define ")) scope = functionName(text);
    const line = { number: at + 1, text, scope, ...headOf(text) };
    if (text === "}") scope = "";
    // A label defines the id by which branches name its block.
    return /^\S+:$/.test(text) ? { ...line, opcode: "label", result: `%${text.slice(0, -1)}` } : line;
  });
}

/** As reports give it: a library's `@"\01?main@@YAXXZ"` is `main`. */
function functionName(definition: string): string {
  return /@"?(?:\\01\?)?([^@"(]*)/.exec(definition)![1];
}
