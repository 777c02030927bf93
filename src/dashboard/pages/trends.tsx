import { SegmentedControl } from "@mantine/core";
import type { ReactNode } from "react";
import { useStats } from "../api/queries.js";
import type { Stats } from "../api/types.js";
import { bytes, counted, number, percent, sum } from "../format.js";
import { Bars, RankedBars } from "../parts/chart.js";
import { Tile } from "../parts/figures.js";
import { useParameter } from "../parts/filters.js";
import { Page, Section } from "../parts/page.js";
import { Empty, Loaded } from "../parts/status.js";

type Bucket = Stats["series"][number];
type Count = Exclude<keyof Bucket, "time" | "passes">;

const spans = [
  { value: "1", label: "Hour" },
  { value: "6", label: "6 hours" },
  { value: "24", label: "Day" },
  { value: "168", label: "Week" },
];
const passColors = ["blue.6", "teal.6", "orange.6", "grape.6", "yellow.6", "cyan.6"];
const clock = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });
const dayAndClock = new Intl.DateTimeFormat(undefined, { weekday: "short", hour: "numeric", minute: "2-digit" });

export function TrendsPage(): ReactNode {
  const [chosen, setHours] = useParameter("hours");
  const hours = chosen || "24";
  return (
    <Page
      title="Trends"
      actions={<SegmentedControl size="xs" aria-label="Span" data={spans} value={hours} onChange={setHours} />}
    >
      <Loaded query={useStats(hours)} what="the statistics">
        {(stats) => <Trends stats={stats} times={Number(hours) > 6 ? dayAndClock : clock} />}
      </Loaded>
    </Page>
  );
}

/** Those that saved most come first. */
function totalsByPass(series: Bucket[]): { pass: string; saved: number }[] {
  const names = new Set(series.flatMap(({ passes }) => Object.keys(passes)));
  return Array.from(names, (pass) => ({ pass, saved: sum(series, (bucket) => savedBy(pass, bucket)) }))
    .filter(({ saved }) => saved !== 0)
    .sort((a, b) => b.saved - a.saved);
}

function savedBy(pass: string, { passes }: Bucket): number {
  return passes[pass]?.instructionsSaved ?? 0;
}

function Trends({
  stats: { series, bucketSeconds, unfinished },
  times,
}: {
  stats: Stats;
  times: Intl.DateTimeFormat;
}): ReactNode {
  const total = (count: Count): number => sum(series, (bucket) => bucket[count]);
  const passes = totalsByPass(series);
  const [leading, others] = [passes.slice(0, passColors.length), passes.slice(passColors.length)];
  const data = series.map((bucket) => ({
    ...bucket,
    time: times.format(new Date(bucket.time)),
    computed: Math.max(bucket.succeeded - bucket.cacheHits, 0),
    ...Object.fromEntries(leading.map(({ pass }) => [pass, savedBy(pass, bucket)])),
    others: sum(others, ({ pass }) => savedBy(pass, bucket)),
  }));
  const each = `in each ${counted(bucketSeconds / 60, "minute").replace(/^1 /, "")}`;
  const overTime = (
    title: string,
    note: string,
    bars: { name: string; label?: string; color: string }[],
  ): ReactNode => (
    <Section title={title} note={note}>
      <Bars
        h={250}
        data={data}
        dataKey="time"
        type="stacked"
        series={bars}
        withLegend
        xAxisProps={{ minTickGap: 48 }}
        yAxisProps={{ allowDecimals: false, width: 68 }}
        barChartProps={{ stackOffset: "sign", barCategoryGap: "10%" }}
      />
    </Section>
  );
  const isIdle = total("submitted") + total("succeeded") + total("failed") === 0;
  return (
    <>
      <div className="tiles">
        <Tile label="Submitted">{number(total("submitted"))}</Tile>
        <Tile label="Failed">{number(total("failed"))}</Tile>
        <Tile label="Unfinished now">{number(unfinished)}</Tile>
        <Tile label="From the cache">{percent(total("cacheHits"), total("succeeded"))}</Tile>
        <Tile label="Instructions saved">{number(total("instructionsSaved"))}</Tile>
        <Tile label="Size saved">{bytes(total("bytesSaved"))}</Tile>
      </div>
      {isIdle ? (
        <Empty>No jobs in this span of time.</Empty>
      ) : (
        <div className="cards">
          {overTime("Throughput", `Jobs that ended ${each}`, [
            { name: "succeeded", color: "teal.6" },
            { name: "failed", color: "red.6" },
          ])}
          {overTime("Queue depth", `The peak ${each}`, [
            { name: "queueDepth", label: "unfinished jobs", color: "orange.6" },
          ])}
          {overTime("Cache hits", `Results ${each}`, [
            { name: "cacheHits", label: "from the cache", color: "violet.6" },
            { name: "computed", color: "gray.5" },
          ])}
          {overTime("Savings", `Instructions removed ${each}`, [
            ...leading.map(({ pass }, at) => ({ name: pass, color: passColors[at] })),
            { name: "others", color: "gray.5" },
          ])}
        </div>
      )}
      {passes.length > 0 && (
        <Section title="Savings by pass" note="Instructions removed, less those added">
          <RankedBars data={passes} dataKey="pass" series={[{ name: "saved", color: "blue.6" }]} />
        </Section>
      )}
    </>
  );
}
