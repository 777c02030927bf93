import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useMemo, useRef } from "react";
import { counted } from "../format.js";
import { type Comparison, counterpart, type Row, type Side, SIDES } from "../listing/compare.js";
import { isRewrite, type Mark } from "../listing/marks.js";
import { spell } from "../listing/names.js";
import { Code } from "./code.js";
import { kindOf, titleOf } from "./remarks.js";
import { Ruler } from "./ruler.js";

/** A row to bring into view. Each new object does so again. */
export interface Target {
  row?: number;
  isFound?: boolean;
}

/** A row, or that many unchanged ones from it on. */
interface Entry {
  row: number;
  folded?: number;
}

interface Props extends Pick<Comparison, "rows" | "renamed" | "names"> {
  marks: Mark[];
  selected?: Mark;
  target: Target;
  folds: boolean;
  onSelect: (mark: Mark) => void;
  onUnfold: (row: number) => void;
}

const CONTEXT = 3;

/** The marks of each row, missed chances first. */
function marksByRow(marks: Mark[], side: Side): Map<number, Mark[]> {
  const byRow = new Map<number, Mark[]>();
  for (const mark of marks.toSorted((a, b) => Number(isRewrite(a.remark)) - Number(isRewrite(b.remark)))) {
    for (const row of mark.rows[side]) {
      if (!byRow.has(row)) byRow.set(row, []);
      byRow.get(row)!.push(mark);
    }
  }
  return byRow;
}

function fold(rows: Row[], matters: (row: number) => boolean): Entry[] {
  const shown = new Uint8Array(rows.length);
  rows.forEach((_, row) => matters(row) && shown.fill(1, Math.max(row - CONTEXT, 0), row + CONTEXT + 1));
  const entries: Entry[] = [];
  shown.forEach((isShown, row) => {
    const last = entries.at(-1);
    if (isShown) entries.push({ row });
    else if (last?.folded) last.folded++;
    else entries.push({ row, folded: 1 });
  });
  return entries;
}

export function SideBySide({
  rows,
  renamed,
  names,
  marks,
  selected,
  target,
  folds,
  onSelect,
  onUnfold,
}: Props): ReactNode {
  const marked = useMemo(() => ({ before: marksByRow(marks, "before"), after: marksByRow(marks, "after") }), [marks]);
  const kept = folds ? target.row : undefined;
  const entries = useMemo(() => {
    if (!folds) return rows.map((_, row): Entry => ({ row }));
    return fold(
      rows,
      (row) => rows[row].relation !== "same" || row === kept || SIDES.some((side) => marked[side].has(row)),
    );
  }, [rows, folds, marked, kept]);
  const tones = useMemo(
    () =>
      entries.map(({ row }) => {
        if (SIDES.some((side) => marked[side].get(row)?.some(({ remark }) => !isRewrite(remark)))) return "missed";
        return rows[row].relation === "same" ? undefined : rows[row].after ? "after" : "before";
      }),
    [entries, rows, marked],
  );

  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 20,
    overscan: 10,
  });
  const showTarget = useEffectEvent(() => {
    if (target.row === undefined) return;
    // Near the top, since the rest of a rewrite follows its first line.
    const index = entries.findLastIndex(({ row }) => row <= target.row!);
    virtualizer.scrollToIndex(Math.max(index - CONTEXT, 0), { align: "start" });
  });
  useEffect(() => showTarget(), [target, folds]);

  /** The browser would stop where the end was before the wrapped rows near it were measured. */
  function jump(event: KeyboardEvent): void {
    if (event.key !== "End") return;
    event.preventDefault();
    virtualizer.scrollToIndex(entries.length - 1, { align: "end" });
  }

  function half(at: number, side: Side): ReactNode {
    const { [side]: line, relation } = rows[at];
    if (line === undefined) return <div className="half" data-absent />;
    const other = counterpart(rows[at], side, renamed);
    const here = marked[side].get(at);
    const isSelected = here?.includes(selected!);
    return (
      <div className="half" data-side={relation === "same" ? undefined : side} data-selected={isSelected || undefined}>
        <span className="line-number">{line.number}</span>
        {here ? (
          <button
            className="mark"
            tabIndex={-1}
            data-kind={kindOf(here[0].remark)}
            title={[...new Set(here.map(({ remark }) => `${remark.pass}: ${titleOf(remark)}`))].join("\n")}
            onClick={() => onSelect(here[(here.indexOf(selected!) + 1) % here.length])}
          />
        ) : (
          <span />
        )}
        <Code text={spell(line, names[side])} other={other && spell(other, names[side])} />
      </div>
    );
  }

  const shown = virtualizer.getVirtualItems();
  return (
    <div className="side-by-side">
      <div className="titles">
        <div>Input</div>
        <div>Output</div>
      </div>
      <div ref={scroller} className="listing" role="region" aria-label="Listings" tabIndex={0} onKeyDown={jump}>
        <div style={{ height: virtualizer.getTotalSize(), paddingTop: shown.at(0)?.start }}>
          {shown.map(({ index }) => {
            const { row, folded } = entries[index];
            const isFound = (target.isFound && target.row === row) || undefined;
            return (
              <div key={index} ref={virtualizer.measureElement} className="row" data-index={index} data-found={isFound}>
                {folded ? (
                  <button className="fold" onClick={() => onUnfold(row)}>
                    {counted(folded, "unchanged line")}
                  </button>
                ) : (
                  <>
                    {half(row, "before")}
                    {half(row, "after")}
                  </>
                )}
              </div>
            );
          })}
        </div>
      </div>
      <Ruler tones={tones} onPick={(index) => virtualizer.scrollToIndex(index, { align: "center" })} />
    </div>
  );
}
