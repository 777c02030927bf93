// Each command loads its code when it runs, so that optimizing a file never loads the server.
import { Command, CommanderError } from "commander";
import { engineVersion } from "../engine/index.js";
import type { AnalyzeFlags } from "./analyze.js";
import { exitStatus, UsageError } from "./exit.js";
import { addModuleFlags, collect, percentage } from "./flags.js";
import type { OptimizeFlags } from "./optimize.js";
import { print } from "./terminal.js";

export { answerErrands } from "./local/task.js";

function defineProgram(): Command {
  const program = new Command("shaderopt")
    .description("Optimizes compiled shaders")
    .version(engineVersion)
    .exitOverride();

  const optimize = program
    .command("optimize")
    .description("Optimize files or folders, here or on a server")
    .requiredOption("-o, --output <path>", "the output file, or a folder for several")
    .option("--report <file>", "write the JSON report here")
    .action(async (inputs: string[], flags: OptimizeFlags) => {
      process.exitCode = await (await import("./optimize.js")).optimizeFiles(inputs, flags);
    });
  addModuleFlags(optimize);

  const analyze = program
    .command("analyze")
    .description("Describe modules, and hold them to a budget or a baseline")
    .option("--format <name[=file]>", "text (default), json, sarif, junit or markdown; repeatable", collect)
    .option("-o, --output <file>", "write the report here, and not to standard output")
    .option("--budget <file>", "fail modules that break these limits (YAML or JSON)")
    .option("--baseline <file>", "fail modules that are worse than in this earlier JSON report")
    .option("--tolerance <percent>", "ignore changes from the baseline up to this, such as 2%", percentage)
    .action(async (inputs: string[], flags: AnalyzeFlags) => {
      process.exitCode = await (await import("./analyze.js")).analyzeFiles(inputs, flags);
    });
  addModuleFlags(analyze);

  program
    .command("serve")
    .description("Run the HTTP service; settings come from the environment")
    .action(async () => (await import("./daemon.js")).runDaemon((await import("./serve.js")).startServer));

  program
    .command("worker")
    .description("Take jobs from the Redis at REDIS_URL")
    .action(async () => (await import("./daemon.js")).runDaemon((await import("./worker.js")).startWorker));
  return program;
}

export async function runCommand(): Promise<void> {
  try {
    await defineProgram().parseAsync();
  } catch (error) {
    if (error instanceof UsageError) for (const line of `error: ${error.message}`.split("\n")) print(line);
    else if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? exitStatus.done : exitStatus.usage;
  }
}
