import { Group, Text } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef } from "react";
import { useServer } from "../api/queries.js";
import { place } from "../format.js";
import { headOf } from "../listing/lines.js";
import { isRewrite, type Mark, type Remark } from "../listing/marks.js";
import { spell } from "../listing/names.js";
import { Empty, Tag } from "../parts/status.js";
import { Code } from "./code.js";

export const kindOf = (remark: Remark): string => (isRewrite(remark) ? "rewrite" : "missed");
export const titleOf = (remark: Remark): string => (isRewrite(remark) ? remark.rule : `missed: ${remark.reason}`);

interface ListProps {
  marks: Mark[];
  selected?: Mark;
  onSelect: (mark: Mark) => void;
}

export function RemarkList({ marks, selected, onSelect }: ListProps): ReactNode {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: marks.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 42,
    overscan: 4,
  });
  const current = marks.indexOf(selected!);
  useEffect(() => {
    const { startIndex = -1, endIndex = -1 } = virtualizer.range ?? {};
    const isInView = current >= startIndex && current <= endIndex;
    if (current >= 0) virtualizer.scrollToIndex(current, { align: isInView ? "auto" : "center" });
  }, [virtualizer, current]);
  if (marks.length === 0) return <Empty>No pass found anything to rewrite.</Empty>;

  function move(event: KeyboardEvent): void {
    const to = { ArrowDown: current + 1, ArrowUp: current - 1, Home: 0, End: marks.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    if (to in marks) onSelect(marks[to]);
  }
  return (
    <div
      ref={scroller}
      className="remarks"
      role="listbox"
      aria-label="Remarks"
      aria-activedescendant={id + current}
      tabIndex={0}
      onKeyDown={move}
    >
      <div style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const { remark } = marks[index];
          return (
            <div
              key={index}
              id={id + index}
              role="option"
              aria-selected={index === current}
              aria-posinset={index + 1}
              aria-setsize={marks.length}
              data-kind={kindOf(remark)}
              style={{ top: start, height: size }}
              onClick={() => onSelect(marks[index])}
            >
              <div>
                <b>{remark.pass}</b> <span className="dimmed">{place(remark)}</span>
              </div>
              <div className="dimmed">{titleOf(remark)}</div>
            </div>
          );
        })}
      </div>
    </div>
  );
}

export function RemarkDetail({ mark: { remark, rows }, names }: { mark: Mark; names: Map<string, string> }): ReactNode {
  const summary = useServer().data?.passes.find(({ name }) => name === remark.pass)?.summary;
  const quote = (lines: string[], side?: string): ReactNode => (
    <div className="listing" data-side={side}>
      {lines.map((text, at) => (
        <Code key={at} text={spell({ text, ...headOf(text) }, names)} />
      ))}
      {lines.length === 0 && <code className="comment">nothing</code>}
    </div>
  );
  return (
    <section className="remark" aria-label="Selected remark" tabIndex={0}>
      <Group gap="xs">
        <Tag color={isRewrite(remark) ? "blue" : "orange"}>{remark.pass}</Tag>
        <Text size="sm" fw={600}>
          {titleOf(remark)}
        </Text>
        <Text size="xs" c="dimmed">
          {[place(remark), isRewrite(remark) && summary].filter(Boolean).join(" · ")}
        </Text>
      </Group>
      {isRewrite(remark) ? (
        <div className="quotes">
          {quote(remark.before, "before")}
          {quote(remark.after, "after")}
        </div>
      ) : (
        <>
          <Text size="sm">{remark.hint}</Text>
          {remark.instruction !== undefined && quote([remark.instruction])}
        </>
      )}
      {isRewrite(remark) && remark.before.length > 0 && rows.before.length + rows.after.length === 0 && (
        <Text size="xs" c="dimmed">
          No line is marked: these instructions existed only between passes, or cannot be told from others like them.
        </Text>
      )}
    </section>
  );
}
