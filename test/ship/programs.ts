// Runs programs as they would run for someone who has no checkout.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";

export const checkout = join(import.meta.dirname, "../..");

export type Environment = Record<string, string | undefined>;

/** What npm and vitest set for the tests, and the service's own settings. */
const OURS = /^(npm_(?!config_)|npm_config_local_prefix|VITEST|NODE_(ENV|PATH)$|SHADEROPT_|REDIS_|HOST$|PORT$)/;

const outside: Environment = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OURS.test(name))),
  // The checkout's tools would hide one that the package forgets to ask for.
  PATH: process.env
    .PATH!.split(delimiter)
    .filter((folder) => !folder.endsWith(join("node_modules", ".bin")))
    .join(delimiter),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
};

export interface Place {
  cwd: string;
  env?: Environment;
  timeout?: number;
}

/** Gives the standard output, or throws all that was printed. */
export async function execute([program, ...args]: readonly string[], { env, ...place }: Place) {
  try {
    return (await promisify(execFile)(program, args, { ...place, env: { ...outside, ...env }, maxBuffer: Infinity }))
      .stdout;
  } catch (cause) {
    throw new Error(`${(cause as Error).message}${(cause as { stdout: string }).stdout}`, { cause });
  }
}

/** Starts a program that runs until the test ends. `stop` asks it to end sooner, and gives its exit status. */
export function launch([program, ...args]: readonly string[], { cwd, env }: Place) {
  const child = spawn(program, args, { cwd, env: { ...outside, ...env }, stdio: ["ignore", "ignore", "inherit"] });
  const ended = once(child, "exit");
  const stop = async (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return (await ended)[0];
  };
  onTestFinished(async () => void (await stop("SIGKILL")));
  return { stop };
}
