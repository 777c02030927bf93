import { Table, UnstyledButton } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { Empty } from "./status.js";

export interface Column<T> {
  title: string;
  cell: (row: T) => ReactNode;
  /** In pixels. The columns without one share what is left. */
  width?: number;
  numeric?: boolean;
  code?: boolean;
  /** Makes the column sortable. */
  order?: (row: T) => number | string;
}

interface Props<T> {
  label: string;
  rows: readonly T[];
  columns: readonly Column<T>[];
  /** Needed if rows move while they hold state or focus. */
  keyOf?: (row: T) => string;
  empty?: ReactNode;
}

const LEAST_WIDTH = 150;
const collator = new Intl.Collator(undefined, { numeric: true });

/** Only the rows in view are in the document, however many there are. */
export function DataTable<T>({ label, rows, columns, keyOf, empty = "None" }: Props<T>): ReactNode {
  const [sorting, setSorting] = useState<{ title: string; descending: boolean }>();
  const order = columns.find(({ title }) => title === sorting?.title)?.order;
  const sorted = useMemo(() => {
    if (order === undefined) return rows;
    const rising = rows.toSorted((a, b) => {
      const [x, y] = [order(a), order(b)];
      return typeof x === "number" ? x - Number(y) : collator.compare(x, String(y));
    });
    return sorting?.descending ? rising.reverse() : rising;
  }, [rows, order, sorting]);

  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: sorted.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 34,
    overscan: 8,
  });
  const shown = virtualizer.getVirtualItems();
  const [above, below] = [shown.at(0)?.start ?? 0, virtualizer.getTotalSize() - (shown.at(-1)?.end ?? 0)];
  if (rows.length === 0) return <Empty>{empty}</Empty>;

  function heading({ title, width, numeric, order }: Column<T>): ReactNode {
    const descending = sorting?.title === title ? sorting.descending : undefined;
    const direction = descending === undefined ? undefined : descending ? "descending" : "ascending";
    const sort = (): void => setSorting({ title, descending: descending === undefined ? !!numeric : !descending });
    return (
      <Table.Th key={title} w={width} ta={numeric ? "right" : "left"} aria-sort={direction}>
        {order === undefined ? (
          title
        ) : (
          <UnstyledButton className="sorter" onClick={sort}>
            {title} {direction && (descending ? <ArrowDown size={12} /> : <ArrowUp size={12} />)}
          </UnstyledButton>
        )}
      </Table.Th>
    );
  }

  const minWidth = columns.reduce((total, { width = LEAST_WIDTH }) => total + width, 0);
  return (
    <div ref={scroller} className="table" tabIndex={0}>
      <Table aria-label={label} aria-rowcount={rows.length + 1} layout="fixed" miw={minWidth} stickyHeader>
        <Table.Thead>
          <Table.Tr>{columns.map(heading)}</Table.Tr>
        </Table.Thead>
        <tbody>
          <tr aria-hidden style={{ height: above }} />
          {shown.map(({ index }) => (
            <tr
              key={keyOf?.(sorted[index]) ?? index}
              ref={virtualizer.measureElement}
              data-index={index}
              aria-rowindex={index + 2}
            >
              {columns.map(({ title, cell, numeric, code }) => (
                <td key={title} className={numeric ? "numeric" : code ? "code" : undefined}>
                  {cell(sorted[index])}
                </td>
              ))}
            </tr>
          ))}
          <tr aria-hidden style={{ height: below }} />
        </tbody>
      </Table>
    </div>
  );
}
