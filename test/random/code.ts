// Source text as a tree that knows how it may shrink. Whatever keeps behaviour defined (a mask on an index, the step of
// a loop) is plain text in its parent, so no reduction can remove it and leave the rest.

export type Part = string | number | Code;

export interface Code {
  parts: Part[];
  /** Text that may stand in its place. */
  simplest?: string;
  /** A descendant with the same role may stand in its place too. */
  role?: string;
  /** A list shrinks by losing items, and needs no stand-in. */
  isList?: boolean;
  /** Names that exist only as long as this does. */
  declares?: string[];
}

export function code(texts: TemplateStringsArray, ...values: Part[]): Code {
  return { parts: texts.flatMap((text, i) => (i < values.length ? [text, values[i]] : text)) };
}

export function joined(parts: readonly Part[], separator = ", "): Code {
  return { parts: parts.flatMap((part, i) => (i > 0 ? [separator, part] : part)) };
}

export function statement(text: Part, ...declares: string[]): Code {
  return { parts: [text, "\n"], simplest: "", role: "statement", declares };
}

/** Nested in halves, so that a reduction can drop many statements at a stroke. */
export function sequence(statements: readonly Code[]): Code {
  if (statements.length === 1) return statements[0];
  const half = statements.length >> 1;
  const parts = half === 0 ? [] : [sequence(statements.slice(0, half)), sequence(statements.slice(half))];
  return { parts, simplest: "", role: "statement", isList: true };
}

export const childrenOf = (node: Code) => node.parts.filter((part) => typeof part === "object");

/** Variables, counters and functions: the names that can be declared. */
const generatedNames = /\b[vif]\d+\b/g;

/** The source text, and the length of each node that shows in it. What uses a lost name takes its simplest form. */
export function render(root: Code) {
  const declared = new Set<string>();
  const lengths = new Map<Code, number>();
  const textOf = (part: Part): string | undefined => {
    if (typeof part !== "object") {
      const text = String(part);
      return (text.match(generatedNames) ?? []).every((name) => declared.has(name)) ? text : undefined;
    }
    for (const name of part.declares ?? []) declared.add(name);
    const texts = part.parts.map(textOf);
    if (texts.includes(undefined)) {
      for (const name of part.declares ?? []) declared.delete(name);
      return part.simplest;
    }
    const text = texts.join("");
    lengths.set(part, text.length);
    return text;
  };
  return { source: indented(textOf(root)!), lengths };
}

function indented(text: string) {
  let depth = 0;
  const lines = text.split("\n").filter((line) => line !== "");
  return lines
    .map((line) => {
      if (line.startsWith("}")) depth--;
      const margin = "  ".repeat(depth);
      if (line.endsWith("{")) depth++;
      return `${margin}${line}\n`;
    })
    .join("");
}
