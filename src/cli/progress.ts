import type { Failed } from "./work.js";
import { printable } from "./terminal.js";

/** Tells of modules as they end: with a bar on a terminal, and a line each elsewhere. Failures always get a line. */
export interface Progress {
  succeeded(path: string, summary: string): void;
  failed(path: string, failure: Failed): void;
  /** Something that the user should know while waiting. */
  note(line: string): void;
  stop(): void;
}

export function failureText({ error }: Failed): string {
  return `${error.detail} [${error.code}]`;
}

function lines(stream: NodeJS.WriteStream, quiet: boolean): Progress {
  const write = (line: string): void => void stream.write(`${printable(line)}\n`);
  return {
    succeeded: (path, summary) => void (quiet || write(`${path}: ${summary}`)),
    failed: (path, failure) => write(`${path}: error: ${failureText(failure)}`),
    note: (line) => void (quiet || write(line)),
    stop() {},
  };
}

async function bar(stream: NodeJS.WriteStream, total: number): Promise<Progress> {
  const { MultiBar, Presets } = (await import("cli-progress")).default;
  // The cursor and line wrapping are left alone, so that Ctrl-C has nothing to restore.
  const format = "{bar} {value}/{total}, {duration_formatted}";
  const display = new MultiBar({ stream, format, barsize: 30, linewrap: true, forceRedraw: true }, Presets.shades_grey);
  const meter = display.create(total, 0);
  const note = (line: string): void => display.log(`${printable(line)}\n`);
  return {
    succeeded: () => meter.increment(),
    failed(path, failure) {
      note(`${path}: error: ${failureText(failure)}`);
      meter.increment();
    },
    note,
    stop() {
      display.update();
      display.stop();
    },
  };
}

/** Some CI systems give a job a terminal, yet keep a log of all that it is sent. */
export async function startProgress(
  total: number,
  quiet = false,
  stream: NodeJS.WriteStream = process.stderr,
  { CI, TERM }: NodeJS.ProcessEnv = process.env,
): Promise<Progress> {
  return total > 1 && !quiet && stream.isTTY && !CI && TERM !== "dumb" ? bar(stream, total) : lines(stream, quiet);
}
