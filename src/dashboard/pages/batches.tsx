import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import type { Batch } from "../api/types.js";
import { number } from "../format.js";
import { NameAndLabelFilters, useNameAndLabels } from "../parts/filters.js";
import { List } from "../parts/list.js";
import {
  BatchProgress,
  endedIn,
  kindColumn,
  nameColumn,
  sizeColumns,
  stateColumn,
  submittedColumn,
} from "../parts/outcomes.js";
import { Page } from "../parts/page.js";
import type { Column } from "../parts/table.js";

const columns: Column<Batch>[] = [
  nameColumn("batches"),
  { ...stateColumn, width: 100 },
  kindColumn,
  {
    title: "Items",
    width: 150,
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
  submittedColumn,
];

export function BatchesPage(): ReactNode {
  const filter = useNameAndLabels();
  return (
    <Page title="Batches" actions={<NameAndLabelFilters />}>
      <List kind="batches" label="Batches" filter={filter} columns={columns}>
        No batches yet.{" "}
        <Anchor href="#/" inherit>
          Submit several files, a folder or a zip
        </Anchor>
        .
      </List>
    </Page>
  );
}
