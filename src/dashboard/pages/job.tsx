import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import { jobPath, Refusal, urlOf } from "../api/client.js";
import { isUnfinished, useJob, useReport } from "../api/queries.js";
import type { Job } from "../api/types.js";
import { duration, formatNames, time } from "../format.js";
import { Result } from "../job/result.js";
import { DownloadButton, RemoveButton } from "../parts/actions.js";
import { nameOf } from "../parts/outcomes.js";
import { Page } from "../parts/page.js";
import { Empty, Failure, Labels, Loaded, StateTag, Waiting } from "../parts/status.js";

export function JobPage(): ReactNode {
  return (
    <Loaded query={useJob(useParams().id!)} what="the job">
      {(job) => <Overview key={job.id} job={job} />}
    </Loaded>
  );
}

function Overview({ job }: { job: Job }): ReactNode {
  const { id, summary, batch, cached, createdAt, startedAt, finishedAt } = job;
  return (
    <Page
      title={nameOf(job)}
      badges={
        <>
          <StateTag state={job.state} />
          <Labels labels={job.labels} />
        </>
      }
      facts={
        <>
          <span>{job.kind}</span>
          {summary && <span>{formatNames[summary.format]}</span>}
          <span>{time(createdAt)}</span>
          {cached ? (
            <span>from the cache</span>
          ) : (
            startedAt && finishedAt && <span>took {duration(startedAt, finishedAt)}</span>
          )}
          {batch && (
            <span>
              <Anchor component={Link} to={`/batches/${batch}`} inherit>
                in a batch
              </Anchor>
            </span>
          )}
        </>
      }
      actions={
        <>
          <Downloads job={job} />
          {(!batch || isUnfinished(job)) && <RemoveButton what="job" path={jobPath(id)} subject={job} list="/jobs" />}
        </>
      }
    >
      <Outcome job={job} />
    </Page>
  );
}

function Downloads({ job }: { job: Job }): ReactNode {
  if (job.summary === undefined) return null;
  const stem = nameOf(job).replace(/^.*\/|\.(spv|spvasm|dxil|cso|bin)$/gi, "");
  const link = (output: string, suffix: string): { href: string; file: string } => ({
    href: urlOf(`${jobPath(job.id)}/${output}`),
    file: `${stem}.${suffix}`,
  });
  return (
    <>
      {job.kind === "optimize" && (
        <>
          <DownloadButton primary {...link("module", job.summary.format === "spirv" ? "opt.spv" : "opt.dxil")}>
            Module
          </DownloadButton>
          <DownloadButton {...link("diff", "diff")}>Diff</DownloadButton>
        </>
      )}
      <DownloadButton {...link("report", "report.json")}>Report</DownloadButton>
    </>
  );
}

function Outcome({ job }: { job: Job }): ReactNode {
  switch (job.state) {
    case "queued":
      return <Waiting>Waiting for a worker</Waiting>;
    case "running":
      return <Waiting>Working on it</Waiting>;
    case "cancelled":
      return <Empty>The job was cancelled, and has no result.</Empty>;
    case "failed":
      return <Failure title="The job failed" error={new Refusal(job.error!)} />;
    case "succeeded":
      return <Success job={job} />;
  }
}

function Success({ job }: { job: Job }): ReactNode {
  return (
    <Loaded query={useReport(job.id)} what="the report">
      {(report) => <Result job={job} report={report} />}
    </Loaded>
  );
}
