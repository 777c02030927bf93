import { lazy, type ComponentProps, type ReactNode, Suspense } from "react";
import { number } from "../format.js";

// The chart library is as large as all the rest, so it is fetched when the first chart is shown.
const BarChart = lazy(() => import("./bar-chart.js"));

export function Bars(props: ComponentProps<typeof BarChart> & { h: number }): ReactNode {
  return (
    <Suspense fallback={<div style={{ height: props.h }} />}>
      <BarChart
        valueFormatter={number}
        withLegend={props.series.length > 1}
        legendProps={{ verticalAlign: "bottom", itemSorter: null }}
        maxBarWidth={40}
        {...props}
      />
    </Suspense>
  );
}

/** One row of bars for each name in `dataKey`. */
export function RankedBars(props: Omit<ComponentProps<typeof BarChart>, "h"> & { rowHeight?: number }): ReactNode {
  const { rowHeight = 24, ...chart } = props;
  const hasLosses = props.data.some((row) => props.series.some(({ name }) => row[name] < 0));
  return (
    <Bars
      h={props.data.length * rowHeight + (props.series.length > 1 ? 50 : 10)}
      orientation="vertical"
      gridAxis="none"
      tickLine="none"
      withXAxis={false}
      withBarValueLabel
      valueLabelProps={{ fontSize: 11 }}
      xAxisProps={{
        domain: [(least: number) => Math.min(least, 0), "dataMax"],
        padding: { left: hasLosses ? 56 : 0, right: 56 },
      }}
      yAxisProps={{ width: 150, interval: 0 }}
      {...chart}
    />
  );
}
