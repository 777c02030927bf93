import { Group } from "@mantine/core";
import type { ReactNode } from "react";
import type { Analysis } from "../api/types.js";
import { number, place } from "../format.js";
import { Tag } from "../parts/status.js";
import { type Column, DataTable } from "../parts/table.js";

type Feature = Analysis["features"][number];

export function Features({ features, removed }: { features: Feature[]; removed: string[] }): ReactNode {
  const columns: Column<Feature>[] = [
    {
      title: "Feature",
      width: 330,
      cell: ({ name, used }) => (
        <Group gap="2px 6px">
          <b>{name}</b>
          {used === false && <Tag color="orange">unused</Tag>}
          {removed.includes(name) && <Tag color="teal">optimized away</Tag>}
        </Group>
      ),
    },
    { title: "Kind", width: 100, cell: ({ kind }) => kind },
    {
      title: "A device needs",
      cell: ({ requires, providedBy = [] }) => (
        <>
          {requires.join(", or ") || <span className="dimmed">–</span>}
          {providedBy.length > 0 && <div className="dimmed">from {providedBy.join(" or ")}</div>}
        </>
      ),
    },
    {
      title: "Demanded by",
      code: true,
      cell: ({ demands, demandedBy }) => (
        <>
          {demandedBy.map((demand, at) => (
            <div key={at}>
              {demand.what} <span className="dimmed">{place(demand)}</span>
            </div>
          ))}
          {demands > demandedBy.length && <div className="dimmed">and {number(demands - demandedBy.length)} more</div>}
        </>
      ),
    },
  ];
  return <DataTable label="Features" rows={features} columns={columns} />;
}
