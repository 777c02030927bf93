import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Analysis, Finding } from "../api/types.js";
import { counted, number, place } from "../format.js";
import { Tag } from "../parts/status.js";
import { type Column, DataTable } from "../parts/table.js";

const columns: Column<Finding>[] = [
  {
    title: "Rule",
    width: 200,
    cell: ({ rule, level }) => (
      <span title={level}>
        <Tag color={level === "warning" ? "orange" : "blue"}>{rule}</Tag>
      </span>
    ),
    order: ({ rule }) => rule,
  },
  {
    title: "Finding",
    cell: ({ message, hint, instruction, count }) => (
      <>
        {message} {count > 1 && <span className="dimmed">({number(count)} times)</span>}
        {hint && <div className="dimmed">{hint}</div>}
        {instruction && <div className="code dimmed">{instruction}</div>}
      </>
    ),
  },
  { title: "Where", width: 220, code: true, cell: place, order: place },
  {
    title: "Optimizing",
    width: 110,
    cell: ({ fixable }) => (fixable ? "mends it" : <span className="dimmed">leaves it</span>),
  },
  {
    title: "Saves",
    width: 80,
    numeric: true,
    cell: ({ instructionsSaved }) => instructionsSaved !== undefined && number(instructionsSaved),
    order: ({ instructionsSaved = 0 }) => instructionsSaved,
  },
];

export function Findings({ analysis: { findings, findingsOmitted } }: { analysis: Analysis }): ReactNode {
  return (
    <>
      <DataTable label="Findings" rows={findings} columns={columns} empty="Nothing was found." />
      {findingsOmitted > 0 && (
        <Text size="sm" c="dimmed" ta="center">
          The report leaves out {counted(findingsOmitted, "more finding")}.
        </Text>
      )}
    </>
  );
}
