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
        legendProps={{ verticalAlign: "bottom" }}
        maxBarWidth={40}
        {...props}
      />
    </Suspense>
  );
}

/** One row of bars for each name in `dataKey`. */
export function RankedBars(props: Omit<ComponentProps<typeof BarChart>, "h"> & { rowHeight?: number }): ReactNode {
  const { rowHeight = 24, ...chart } = props;
  return (
    <Bars
      h={props.data.length * rowHeight + (props.series.length > 1 ? 80 : 36)}
      orientation="vertical"
      gridAxis="y"
      tickLine="none"
      xAxisProps={{ allowDecimals: false }}
      yAxisProps={{ width: 150, interval: 0 }}
      {...chart}
    />
  );
}
