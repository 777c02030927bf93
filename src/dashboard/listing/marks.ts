// Finds the rows that a report's rewrites and missed chances speak of. A report quotes instructions as they stood when
// a pass met them, so one may be in the input, in the output, in both or in neither.
import type { Report } from "../../engine/index.js";
import type { Comparison, Side } from "./compare.js";
import { headOf, idsIn } from "./lines.js";

export type Remark = Report["rewrites"][number] | Report["missed"][number];

export interface Mark {
  remark: Remark;
  /** The rows that show its instructions, on each side. */
  rows: Record<Side, number[]>;
  /** Where to look: the first of those, or else near what its instructions used. */
  anchor?: number;
}

export function isRewrite(remark: Remark): remark is Report["rewrites"][number] {
  return "rule" in remark;
}

/** Ids and numbers: what tells an instruction from others of its opcode. */
const OPERAND = /%[\w.$-]+|(?<![\w.])-?\d[\w.]*/g;
/** An operand that more instructions than this share is not worth searching by. */
const MAX_CANDIDATES = 64;

/** One that has none, such as `OpCapability Int64`, is told by its whole text. */
function operandsOf(text: string, result: string | undefined): string[] {
  return (text.match(OPERAND) ?? [text.trim()]).slice(result === undefined ? 0 : 1);
}

/** One side's instructions, by result and by operand. */
class Index {
  private readonly results = new Map<string, number>();
  private readonly users = new Map<string, Set<number>>();

  constructor({ rows }: Comparison, side: Side, searchable: (hasResult: boolean, isSame: boolean) => boolean) {
    rows.forEach(({ [side]: line, relation }, row) => {
      if (line === undefined) return;
      const { scope, result, opcode, text } = line;
      if (result !== undefined) this.results.set(scope + result, row);
      if (!searchable(result !== undefined, relation === "same")) return;
      for (const operand of operandsOf(text, result)) {
        const key = `${scope} ${opcode} ${operand}`;
        this.users.set(key, (this.users.get(key) ?? new Set<number>()).add(row));
      }
    });
  }

  defining(scope: string, id: string | undefined): number | undefined {
    return id === undefined ? undefined : this.results.get(scope + id);
  }

  /**
   * The one instruction that has most of these operands: an earlier pass may have replaced some. Those that no
   * instruction of its opcode has do not count, and a tie finds nothing.
   */
  using(scope: string, opcode: string, operands: string[]): number | undefined {
    const sets = operands.flatMap((operand) => this.users.get(`${scope} ${opcode} ${operand}`) ?? []);
    const candidates = new Set(sets.flatMap((set) => (set.size > MAX_CANDIDATES ? [] : [...set])));
    const scored = Array.from(candidates, (row) => ({ row, score: sets.filter((set) => set.has(row)).length }));
    const [best, second] = scored.sort((a, b) => b.score - a.score);
    return best?.score > Math.max(second?.score ?? 0, sets.length / 2) ? best.row : undefined;
  }
}

/** In the order of the listing, with those that have no place last. */
export function markRemarks(comparison: Comparison, report: Pick<Report, "format" | "rewrites" | "missed">): Mark[] {
  const { rows, keepsIds, renamed } = comparison;
  const input = new Index(comparison, "before", (hasResult) => !hasResult);
  const output = new Index(comparison, "after", (hasResult, isSame) => !isSame && !(hasResult && keepsIds));

  function inInput(scope: string, text: string): number | undefined {
    const { opcode, result } = headOf(text);
    if (result !== undefined) return input.defining(scope, result) ?? input.defining("", result);
    return input.using(scope, opcode, operandsOf(text, result));
  }

  function inOutput(scope: string, text: string): number | undefined {
    const { opcode, result } = headOf(text);
    if (result !== undefined && (keepsIds || input.defining(scope, result) !== undefined)) {
      return output.defining(scope, renamed(scope, result));
    }
    // The report's numbers are those of literals in DXIL, but of constants in SPIR-V, which its listing has by id.
    const translate = (operand: string): string | never[] =>
      operand[0] === "%" ? (renamed(scope, operand) ?? []) : report.format === "dxil" ? operand : [];
    return output.using(scope, opcode, operandsOf(text, result).flatMap(translate));
  }

  /** Where each instruction that a pass built came to be, for the rewrites that later consume it. */
  const births = new Map<string, number>();
  const scopeOf = (remark: Remark): string => (report.format === "dxil" ? (remark.function ?? "") : "");

  const marks = [...report.rewrites, ...report.missed].map((remark): Mark => {
    const scope = scopeOf(remark);
    const [before, after] = quotedBy(remark);
    const rowsOf = (texts: string[], find: typeof inInput): number[] =>
      [...new Set(texts.flatMap((text) => find(scope, text) ?? []))].sort((a, b) => a - b);
    const found = { before: rowsOf(before, inInput), after: rowsOf(after, inOutput) };
    const anchor = found.before.at(0) ?? found.after.at(0);
    for (const { result } of after.map(headOf)) {
      if (anchor !== undefined && result !== undefined && !births.has(scope + result))
        births.set(scope + result, anchor);
    }
    return { remark, rows: found, anchor };
  });

  for (const mark of marks.filter(({ anchor }) => anchor === undefined)) {
    const scope = scopeOf(mark.remark);
    const near = idsIn(quotedBy(mark.remark).flat().join(" ")).flatMap(
      (id) => input.defining(scope, id) ?? births.get(scope + id) ?? [],
    );
    if (near.length > 0) mark.anchor = Math.max(...near);
  }
  return marks.sort((a, b) => (a.anchor ?? rows.length) - (b.anchor ?? rows.length));
}

/** A missed chance left its instruction as it was. */
function quotedBy(remark: Remark): [before: string[], after: string[]] {
  if (isRewrite(remark)) return [remark.before, remark.after];
  const kept = remark.instruction === undefined ? [] : [remark.instruction];
  return [kept, kept];
}
