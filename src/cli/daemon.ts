import closeWithGrace from "close-with-grace";
import type { Logger } from "pino";
import { messageOf, UsageError } from "./exit.js";
import { createLog } from "./log.js";
import { readSettings, type Settings, unknownSettings } from "./settings.js";

export interface Daemon {
  close(): Promise<void>;
}

/** Starts a long-running command, and drains it on a signal. A second signal ends it at once. */
export async function runDaemon(start: (settings: Settings, log: Logger) => Promise<Daemon>): Promise<void> {
  const settings = readSettings(process.env);
  const log = createLog(settings.logLevel);
  for (const warning of unknownSettings(process.env)) log.warn(warning);
  const daemon = await start(settings, log).catch((error: unknown) => {
    throw new UsageError(messageOf(error), { cause: error });
  });
  const delay = (settings.waitSeconds + settings.jobSeconds) * 1000;
  closeWithGrace({ delay, logger: log }, async ({ err, signal }) => {
    if (err) log.fatal({ err }, "Stopping after an unexpected error");
    else log.info({ signal }, "Stopping once the running jobs have finished");
    await daemon.close();
  });
}
