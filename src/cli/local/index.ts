// Runs the engine on this machine, in as many processes as the work repays.
import { availableParallelism } from "node:os";
import { optionsOf } from "../flags.js";
import { groupsOf, type Input, readInput } from "../inputs.js";
import type { Outcome, Work } from "../work.js";
import { EngineProcess } from "./process.js";
import { runTask, type Task } from "./task.js";

/** About a third of a second of a cold engine's time. Less does not repay another process. */
const bytesWorthAProcess = 256 * 1024;
/** Enough that a message costs little beside its modules, and few enough that the processes end together. */
const errandSize = { count: 32, bytes: 256 * 1024 };
const hugeBytes = 2 ** 20;

async function runApart(engine: EngineProcess, task: Task, modules: Uint8Array[], again = false): Promise<Outcome[]> {
  const answer = await engine.run({ task, modules });
  if (!("death" in answer)) return answer;
  if (again) {
    const detail = `The engine died twice on this module (${answer.death}), most likely for want of memory.`;
    return [{ error: { code: "limit-exceeded", detail } }];
  }
  // Any of them may be at fault, or none, so each gets a second try alone.
  const outcomes = [];
  for (const module of modules) outcomes.push(...(await runApart(engine, task, [module], true)));
  return outcomes;
}

async function runGroup(work: Work, group: Input[], run: (modules: Buffer[]) => Promise<Outcome[]>): Promise<void> {
  const contents = group.map(readInput);
  const outcomes = (await run(contents.filter((content) => content instanceof Uint8Array))).reverse();
  for (const [i, content] of contents.entries()) {
    await work.deliver(group[i], content instanceof Uint8Array ? outcomes.pop()! : content);
  }
}

export async function performLocally(work: Work): Promise<void> {
  const { kind, inputs, flags, brief } = work;
  const task: Task = { kind, options: optionsOf(flags), brief };
  const bytes = inputs.reduce((sum, { size }) => sum + size, 0);
  if (inputs.length === 1 && bytes <= bytesWorthAProcess) {
    return runGroup(work, [...inputs], async (modules) => modules.map((module) => runTask(task, module)));
  }

  // Huge modules go first, lest one be left to run alone at the end. Sorting the rest too makes V8 warm up slower.
  const weight = ({ size }: Input): number => Math.max(size, hugeBytes);
  const ordered = inputs.toSorted((a, b) => weight(b) - weight(a));
  // Verifying takes long whatever a module's size.
  const { verify } = task.options;
  const groups = groupsOf(ordered, verify ? { ...errandSize, count: 1 } : errandSize).reverse();
  const repaid = verify ? groups.length : Math.min(groups.length, Math.ceil(bytes / bytesWorthAProcess) || 1);

  async function lane(): Promise<void> {
    const engine = new EngineProcess();
    try {
      for (let group; (group = groups.pop());)
        await runGroup(work, group, (modules) => runApart(engine, task, modules));
    } finally {
      engine.close();
    }
  }
  await Promise.all(Array.from({ length: Math.min(repaid, flags.jobs ?? availableParallelism()) }, lane));
}
