// Sets two listings side by side. A diff of their text will not do, since DXIL numbers its values afresh after the
// first change, as SPIR-V does under `preset=size`, and then hardly a line is the same.
import type { Report } from "../../engine/index.js";
import { align } from "./align.js";
import { idsIn, type Line, readListing, replaceIds, splitDiff } from "./lines.js";
import { friendlyNames, structuralNames } from "./names.js";

export const SIDES = ["before", "after"] as const;
export type Side = (typeof SIDES)[number];

export interface Row extends Partial<Record<Side, Line>> {
  /** `same` but for numbering, one instruction `edited`, or lines that are `apart`: one removed, one added, or both. */
  relation: "same" | "edited" | "apart";
}

export interface Comparison {
  rows: Row[];
  /** Whether an id means the same on both sides. */
  keepsIds: boolean;
  /** What the output calls an id of the input, if it still has it. */
  renamed: (scope: string, id: string) => string | undefined;
  names: Record<Side, Map<string, string>>;
}

const isNumbered = (id: string): boolean => /^.\d+$/.test(id);

export function compare(diff: string, { format, options }: Pick<Report, "format" | "options">): Comparison {
  const [before, after] = splitDiff(diff).map((texts) => readListing(texts, format));
  const keepsIds = format === "spirv" && options.preset !== "size";
  const [beforeKeys, afterKeys] = [before, after].map(keepsIds ? identities : shapes);
  const pairs = align(beforeKeys, afterKeys);

  const successors = new Map<string, string | undefined>();
  for (const [i, j] of keepsIds ? [] : pairs) {
    const { scope, result } = before[i];
    if (result !== undefined) successors.set(scope + result, after[j].result);
  }
  const renamed = (scope: string, id: string): string | undefined =>
    keepsIds || !isNumbered(id) ? id : successors.get(scope + id);
  const isSame = keepsIds ? (a: Line, b: Line) => a.text === b.text : sameOperands(before, renamed);

  const rows: Row[] = [];
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of [...pairs, [before.length, after.length]]) {
    while (i < nextI || j < nextJ) {
      const [removed, added] = [i < nextI ? before[i++] : undefined, j < nextJ ? after[j++] : undefined];
      rows.push({ before: removed, after: added, relation: "apart" });
    }
    if (i === before.length) break;
    const [old, next] = [before[i++], after[j++]];
    rows.push({ before: old, after: next, relation: isSame(old, next) ? "same" : "edited" });
  }
  return { rows, keepsIds, renamed, names: { before: friendlyNames(before), after: friendlyNames(after) } };
}

/** The row's other line in the numbering of `side`, if it is a like instruction that differs: what to compare with. */
export function counterpart(
  { before, after, relation }: Row,
  side: Side,
  renamed: Comparison["renamed"],
): Line | undefined {
  if (relation === "same" || before === undefined || before.opcode !== after?.opcode) return undefined;
  const forward = (id: string): string | undefined => renamed(before.scope, id);
  const origins = new Map(idsIn(before.text).map((id) => [forward(id), id]));
  const backward = (id: string): string | undefined => origins.get(id);
  const [line, translate] = side === "after" ? [before, forward] : [after, backward];
  return { ...line, text: replaceIds(line.text, (id) => translate(id) ?? "") };
}

/** Where ids are kept, an instruction is known by its result, and a store by its pointer. */
function identities(lines: Line[]): string[] {
  return lines.map(({ text, opcode, result }) => result ?? (opcode === "OpStore" ? text.split(" ", 2).join() : text));
}

/** Where they are not, it is known by all that it says besides them. */
function shapes(lines: Line[]): string[] {
  const names = structuralNames(lines);
  return lines.map(({ text, opcode }) =>
    opcode === "label" ? ":" : replaceIds(text, (id) => names.get(id) ?? (isNumbered(id) ? "%" : id)),
  );
}

/** Whether two lines of one shape also use the same values. */
function sameOperands(before: Line[], renamed: Comparison["renamed"]): (a: Line, b: Line) => boolean {
  // Types and constants are in the shape already. Parameters and metadata have no line that defines them.
  const spelledOut = structuralNames(before);
  const defined = new Set(before.map(({ scope, result }) => `${scope}${result}`));
  return (a, b) => {
    const others = idsIn(b.text);
    return idsIn(a.text).every(
      (id, at) => spelledOut.has(id) || !defined.has(a.scope + id) || renamed(a.scope, id) === others[at],
    );
  };
}
