// Has a server do the work.
import { UsageError } from "../exit.js";
import { givenOptions, type ModuleFlags } from "../flags.js";
import { groupsOf } from "../inputs.js";
import type { Work } from "../work.js";
import { Connection, Refusal } from "./connection.js";
import { sendAlone } from "./single.js";

/** More than this many modules go as a batch. */
const fewModules = 8;
/** The server's limits, with room for the form around the files. */
const batchSize = { count: 10_000, bytes: 1000 * 2 ** 20 };

function queryOf(flags: ModuleFlags): URLSearchParams {
  const { cache, name, label } = flags;
  const parameters = Object.entries({ ...givenOptions(flags), cache, name, label });
  return new URLSearchParams(
    parameters.flatMap(([key, given = []]) => [given].flat().map((value) => [key, `${value}`])),
  );
}

async function sendEach(server: Connection, work: Work): Promise<void> {
  const inputs = work.inputs.toReversed();
  async function lane(): Promise<void> {
    for (let input; (input = inputs.pop());) {
      const query = queryOf({ ...work.flags, name: work.flags.name ?? input.name });
      await work.deliver(input, await sendAlone(server, work.kind, query, input));
    }
  }
  await Promise.all(Array.from({ length: work.flags.jobs ?? fewModules }, lane));
}

async function sendBatches(server: Connection, work: Work): Promise<void> {
  const { Batch } = await import("./batch.js");
  try {
    for (const inputs of groupsOf(work.inputs, batchSize))
      await new Batch(server, work, queryOf(work.flags), inputs).run();
  } catch (cause) {
    throw cause instanceof Refusal
      ? new UsageError(`The server refused the batch: ${cause.message}`, { cause })
      : cause;
  }
}

export async function performRemotely(work: Work, address: string): Promise<void> {
  const server = new Connection(address, work.flags.retries, (line) => work.progress.note(line));
  try {
    await (work.inputs.length <= fewModules ? sendEach(server, work) : sendBatches(server, work));
  } finally {
    server.close();
  }
}
