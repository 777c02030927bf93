import { ActionIcon, Group, NativeSelect, Switch, Text, TextInput } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { ChevronDown, ChevronUp, Search } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo, useRef, useState } from "react";
import { useDiff } from "../api/queries.js";
import type { Report } from "../api/types.js";
import { counted, number } from "../format.js";
import { compare, type Comparison, SIDES } from "../listing/compare.js";
import { isRewrite, type Mark, markRemarks } from "../listing/marks.js";
import { spell } from "../listing/names.js";
import { Loaded } from "../parts/status.js";
import { RemarkDetail, RemarkList } from "./remarks.js";
import { SideBySide, type Target } from "./side-by-side.js";

const NO_NAMES: Comparison["names"] = { before: new Map(), after: new Map() };
const MISSED = "missed chances";

export function Changes({ id, report }: { id: string; report: Report }): ReactNode {
  return (
    <Loaded query={useDiff(id)} what="the listings">
      {(diff) => <Explorer diff={diff} report={report} />}
    </Loaded>
  );
}

const groupOf = ({ remark }: Mark): string => (isRewrite(remark) ? remark.pass : MISSED);

function groupChoices(marks: Mark[]): { value: string; label: string }[] {
  const counts = new Map<string, number>();
  for (const group of marks.map(groupOf)) counts.set(group, (counts.get(group) ?? 0) + 1);
  const groups = Array.from(counts, ([value, count]) => ({ value, label: `${value} (${number(count)})` }));
  groups.sort((a, b) => Number(b.value === MISSED) - Number(a.value === MISSED) || a.value.localeCompare(b.value));
  return [{ value: "", label: `Every pass (${number(marks.length)})` }, ...groups];
}

function Explorer({ diff, report }: { diff: string; report: Report }): ReactNode {
  const comparison = useMemo(() => compare(diff, report), [diff, report]);
  const allMarks = useMemo(() => markRemarks(comparison, report), [comparison, report]);
  const choices = useMemo(() => groupChoices(allMarks), [allMarks]);
  const [group, setGroup] = useState("");
  const marks = useMemo(() => allMarks.filter((mark) => !group || groupOf(mark) === group), [allMarks, group]);
  const [showsNames, setShowsNames] = useState(true);
  const names = showsNames ? comparison.names : NO_NAMES;
  const [folds, setFolds] = useState(false);

  // A report lists its most telling rewrites first.
  const [selected, setSelected] = useState(
    () => allMarks.find(({ remark }) => remark === report.rewrites[0]) ?? allMarks.at(0),
  );
  const [target, setTarget] = useState<Target>({ row: selected?.anchor });
  function select(mark: Mark | undefined): void {
    setSelected(mark);
    setTarget({ row: mark?.anchor });
  }
  const step = (by: number): void => select(marks.at((marks.indexOf(selected!) + by) % marks.length));
  useHotkeys([
    ["j", () => step(1)],
    ["k", () => step(-1)],
  ]);

  return (
    <div className="changes">
      <aside aria-label="Rewrites and missed chances">
        <Group gap={4} wrap="nowrap">
          <NativeSelect
            size="xs"
            flex={1}
            aria-label="Pass"
            data={choices}
            value={group}
            onChange={({ target: { value } }) => {
              setGroup(value);
              select(allMarks.find((mark) => !value || groupOf(mark) === value));
            }}
          />
          <ActionIcon variant="default" size={30} aria-label="Previous" title="Previous (k)" onClick={() => step(-1)}>
            <ChevronUp size={16} />
          </ActionIcon>
          <ActionIcon variant="default" size={30} aria-label="Next" title="Next (j)" onClick={() => step(1)}>
            <ChevronDown size={16} />
          </ActionIcon>
        </Group>
        <RemarkList marks={marks} selected={selected} onSelect={select} />
        {report.rewritesOmitted > 0 && (
          <Text size="xs" c="dimmed">
            The report leaves out {counted(report.rewritesOmitted, "more rewrite")}. With <code>detail=full</code> it
            lists all.
          </Text>
        )}
      </aside>
      <div className="column">
        <Group gap="md">
          <Finder
            comparison={comparison}
            names={names}
            from={target.row}
            onFound={(row) => setTarget({ row, isFound: true })}
          />
          <Switch
            size="xs"
            label="Fold unchanged lines"
            checked={folds}
            onChange={({ target }) => setFolds(target.checked)}
          />
          {report.format === "spirv" && (
            <Switch
              size="xs"
              label="Names for ids"
              checked={showsNames}
              onChange={({ target }) => setShowsNames(target.checked)}
            />
          )}
        </Group>
        <SideBySide
          rows={comparison.rows}
          renamed={comparison.renamed}
          names={names}
          marks={marks}
          selected={selected}
          target={target}
          folds={folds}
          onSelect={setSelected}
          onUnfold={(row) => {
            setFolds(false);
            setTarget({ row });
          }}
        />
        {selected && <RemarkDetail mark={selected} names={names.before} />}
      </div>
    </div>
  );
}

interface FinderProps {
  comparison: Comparison;
  names: Comparison["names"];
  from?: number;
  onFound: (row: number) => void;
}

/** The browser's own search sees only the rows in view. */
function Finder({ comparison: { rows }, names, from = -1, onFound }: FinderProps): ReactNode {
  const [text, setText] = useState("");
  const sought = useDeferredValue(text).trim().toLowerCase();
  const isSearching = sought !== "";
  const texts = useMemo(
    () =>
      (isSearching ? rows : []).map((row) =>
        SIDES.map((side) => spell(row[side], names[side]))
          .join("\n")
          .toLowerCase(),
      ),
    [rows, names, isSearching],
  );
  const found = useMemo(() => texts.flatMap((row, at) => (row.includes(sought) ? at : [])), [texts, sought]);
  const input = useRef<HTMLInputElement>(null);
  useHotkeys([["/", () => input.current?.focus()]]);
  return (
    <TextInput
      ref={input}
      size="xs"
      w={320}
      aria-label="Find in the listings"
      placeholder="Find in the listings (/, then Enter)"
      leftSection={<Search size={14} />}
      rightSection={isSearching && <small role="status">{counted(found.length, "row")}</small>}
      rightSectionWidth={isSearching ? 80 : 0}
      value={text}
      onChange={({ target }) => setText(target.value)}
      onKeyDown={({ key, shiftKey }) => {
        if (key !== "Enter" || found.length === 0) return;
        const next = shiftKey ? found.findLast((row) => row < from) : found.find((row) => row > from);
        onFound(next ?? found.at(shiftKey ? -1 : 0)!);
      }}
    />
  );
}
