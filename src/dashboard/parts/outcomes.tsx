// What the tables of jobs, of batches and of a batch's items have in common.
import { Anchor, Group, Progress } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Batch, Item, Job } from "../api/types.js";
import { bytes, formatNames, number, time } from "../format.js";
import { Change } from "./figures.js";
import { Labels, stateColors, StateTag } from "./status.js";
import type { Column } from "./table.js";

type Sizes = Pick<Batch["totals"], "input" | "output">;

export function nameOf({ id, name }: { id: string; name?: string }): string {
  return name ?? id;
}

type Named = Pick<Job, "id" | "name" | "error"> & Partial<Pick<Job, "labels">>;

export function nameColumn(collection: "jobs" | "batches"): Column<Named> {
  return {
    title: "Name",
    cell: (row) => (
      <>
        <Group gap="2px 6px">
          <Anchor component={Link} to={`/${collection}/${row.id}`} size="sm">
            {nameOf(row)}
          </Anchor>
          <Labels labels={row.labels ?? {}} />
        </Group>
        {row.error && <div className="complaint">{row.error.detail}</div>}
      </>
    ),
  };
}

export const stateColumn: Column<{ state: keyof typeof stateColors; cached?: boolean }> = {
  title: "State",
  width: 160,
  cell: ({ state, cached }) => (
    <Group gap={6}>
      <StateTag state={state} />
      {cached && <small className="dimmed">cached</small>}
    </Group>
  ),
};

export const kindColumn: Column<Pick<Job, "kind">> = { title: "Kind", width: 85, cell: ({ kind }) => kind };

export const formatColumn: Column<Pick<Item, "summary">> = {
  title: "Format",
  width: 85,
  cell: ({ summary }) => summary && formatNames[summary.format],
};

export const submittedColumn: Column<Pick<Job, "createdAt">> = {
  title: "Submitted",
  width: 195,
  numeric: true,
  cell: ({ createdAt }) => time(createdAt),
};

/** Sorted by how much was saved. */
export function sizeColumns<T>(sizesOf: (row: T) => Sizes | undefined, sortable = false): Column<T>[] {
  const column = (title: string, measure: keyof Sizes["input"], format: typeof number): Column<T> => ({
    title,
    width: 215,
    numeric: true,
    cell(row) {
      const sizes = sizesOf(row);
      return sizes && <Change before={sizes.input[measure]} after={sizes.output[measure]} format={format} />;
    },
    order: sortable ? (row) => saving(sizesOf(row), measure) : undefined,
  });
  return [column("Instructions", "instructions", number), column("Size", "bytes", bytes)];
}

function saving(sizes: Sizes | undefined, measure: keyof Sizes["input"]): number {
  return sizes === undefined ? 0 : sizes.input[measure] - sizes.output[measure];
}

export function endedIn({ counts }: Batch): number {
  return counts.total - counts.queued - counts.running;
}

export function BatchProgress({ batch }: { batch: Batch }): ReactNode {
  const { counts } = batch;
  const aria = { "aria-label": "Items ended", "aria-valuenow": endedIn(batch), "aria-valuemax": counts.total };
  return (
    <Progress.Root role="progressbar" {...aria} size="md" flex="none">
      {(["succeeded", "failed", "cancelled", "running"] as const).map((state) => (
        <Progress.Section
          key={state}
          value={(100 * counts[state]) / counts.total}
          color={stateColors[state]}
          withAria={false}
        />
      ))}
    </Progress.Root>
  );
}
