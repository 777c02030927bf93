import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import { useList } from "../api/queries.js";
import type { Batch } from "../api/types.js";
import { number, time } from "../format.js";
import { NameAndLabelFilters, OlderButton, useNameAndLabels } from "../parts/filters.js";
import { BatchProgress, endedIn, nameColumn, sizeColumns, stateColumn } from "../parts/outcomes.js";
import { Page } from "../parts/page.js";
import { Loaded } from "../parts/status.js";
import { type Column, DataTable } from "../parts/table.js";

const columns: Column<Batch>[] = [
  nameColumn<Batch>("batches"),
  { ...stateColumn, width: 100 },
  { title: "Kind", width: 85, cell: ({ kind }) => kind },
  {
    title: "Items",
    width: 210,
    cell: (batch) => (
      <>
        <small>
          {number(endedIn(batch))} of {number(batch.counts.total)}
          {batch.counts.failed > 0 && <span className="worse">, {number(batch.counts.failed)} failed</span>}
        </small>
        <BatchProgress batch={batch} />
      </>
    ),
  },
  ...sizeColumns<Batch>(({ counts, totals }) => (counts.succeeded > 0 ? totals : undefined)),
  { title: "Submitted", width: 200, numeric: true, cell: ({ createdAt }) => time(createdAt) },
];

export function BatchesPage(): ReactNode {
  const filter = useNameAndLabels();
  const list = useList("batches", filter);
  const empty = Object.values(filter).some(({ length }) => length > 0) ? (
    `No ${list.hasNextPage ? "recent " : ""}batch fits these filters.`
  ) : (
    <>
      No batches yet.{" "}
      <Anchor href="#/" inherit>
        Submit several files, a folder or a zip
      </Anchor>
      .
    </>
  );
  return (
    <Page title="Batches" actions={<NameAndLabelFilters />}>
      <Loaded query={list} what="the batches">
        {(rows) => <DataTable label="Batches" rows={rows} columns={columns} keyOf={({ id }) => id} empty={empty} />}
      </Loaded>
      <OlderButton list={list} />
    </Page>
  );
}
