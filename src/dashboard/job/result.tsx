import { Alert, Button, Group, SegmentedControl, Tabs } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { jobPath, request, requestJson } from "../api/client.js";
import type { Analysis, AnalysisReport, AnyReport, Job } from "../api/types.js";
import { bytes, counted, number, percent, sideNames } from "../format.js";
import { type Side, SIDES } from "../listing/compare.js";
import { Change, Tile } from "../parts/figures.js";
import { useParameter } from "../parts/filters.js";
import { nameOf } from "../parts/outcomes.js";
import { Empty, Failure } from "../parts/status.js";
import { Changes } from "./changes.js";
import { Features } from "./features.js";
import { Findings } from "./findings.js";
import { Metrics } from "./metrics.js";
import { Passes } from "./passes.js";
import { Reflection } from "./reflection.js";

/** An analyze job has only `before`, and an optimize job without `detail=full` can get only `after`. */
export type Analyses = Partial<Record<Side, Analysis>>;

export function Result({ job, report }: { job: Job; report: AnyReport }): ReactNode {
  const optimized = "output" in report ? report : undefined;
  const { unchanged, featuresRemoved } = "output" in report ? report : report.optimized;
  const late = useMutation({ mutationFn: () => analyzeOutput(job, report) });
  const analyses: Analyses =
    "output" in report ? (report.analysis ?? { after: late.data }) : { before: report.analysis };

  const sides = SIDES.filter((side) => analyses[side] !== undefined);
  const [chosenSide, setSide] = useState<Side>();
  const side = chosenSide ?? sides.at(0);
  const analysis = side && analyses[side];

  const missing = (
    <Empty>
      This job was made without <code>detail=full</code>, so its report has no analysis.
      <Group justify="center" my="sm">
        <Button size="xs" loading={late.isPending} onClick={() => late.mutate()}>
          Analyze its output
        </Button>
      </Group>
      {late.error && <Failure title="Could not analyze the output" error={late.error} />}
    </Empty>
  );
  const analyzed = (show: (analysis: Analysis) => ReactNode): ReactNode => (analysis ? show(analysis) : missing);
  const panels: Record<string, ReactNode> = {
    ...(optimized && { Changes: <Changes id={job.id} report={optimized} /> }),
    Findings: analyzed((shown) => <Findings analysis={shown} />),
    Metrics: analyzed(() => <Metrics analyses={analyses} />),
    Reflection: analyzed(({ reflection }) => <Reflection key={side} reflection={reflection} format={report.format} />),
    Features: analyzed(({ features }) => (
      <Features features={features} removed={side === "before" ? featuresRemoved : []} />
    )),
    Passes: <Passes passes={optimized?.passes} options={report.options} />,
  };
  const [chosenTab, setTab] = useParameter("tab");
  const tabs = Object.keys(panels);
  const tab = tabs.includes(chosenTab) ? chosenTab : tabs[0];
  const showsOneSide = ["Findings", "Reflection", "Features"].includes(tab);

  return (
    <>
      <Headline report={report} />
      {unchanged && <Notice>{unchanged}</Notice>}
      {optimized?.verification?.reason && <Notice>{`Verification: ${optimized.verification.reason}`}</Notice>}
      {analysis?.incomplete && tab !== "Changes" && <Notice>{analysis.incomplete}</Notice>}
      <Tabs value={tab} onChange={setTab} keepMounted={false} className="tabs">
        <div className="tab-bar">
          <Tabs.List>
            {tabs.map((name) => (
              <Tabs.Tab key={name} value={name}>
                {name === "Passes" && !optimized ? "Options" : name}
              </Tabs.Tab>
            ))}
          </Tabs.List>
          {optimized && side && showsOneSide && (
            <SegmentedControl
              size="xs"
              aria-label="Module"
              data={sides.map((value) => ({ value, label: sideNames[value] }))}
              value={side}
              onChange={setSide}
            />
          )}
        </div>
        {tabs.map((name) => (
          // The listings keep their place, and are not compared again, while another tab is shown.
          <Tabs.Panel key={name} value={name} keepMounted={name === "Changes"}>
            {panels[name]}
          </Tabs.Panel>
        ))}
      </Tabs>
    </>
  );
}

async function analyzeOutput(job: Job, { options }: AnyReport): Promise<Analysis> {
  const body = await (await request(`${jobPath(job.id)}/module`)).blob();
  const query = { name: nameOf(job), target: options.target, detail: "full" };
  return (await requestJson<{ report: AnalysisReport }>("v1/analyze", query, { method: "POST", body })).report.analysis;
}

function Headline({ report }: { report: AnyReport }): ReactNode {
  const isDone = "output" in report;
  const [output, featuresRemoved, rewrites] = isDone
    ? [report.output, report.featuresRemoved, report.rewrites.length + report.rewritesOmitted]
    : [report.optimized, report.optimized.featuresRemoved, report.optimized.rewrites];
  const [cost, finalCost] = isDone
    ? SIDES.map((side) => report.analysis?.[side].metrics?.estimatedCost)
    : [report.analysis.metrics?.estimatedCost, report.optimized.estimatedCost];
  const once = isDone ? "" : ", if optimized";
  return (
    <div className="tiles">
      <Tile label={`Instructions${once}`}>
        <Change before={report.input.instructions} after={output.instructions} />
      </Tile>
      <Tile label={`Size${once}`}>
        <Change before={report.input.bytes} after={output.bytes} format={bytes} />
      </Tile>
      {cost !== undefined && (
        <Tile label={`Estimated cost${once}`}>
          <Change before={cost} after={finalCost ?? cost} />
        </Tile>
      )}
      <Tile label={`Rewrites${once}`}>
        {number(rewrites)}{" "}
        {isDone && report.missed.length > 0 && (
          <small className="dimmed">and {number(report.missed.length)} missed</small>
        )}
      </Tile>
      <Verdict report={report} />
      {featuresRemoved.length > 0 && <Tile label={`No longer needed${once}`}>{featuresRemoved.join(", ")}</Tile>}
    </div>
  );
}

function Verdict({ report }: { report: AnyReport }): ReactNode {
  const verification = "output" in report ? report.verification : undefined;
  const verdict = "output" in report ? verification?.verdict : report.optimized.verdict;
  if (verdict === undefined) return null;
  return (
    <Tile label="Input against output">
      <span className={{ agrees: "better", differs: "worse", inconclusive: undefined }[verdict]}>{verdict}</span>{" "}
      {verification && verdict === "agrees" && (
        <small className="dimmed">
          in {counted(verification.runs, "run")}, over {percent(verification.blocksReached, verification.blocks)} of the
          blocks
        </small>
      )}
    </Tile>
  );
}

function Notice({ children }: { children: string }): ReactNode {
  return (
    <Alert color="yellow" py={6} flex="none">
      {children}
    </Alert>
  );
}
