import { expect, it, onTestFinished, vi } from "vitest";
import { provisionalUse, startSweeping, sweep } from "../../src/jobs/retention.js";
import { eventually, newBatch, newJob, success } from "./fixtures.js";
import { describeForms, open, silent } from "./forms.js";

const hour = 3_600_000;

describeForms("retention", [], (form) => {
  it("removes expired jobs and their bytes, but not the input of a job that is still waiting", async () => {
    const backend = await open(await form());
    const { queue, blobs } = backend;
    const [input, output] = [await blobs.put(Buffer.from("input")), await blobs.put(Buffer.from("output"))];
    const waiting = newJob("a", { task: { kind: "diff", inputs: [input] } });
    await queue.add(waiting);
    await queue.add(newJob("b", { ...success("b"), finishedAt: Date.now() }));

    await sweep(backend, hour);
    expect([(await queue.counts()).stored, await blobs.size()]).toEqual([2, 11]);

    vi.setSystemTime(Date.now() + 2 * hour);
    onTestFinished(() => void vi.useRealTimers());
    await sweep(backend, hour);
    expect(await queue.list("p", 10)).toEqual([waiting]);
    expect([await blobs.touch([input]), await blobs.touch([output])]).toEqual([true, false]);
  });

  it("keeps a batch's first items and their bytes for as long as the batch", async () => {
    const backend = await open(await form());
    const { queue, blobs } = backend;
    const output = await blobs.put(Buffer.from("output"));
    const { batch, items } = newBatch(["early", "late"]);
    Object.assign(items[0], success("early"), { finishedAt: Date.now() });
    await queue.addBatch(batch, items);
    onTestFinished(() => void vi.useRealTimers());
    const left = async (hours: number) => {
      vi.setSystemTime(Date.now() + hours * hour);
      await sweep(backend, hour);
      return [(await queue.get(items)).length, await blobs.get(output)];
    };

    expect(await left(2)).toEqual([2, Buffer.from("output")]);
    await queue.cancel(items);
    expect(await left(0.5)).toEqual([2, Buffer.from("output")]);
    expect(await left(0.6)).toEqual([0, undefined]);
  });

  it("sweeps by itself", async () => {
    const backend = await open(await form());
    await backend.queue.add(newJob("a", { ...success("a"), finishedAt: Date.now() }));
    onTestFinished(startSweeping(backend, 20, silent));
    await eventually(async () => expect((await backend.queue.counts()).stored).toBe(0));
  });
});

it("never keeps a batch's files for longer than a short retention", () => {
  expect(provisionalUse(1000)).toBeLessThanOrEqual(Date.now());
});
