import { diffArrays, formatPatch, FILE_HEADERS_ONLY, type StructuredPatchHunk } from "diff";

/** How many unchanged lines are shown around a change. */
type Context = number | "all";

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

/**
 * The lines that both listings keep, in order. Myers's algorithm is quadratic in the number of edits, and most edited
 * lines occur on one side only, so those are set aside first. Out of time, nothing counts as kept.
 */
function keptLines(before: string[], after: string[], timeout: number): string[] {
  const [inBefore, inAfter] = [new Set(before), new Set(after)];
  const sharedBefore = before.filter((line) => inAfter.has(line));
  const sharedAfter = after.filter((line) => inBefore.has(line));
  const changes = diffArrays(sharedBefore, sharedAfter, { timeout }) ?? [];
  return changes.flatMap((change) => (change.added || change.removed ? [] : change.value));
}

/** Every line of both listings, marked with "-", "+" or a space. */
function markLines(before: string[], after: string[], kept: string[]): string[] {
  const marked = [];
  let [old, next] = [0, 0];
  for (const line of [...kept, undefined]) {
    while (before[old] !== line) marked.push(`-${before[old++]}`);
    while (after[next] !== line) marked.push(`+${after[next++]}`);
    if (line !== undefined) marked.push(` ${line}`);
    old++;
    next++;
  }
  return marked;
}

function hunksOf(marked: string[], context: Context): StructuredPatchHunk[] {
  const shown = new Uint8Array(marked.length);
  if (context === "all") shown.fill(1);
  else {
    marked.forEach((line, at) => {
      if (!line.startsWith(" ")) shown.fill(1, Math.max(at - context, 0), at + context + 1);
    });
  }
  const hunks: StructuredPatchHunk[] = [];
  let [oldStart, newStart] = [1, 1];
  marked.forEach((line, at) => {
    const [inOld, inNew] = [Number(!line.startsWith("+")), Number(!line.startsWith("-"))];
    if (shown[at]) {
      if (!shown[at - 1]) hunks.push({ oldStart, oldLines: 0, newStart, newLines: 0, lines: [] });
      const hunk = hunks[hunks.length - 1];
      hunk.lines.push(line);
      hunk.oldLines += inOld;
      hunk.newLines += inNew;
    }
    oldStart += inOld;
    newStart += inNew;
  });
  return hunks;
}

/** A unified diff, empty for equal listings. If matching lines takes over `timeoutMs`, it replaces them all. */
export function unifiedDiff(beforeText: string, afterText: string, context: Context = 3, timeoutMs = 5000): string {
  const [before, after] = [linesOf(beforeText), linesOf(afterText)];
  const hunks = hunksOf(markLines(before, after, keptLines(before, after, timeoutMs)), context);
  if (hunks.length === 0) return "";
  const patch = { oldFileName: "input", newFileName: "output", oldHeader: undefined, newHeader: undefined, hunks };
  return formatPatch(patch, FILE_HEADERS_ONLY);
}
