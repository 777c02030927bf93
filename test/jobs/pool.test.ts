import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { EnginePool, type PoolSettings } from "../../src/jobs/pool/pool.js";
import { eventually } from "./fixtures.js";
import { closing, silent, testFolder } from "./forms.js";

/** Returns a function that runs a command of unruly-child.js, and gives the id of the process that answered. */
function startPool(settings: Partial<PoolSettings> = {}) {
  const child = join(import.meta.dirname, "unruly-child.js");
  const pool = closing(new EnginePool({ workers: 1, jobSeconds: 30, jobMemoryMb: 64, ...settings }, silent, child));
  return async (command: string, signal = new AbortController().signal, convoy?: object) =>
    Number((await pool.run({ kind: "diff", inputs: [Buffer.from(command)] }, signal, convoy)).build);
}

const dies = (pid: number) => eventually(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"));
const limit = (text: string) => ({ failure: { code: "limit-exceeded", detail: expect.stringContaining(text) } });

describe("the process pool", () => {
  it("keeps one process from task to task, even after a task throws", async () => {
    const run = startPool();
    const pid = await run("ok");
    expect(pid).not.toBe(process.pid);
    await expect(run("throw")).rejects.toMatchObject({ message: "a bug" });
    expect(await run("ok")).toBe(pid);
  });

  it("kills a task at its deadline, while its neighbour finishes", async () => {
    const run = startPool({ workers: 2, jobSeconds: 3 });
    const pids = await Promise.all([run("ok"), run("ok")]);
    const stuck = run("spin");
    const neighbour = await run("ok");
    await expect(stuck).rejects.toMatchObject(limit("3 s (SHADEROPT_JOB_SECONDS)"));
    await dies(pids[0] === neighbour ? pids[1] : pids[0]);
  });

  it("kills a task that is aborted, and carries on", async () => {
    const run = startPool();
    const [file, controller] = [join(testFolder(), "pid"), new AbortController()];
    const pid = await run("ok");
    const stuck = run(`spin ${file}`, controller.signal);
    await eventually(() => expect(readFileSync(file, "utf8")).toBe(String(pid)));
    controller.abort(new Error("cancelled"));
    await expect(stuck).rejects.toThrow("cancelled");
    await dies(pid);
    expect(await run("ok")).not.toBe(pid);
  });

  it("names the memory limit when a task exhausts it, and carries on", async () => {
    const crashDumps = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    onTestFinished(() => crashDumps.mockRestore());
    const run = startPool();
    await expect(run("hoard")).rejects.toMatchObject(limit("64 MiB (SHADEROPT_JOB_MEMORY_MB)"));
    expect(await run("ok")).toBeGreaterThan(0);
  });

  it("tries a task again when its process is killed from outside", async () => {
    const run = startPool();
    const first = await run("ok");
    expect(await run(`die-once ${join(testFolder(), "pid")}`)).not.toBe(first);
  });

  it("gives a convoy one process, and blames only the task at fault when it goes wrong", async () => {
    const run = startPool({ workers: 2, jobSeconds: 3 });
    const together = (commands: string[], convoy = {}) =>
      Promise.allSettled(commands.map((command) => run(command, undefined, convoy)));
    const [first, second] = await together(["ok", "ok"]);
    expect([first.status, second]).toEqual(["fulfilled", first]);
    const outcomes = await together(["ok", "throw", "spin", "ok"]);
    const fine = { status: "fulfilled" };
    expect(outcomes).toMatchObject([fine, { reason: { message: "a bug" } }, { reason: limit("3 s") }, fine]);
  });

  it("keeps a convoy to one process when its tasks come at different times", async () => {
    const run = startPool({ workers: 2 });
    const [file, controller, convoy] = [join(testFolder(), "pid"), new AbortController(), {}];
    const stuck = run(`spin ${file}`, controller.signal, convoy).catch(() => "stopped");
    await eventually(() => readFileSync(file));
    const late = run("ok", undefined, convoy);
    expect(await Promise.race([late.then(() => "late"), run("ok").then(() => "other")])).toBe("other");
    controller.abort();
    await Promise.all([stuck, late]);
  });

  it("stops a convoy for a task that is aborted, and runs the rest", async () => {
    const run = startPool();
    const [file, controller, convoy] = [join(testFolder(), "pid"), new AbortController(), {}];
    const [stuck, behind] = [run(`spin ${file}`, controller.signal, convoy), run("ok", undefined, convoy)];
    await eventually(() => readFileSync(file));
    controller.abort(new Error("cancelled"));
    await expect(stuck).rejects.toThrow("cancelled");
    expect(await behind).toBeGreaterThan(0);
  });

  it("replaces a process that dies while idle", async () => {
    const run = startPool();
    const pid = await run("ok");
    process.kill(pid, "SIGKILL");
    expect(await run("ok")).not.toBe(pid);
  });
});
