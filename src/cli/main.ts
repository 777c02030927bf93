#!/usr/bin/env node
// Each command loads its code when it runs, so that optimizing a file never loads the server.
import { Command, CommanderError } from "commander";
import { engineVersion } from "../engine/index.js";
import { exitStatus, UsageError } from "./exit.js";
import { engineFlags } from "./flags.js";
import type { OptimizeFlags } from "./optimize.js";

const program = new Command("shaderopt")
  .description("Optimizes compiled shaders")
  .version(engineVersion)
  .exitOverride();

const optimize = program
  .command("optimize")
  .description("Optimize files or folders, here or on a server")
  .argument("<inputs...>", "modules, or folders to search for them")
  .requiredOption("-o, --output <path>", "the output file, or a folder for several")
  .option("--server <url>", "send the modules to this server")
  .option("--no-cache", "have the server recompute")
  .option("--report <file>", "write the JSON report here")
  .option("-q, --quiet", "print only failures")
  .action(async (inputs: string[], flags: OptimizeFlags) => {
    process.exitCode = await (await import("./optimize.js")).optimizeFiles(inputs, flags);
  });
for (const flag of engineFlags()) optimize.addOption(flag);

program
  .command("serve")
  .description("Run the HTTP service; settings come from the environment")
  .action(async () => (await import("./daemon.js")).runDaemon((await import("./serve.js")).startServer));

program
  .command("worker")
  .description("Take jobs from the Redis at REDIS_URL")
  .action(async () => (await import("./daemon.js")).runDaemon((await import("./worker.js")).startWorker));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof UsageError) console.error(`error: ${error.message}`);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? exitStatus.done : exitStatus.usage;
}
