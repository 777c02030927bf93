import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { type Listed, useList } from "../api/queries.js";
import { Loaded } from "./status.js";
import { type Column, DataTable } from "./table.js";

interface Props<Kind extends keyof Listed> {
  kind: Kind;
  label: string;
  filter: Record<string, string | string[]>;
  columns: Column<Listed[Kind]>[];
  /** Shown while there are none, and no filter is the reason. */
  children: ReactNode;
}

/** The jobs or the batches, newest first. */
export function List<Kind extends keyof Listed>({ kind, label, filter, columns, children }: Props<Kind>): ReactNode {
  const list = useList(kind, filter);
  const isFiltered = Object.values(filter).some(({ length }) => length > 0);
  const empty = isFiltered ? `No ${list.hasNextPage ? "recent " : ""}${kind} fit these filters.` : children;
  return (
    <>
      <Loaded query={list} what={`the ${kind}`}>
        {(rows) => <DataTable label={label} rows={rows} columns={columns} keyOf={({ id }) => id} empty={empty} />}
      </Loaded>
      {list.hasNextPage && (
        <Button
          variant="default"
          size="xs"
          flex="none"
          loading={list.isFetchingNextPage}
          onClick={() => void list.fetchNextPage()}
        >
          Show older
        </Button>
      )}
    </>
  );
}
