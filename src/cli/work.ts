// What `optimize` and `analyze` ask of the engine, whether it runs here or on a server.
import type { AnalysisReport, Report } from "../engine/index.js";
import type { Failure } from "../jobs/errors.js";
import type { ModuleFlags } from "./flags.js";
import type { Input } from "./inputs.js";
import type { Progress } from "./progress.js";

export type Digest = Pick<Report, "input" | "output" | "unchanged">;

interface Products {
  optimize: { module: Uint8Array; report: Digest };
  analyze: { report: AnalysisReport };
}

export type Kind = keyof Products;

export interface Failed {
  error: Failure | { code: "file-error"; detail: string };
}

export type Outcome<K extends Kind = Kind> = Products[K] | Failed;

export interface Work<K extends Kind = Kind, I extends Input = Input> {
  kind: K;
  inputs: readonly I[];
  flags: ModuleFlags;
  /** A digest of each report will do. Otherwise reports are whole. */
  brief?: boolean;
  /** Called once for each input, in any order. */
  deliver(input: I, outcome: Outcome<K>): Promise<void> | void;
  progress: Progress;
}

/** Carries on past the inputs that fail. Throws only what ends the command. */
export async function perform<K extends Kind, I extends Input>(work: Work<K, I>): Promise<void> {
  const { server } = work.flags;
  try {
    if (server === undefined) await (await import("./local/index.js")).performLocally(work);
    else await (await import("./remote/index.js")).performRemotely(work, server);
  } finally {
    work.progress.stop();
  }
}
