import { Group, SegmentedControl } from "@mantine/core";
import { type ReactNode, useMemo } from "react";
import { useParams } from "react-router";
import { batchPath, urlOf } from "../api/client.js";
import { useBatch, useItems } from "../api/queries.js";
import type { Batch, Item } from "../api/types.js";
import { bytes, duration, number, percent, time } from "../format.js";
import { DownloadButton, RemoveButton } from "../parts/actions.js";
import { Change, Tile } from "../parts/figures.js";
import { TextFilter, useParameter } from "../parts/filters.js";
import {
  BatchProgress,
  endedIn,
  formatColumn,
  nameColumn,
  nameOf,
  sizeColumns,
  stateColumn,
} from "../parts/outcomes.js";
import { Page } from "../parts/page.js";
import { jobStates, Labels, Loaded, StateTag } from "../parts/status.js";
import { type Column, DataTable } from "../parts/table.js";

const columns: Column<Item>[] = [
  { ...nameColumn("jobs"), order: ({ name }) => name },
  stateColumn,
  formatColumn,
  ...sizeColumns<Item>(({ summary }) => summary, true),
  {
    title: "Rewrites",
    width: 100,
    numeric: true,
    cell: ({ summary }) => summary && number(summary.rewrites),
    order: ({ summary }) => summary?.rewrites ?? 0,
  },
];

export function BatchPage(): ReactNode {
  return (
    <Loaded query={useBatch(useParams().id!)} what="the batch">
      {(batch) => <Overview key={batch.id} batch={batch} />}
    </Loaded>
  );
}

function Overview({ batch }: { batch: Batch }): ReactNode {
  const { id, kind, counts, totals, createdAt, finishedAt } = batch;
  const once = kind === "analyze" ? ", if optimized" : "";
  return (
    <Page
      title={nameOf(batch)}
      badges={
        <>
          <StateTag state={batch.state} />
          <Labels labels={batch.labels} />
        </>
      }
      facts={
        <>
          <span>{kind}</span>
          <span>{time(createdAt)}</span>
          {finishedAt && <span>took {duration(createdAt, finishedAt)}</span>}
        </>
      }
      actions={
        <>
          <DownloadButton
            primary
            href={urlOf(`${batchPath(id)}/archive`)}
            file={`${nameOf(batch).replace(/\.zip$/i, "")}.results.zip`}
          >
            Archive
          </DownloadButton>
          <RemoveButton what="batch" path={batchPath(id)} subject={batch} list="/batches" />
        </>
      }
    >
      <BatchProgress batch={batch} />
      <div className="tiles">
        <Tile label="Ended">
          {number(endedIn(batch))} <span className="dimmed">of {number(counts.total)}</span>
        </Tile>
        <Tile label={`Instructions${once}`}>
          <Change before={totals.input.instructions} after={totals.output.instructions} />
        </Tile>
        <Tile label={`Size${once}`}>
          <Change before={totals.input.bytes} after={totals.output.bytes} format={bytes} />
        </Tile>
        <Tile label={`Rewrites${once}`}>{number(totals.rewrites)}</Tile>
        <Tile label="From the cache">{percent(totals.cached, counts.succeeded)}</Tile>
      </div>
      <Items batch={batch} />
    </Page>
  );
}

function Items({ batch }: { batch: Batch }): ReactNode {
  const query = useItems(batch);
  const [state, setState] = useParameter("state");
  const name = useParameter("name")[0].trim().toLowerCase();
  const rows = useMemo(
    () =>
      query.data?.filter((item) => (!state || item.state === state) && item.name.toLowerCase().includes(name)) ?? [],
    [query.data, state, name],
  );
  const states = [
    { value: "", label: `all ${number(batch.counts.total)}` },
    ...jobStates.map((value) => ({ value, label: `${value} ${number(batch.counts[value])}` })),
  ];
  return (
    <>
      <Group justify="space-between" gap="xs">
        <SegmentedControl
          size="xs"
          aria-label="State"
          data={states}
          value={state}
          onChange={setState}
          style={{ overflowX: "auto" }}
        />
        <TextFilter name="name" label="Name" />
      </Group>
      <Loaded query={query} what="the items">
        {() => (
          <DataTable
            label="Items"
            rows={rows}
            columns={columns}
            keyOf={({ id }) => id}
            empty="No item fits these filters."
          />
        )}
      </Loaded>
    </>
  );
}
