// Records to and from the arguments and replies of the scripts.
import { type Batch, type BatchProgress, tallyOf } from "../batch.js";
import { type Ending, isFinished, type Job, jobPath, type Result } from "../job.js";
import { flightOf } from "../queue.js";
import type { BatchArguments, JobArguments, RecordParts } from "./scripts.js";

/** The arguments with which a script caches a result, if there is one. */
export function cacheEntry(result: Result | undefined): [key: string, result: string] {
  return result ? [result.key, JSON.stringify(result)] : ["", ""];
}

export function endingArguments(ending: Ending, now: number): [ending: string, tally: string] {
  return [JSON.stringify({ ...ending, finishedAt: now }), JSON.stringify(tallyOf([ending]))];
}

export function jobArguments(job: Job): JobArguments {
  const flight = isFinished(job) ? "" : flightOf(job);
  return [jobPath(job), JSON.stringify(job), flight, ...cacheEntry(job.result), job.finishedAt ?? job.createdAt];
}

export function batchArguments(batch: Batch | undefined, items: Job[]): BatchArguments {
  return batch
    ? [jobPath(batch), JSON.stringify(batch), JSON.stringify(tallyOf(items)), batch.createdAt]
    : ["", "", "", 0];
}

export function jobsOf(replies: RecordParts[]): Job[] {
  return replies.flatMap(([record, start, ending]) => {
    if (record === null) return [];
    const running = start !== null && { state: "running", startedAt: Number(start) };
    return Object.assign(JSON.parse(record) as Job, running, JSON.parse(ending ?? "{}") as Partial<Job>);
  });
}

export function batchesOf(replies: string[][]): BatchProgress[] {
  return replies.flatMap((fields) => {
    if (fields.length === 0) return [];
    const numbers: Record<string, number | undefined> = {};
    for (let i = 0; i < fields.length; i += 2) numbers[fields[i]] = Number(fields[i + 1]);
    const { record: _record, total: _total, left: _left, finishedAt, ...tally } = numbers;
    return { ...(JSON.parse(fields[fields.indexOf("record") + 1]) as Batch), tally, finishedAt };
  });
}
