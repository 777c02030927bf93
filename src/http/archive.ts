// A batch's results as a zip, written as its items finish.
import ZipStream from "zip-stream";
import type { Batch } from "../jobs/batch.js";
import { ServiceError } from "../jobs/errors.js";
import type { Job } from "../jobs/job.js";
import type { JobService } from "../jobs/service.js";
import { batchViewOf, type ItemView, itemViewOf } from "./batch-view.js";
import { problemOf } from "./problem.js";

type Entry = [name: string, bytes: Buffer];

export type Reports = "true" | "false" | "brief";

/** Items are read side by side until their modules add up to this. */
const readAheadBytes = 2 ** 21;

function jsonEntry(name: string, value: object): Entry {
  return [`${name}.json`, Buffer.from(JSON.stringify(value))];
}

/** The part of a report that its job's record has too. */
function briefOf({ task, result }: Job): object {
  const { input, output, unchanged } = result!.summary!;
  return {
    input: { sha256: task.inputs[0], ...input },
    output: { sha256: result!.outputs.module, ...output },
    unchanged,
  };
}

async function entriesOf(jobs: JobService, item: Job, reports: Reports): Promise<Entry[]> {
  const entry = async (name: string, output: "module" | "report"): Promise<Entry> => [
    name,
    await jobs.output(item, output),
  ];
  const wanted = [];
  if (item.task.kind === "optimize") wanted.push(entry(`modules/${item.name}`, "module"));
  if (reports === "brief" && item.result?.outputs.module)
    wanted.push(Promise.resolve(jsonEntry(`reports/${item.name}`, briefOf(item))));
  else if (reports !== "false" || !item.result) wanted.push(entry(`reports/${item.name}.json`, "report"));
  try {
    return await Promise.all(wanted);
  } catch (error) {
    // Losing the store is no fault of the item. The download breaks off, and can be asked for again.
    if (!(error instanceof ServiceError) || error.failure.code === "unavailable") throw error;
    return [jsonEntry(`errors/${item.name}`, problemOf(error.failure))];
  }
}

function* smallGroups(items: Job[]): Generator<Job[]> {
  for (let [from, to] = [0, 0]; from < items.length; from = to) {
    for (let bytes = 0; to < items.length && bytes < readAheadBytes; to++)
      bytes += items[to].result?.summary?.output.bytes ?? 0;
    yield items.slice(from, to);
  }
}

export async function* archiveOf(
  jobs: JobService,
  batch: Batch,
  reports: Reports,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  // Nothing is compressed, which would cost more than the optimizing. With no limit on its buffer, the zip never waits.
  const zip = new ZipStream({ store: true, highWaterMark: 2 ** 30 });
  const date = new Date(batch.createdAt);
  const pack = (entries: Entry[]): Buffer => {
    for (const [name, bytes] of entries) zip.entry(bytes, { name, date });
    return (zip.read() as Buffer | null) ?? Buffer.alloc(0);
  };

  const items: ItemView[] = [];
  for await (const finished of jobs.batches.follow(batch, signal)) {
    for (const group of smallGroups(finished)) {
      yield pack((await Promise.all(group.map((item) => entriesOf(jobs, item, reports)))).flat());
    }
    items.push(...finished.map(itemViewOf));
  }
  yield pack([jsonEntry("batch", { ...batchViewOf(await jobs.batches.get(batch)), items })]);
  zip.finalize();
  yield pack([]);
}
