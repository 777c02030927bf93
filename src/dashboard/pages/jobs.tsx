import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import { useList } from "../api/queries.js";
import type { Job } from "../api/types.js";
import { formatNames, time } from "../format.js";
import { ChoiceFilter, NameAndLabelFilters, OlderButton, useNameAndLabels, useParameter } from "../parts/filters.js";
import { complaintOf, nameColumn, sizeColumns, stateColumn } from "../parts/outcomes.js";
import { Page } from "../parts/page.js";
import { jobStates, Loaded } from "../parts/status.js";
import { type Column, DataTable } from "../parts/table.js";

const columns: Column<Job>[] = [
  nameColumn<Job>("jobs", complaintOf),
  stateColumn,
  { title: "Kind", width: 85, cell: ({ kind }) => kind },
  { title: "Format", width: 75, cell: ({ summary }) => summary && formatNames[summary.format] },
  ...sizeColumns<Job>(({ summary }) => summary),
  { title: "Submitted", width: 200, numeric: true, cell: ({ createdAt }) => time(createdAt) },
];

export function JobsPage(): ReactNode {
  const filter = { ...useNameAndLabels(), state: useParameter("state")[0], kind: useParameter("kind")[0] };
  const list = useList("jobs", filter);
  const empty = Object.values(filter).some(({ length }) => length > 0) ? (
    `No ${list.hasNextPage ? "recent " : ""}job fits these filters.`
  ) : (
    <>
      No jobs yet.{" "}
      <Anchor href="#/" inherit>
        Submit a shader
      </Anchor>
      , or look under Batches for their items.
    </>
  );
  const filters = (
    <>
      <NameAndLabelFilters />
      <ChoiceFilter name="state" label="State" values={jobStates} />
      <ChoiceFilter name="kind" label="Kind" values={["optimize", "analyze"]} />
    </>
  );
  return (
    <Page title="Jobs" actions={filters}>
      <Loaded query={list} what="the jobs">
        {(jobs) => <DataTable label="Jobs" rows={jobs} columns={columns} keyOf={({ id }) => id} empty={empty} />}
      </Loaded>
      <OlderButton list={list} />
    </Page>
  );
}
