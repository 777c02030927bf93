// Runs the compiled command in processes of its own, as a user does.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { eventually } from "../jobs/fixtures.js";
import type { Environment } from "../jobs/forms.js";

export const main = join(import.meta.dirname, "../../dist/cli/main.js");

interface Place {
  cwd?: string;
  env?: Environment;
}

export function start(args: string[], { cwd, env }: Place) {
  const child = spawn(process.execPath, [main, ...args], { cwd, env: { PORT: "0", SHADEROPT_WORKERS: "1", ...env } });
  const printed = { stdout: "", stderr: "" };
  child.stdout.on("data", (chunk) => (printed.stdout += chunk));
  child.stderr.on("data", (chunk) => (printed.stderr += chunk));
  const ended = once(child, "close").then(([status]) => ({ status, ...printed }));
  const stop = (signal: NodeJS.Signals) => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(async () => void (await stop("SIGKILL")));
  return { printed, ended, stop };
}

export function shaderopt(args: string[], place: Place = {}) {
  return start(args, place).ended;
}

/** Starts `serve` or `worker`, and waits until it is ready. */
export async function daemon(command: "serve" | "worker", env: Environment) {
  const { printed, stop } = start([command], { env });
  await eventually(() => expect(printed.stdout + printed.stderr).toMatch(/listening at|Taking jobs/));
  return { url: /http:[^"]+/.exec(printed.stdout)?.[0] ?? "", stop };
}
