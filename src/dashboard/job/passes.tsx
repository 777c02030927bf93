import type { ReactNode } from "react";
import { useServer } from "../api/queries.js";
import type { Report } from "../api/types.js";
import { number } from "../format.js";
import { Section } from "../parts/page.js";
import { type Column, DataTable } from "../parts/table.js";

type Pass = Report["passes"][number];

const figure = (title: string, of: (pass: Pass) => number): Column<Pass> => ({
  title,
  width: 150,
  numeric: true,
  cell: (pass) => number(of(pass)),
  order: of,
});

export function Passes({ passes, options }: { passes?: Pass[]; options: Report["options"] }): ReactNode {
  const catalogue = useServer().data?.passes;
  const columns: Column<Pass>[] = [
    { title: "Pass", width: 180, cell: ({ name }) => <b>{name}</b>, order: ({ name }) => name },
    { title: "What it does", cell: (pass) => catalogue?.find(({ name }) => name === pass.name)?.summary },
    {
      title: "Rules",
      width: 260,
      cell: ({ rules }) =>
        Object.entries(rules)
          .map(([rule, count]) => `${rule} ×${number(count)}`)
          .join(", "),
    },
    figure("Rewrites", ({ rewrites }) => rewrites),
    figure("Instructions saved", ({ instructionsSaved }) => instructionsSaved),
    figure("Milliseconds", ({ ms }) => ms),
  ];
  const busy = passes?.filter(({ rewrites }) => rewrites > 0).sort((a, b) => b.instructionsSaved - a.instructionsSaved);
  return (
    <>
      {busy && (
        <Section title="Passes" note="Those that changed something">
          <DataTable label="Passes" rows={busy} columns={columns} />
        </Section>
      )}
      <Section title="Options">
        <dl className="settings">
          {Object.entries(options).map(([name, value]) => (
            <div key={name}>
              <dt className="dimmed">{name}</dt>
              <dd className="code">{spelled(value) || "–"}</dd>
            </div>
          ))}
        </dl>
      </Section>
    </>
  );
}

/** As a query gives it. */
function spelled(value: Report["options"][keyof Report["options"]]): string {
  if (typeof value !== "object" || Array.isArray(value)) return String(value);
  return Object.entries(value)
    .map((pair) => pair.join(":"))
    .join();
}
