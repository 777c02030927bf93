import { mkdirSync } from "node:fs";
import { lock } from "proper-lockfile";
import { isOnPath, prefixOf, problemWith, run, tools, toolsFolder, type ToolName } from "./tools.js";

type Command = [program: string, ...args: string[]];

function condaCommand(program: string, name: ToolName): Command {
  const channel = ["--override-channels", "-c", "conda-forge"];
  return [program, "create", "-y", "-q", "-p", prefixOf(name), ...channel, ...tools[name].conda];
}

/** The ways to install a tool on this machine, best first. Distributions' packages are often too old. */
function installers(name: ToolName) {
  const ways = (tools[name].conda.length > 0 ? ["micromamba", "conda"] : [])
    .filter(isOnPath)
    .map((program) => [condaCommand(program, name)]);
  if (tools[name].apt.length > 0 && process.getuid?.() === 0 && isOnPath("apt-get")) {
    ways.push([
      ["apt-get", "update", "-qq"],
      ["apt-get", "install", "-y", "-qq", "--no-install-recommends", ...tools[name].apt],
    ]);
  }
  return ways;
}

function install(name: ToolName) {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const attempt = (how: string, step: () => void) => {
    if (!problemWith(name)) return;
    console.error(`Installing ${name} ${how}`);
    try {
      step();
    } catch (error) {
      console.error((error as Error).message);
    }
  };
  for (const commands of installers(name))
    attempt(`with ${commands[0][0]}`, () => commands.forEach(([program, ...args]) => run(program, args, { env })));
  const { finish } = tools[name];
  if (finish) attempt(`in ${prefixOf(name)}`, finish);
}

/** For each tool that cannot be used, what is wrong and the command that mends it. */
export function adviceOnMissing(names: readonly ToolName[]) {
  return names.flatMap((name) => {
    const problem = problemWith(name);
    const { conda, apt } = tools[name];
    const command = conda.length > 0 ? condaCommand("micromamba", name) : ["apt-get", "install", ...apt];
    return problem ? [`needs ${name} (${problem}). Install it: ${command.join(" ")}`] : [];
  });
}

/** Installs whichever of the tools are missing, as far as this machine allows. */
export async function installMissing(names: readonly ToolName[]) {
  const missing = names.filter(problemWith);
  if (missing.length === 0) return;

  // Checkouts share the folder. Installers block the event loop, so the lock is not refreshed while they run.
  const patienceSeconds = 15 * 60;
  mkdirSync(toolsFolder, { recursive: true });
  const release = await lock(toolsFolder, {
    stale: patienceSeconds * 1000,
    retries: { retries: patienceSeconds, minTimeout: 1000, factor: 1 },
  });
  try {
    missing.forEach(install);
  } finally {
    await release();
  }
}

/** Installs what is missing, and throws if any of it cannot be had. */
export async function requireTools(names: readonly ToolName[]) {
  await installMissing(names);
  const advice = adviceOnMissing(names);
  if (advice.length > 0) throw new Error(advice.map((line) => `This run ${line}`).join("\n"));
}
