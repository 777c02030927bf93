import { Switch } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Analysis } from "../api/types.js";
import { bytes, number, sideNames } from "../format.js";
import { type Side, SIDES } from "../listing/compare.js";
import { RankedBars } from "../parts/chart.js";
import { Change } from "../parts/figures.js";
import { Section } from "../parts/page.js";
import { Empty } from "../parts/status.js";
import { type Column, DataTable } from "../parts/table.js";
import type { Analyses } from "./result.js";

type Figures = NonNullable<Analysis["metrics"]>;
type Scalar = Exclude<keyof Figures, "mix" | "memory">;

const scalars: [Scalar, string][] = [
  ["instructions", "Reachable instructions"],
  ["estimatedCost", "Cost (a static estimate, not a time)"],
  ["peakLiveValues", "Peak live values"],
  ["peakLiveWords", "Peak live 32-bit words"],
  ["sharedMemoryBytes", "Shared memory"],
  ["functions", "Functions"],
  ["blocks", "Blocks"],
  ["loops", "Loops"],
  ["loopDepth", "Deepest loop nest"],
];

export function Metrics({ analyses }: { analyses: Analyses }): ReactNode {
  const [byWidth, setByWidth] = useState(true);
  const sides = SIDES.filter((side) => analyses[side]?.metrics !== undefined);
  const all = sides.map((side) => analyses[side]!.metrics!);
  if (all.length === 0) return <Empty>The module's code could not be read, so there are no figures.</Empty>;

  /** Pairs of bars for each name that `counts` gives, the longest first. */
  function chart(counts: (figures: Figures) => [name: string, count: number][]): ReactNode {
    const rows = new Map<string, Record<Side, number>>();
    sides.forEach((side, at) => {
      for (const [name, count] of counts(all[at])) {
        if (!rows.has(name)) rows.set(name, { before: 0, after: 0 });
        rows.get(name)![side] += count;
      }
    });
    if (rows.size === 0) return <Empty>None</Empty>;
    const data = Array.from(rows, ([name, row]) => ({ name, ...row }));
    data.sort((a, b) => b.before - a.before || b.after - a.after);
    const series = sides.map((name) => ({
      name,
      label: sideNames[name],
      color: name === sides.at(-1) ? "blue.6" : "gray.5",
    }));
    return <RankedBars data={data} dataKey="name" series={series} rowHeight={30} barChartProps={{ barGap: 1 }} />;
  }

  const columns: Column<(typeof scalars)[number]>[] = [
    { title: "Figure", cell: ([, title]) => title },
    {
      title: sides.map((side) => sideNames[side]).join(" → "),
      numeric: true,
      cell: ([key]) => (
        <Change before={all[0][key]} after={all.at(-1)![key]} format={key === "sharedMemoryBytes" ? bytes : number} />
      ),
    },
  ];
  return (
    <div className="cards">
      <Section title="Instruction mix" note="Counted once each, however often they run">
        <Switch
          size="xs"
          mb="xs"
          label="By width"
          checked={byWidth}
          onChange={({ target }) => setByWidth(target.checked)}
        />
        {chart(({ mix }) =>
          mix.map(({ class: name, width, count }) => [byWidth && width > 0 ? `${name}, ${width}-bit` : name, count]),
        )}
      </Section>
      <div className="column">
        <Section title="Memory accesses" note="By space and width">
          {chart(({ memory }) =>
            memory.map(({ space, access, bytes, count }) => [
              `${space} ${access}${bytes > 0 ? `, ${bytes} B` : ""}`,
              count,
            ]),
          )}
        </Section>
        <Section title="Shape">
          <DataTable label="Shape" rows={scalars} columns={columns} />
        </Section>
      </div>
    </div>
  );
}
