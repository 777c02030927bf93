import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import type { Job } from "../api/types.js";
import { ChoiceFilter, NameAndLabelFilters, useNameAndLabels, useParameter } from "../parts/filters.js";
import { List } from "../parts/list.js";
import { formatColumn, kindColumn, nameColumn, sizeColumns, stateColumn, submittedColumn } from "../parts/outcomes.js";
import { Page } from "../parts/page.js";
import { jobStates } from "../parts/status.js";
import type { Column } from "../parts/table.js";

const columns: Column<Job>[] = [
  nameColumn("jobs"),
  stateColumn,
  kindColumn,
  formatColumn,
  ...sizeColumns<Job>(({ summary }) => summary),
  submittedColumn,
];

export function JobsPage(): ReactNode {
  const filter = { ...useNameAndLabels(), state: useParameter("state")[0], kind: useParameter("kind")[0] };
  const filters = (
    <>
      <NameAndLabelFilters />
      <ChoiceFilter name="state" label="State" values={jobStates} />
      <ChoiceFilter name="kind" label="Kind" values={["optimize", "analyze"]} />
    </>
  );
  return (
    <Page title="Jobs" actions={filters}>
      <List kind="jobs" label="Jobs" filter={filter} columns={columns}>
        No jobs yet.{" "}
        <Anchor href="#/" inherit>
          Submit a shader
        </Anchor>
        , or look under Batches for their items.
      </List>
    </Page>
  );
}
