import { hash } from "node:crypto";
import { ShaderoptError, UnsupportedModule } from "../ir/errors.js";
import { InvalidIr } from "../ir/verify.js";
import { PassManager, type Plan } from "../passes/manager.js";
import { detectFormat, formats, type Source } from "./formats.js";
import { resolveOptions, type Options, type ResolvedOptions } from "./options.js";
import { planFor } from "./presets.js";
import type { Report } from "./report.js";
import { engineVersion } from "./version.js";

export interface Result {
  module: Uint8Array;
  report: Report;
}

/** A written module, and what the report says of how it came to be. */
interface Outcome {
  written: { bytes: Uint8Array; instructions: number };
  account: Pick<Report, "unchanged" | "featuresRemoved" | "passes" | "rewrites" | "rewritesOmitted" | "missed">;
}

/** Optimizes one module. Throws `ShaderoptError`, and nothing else. */
export function optimize(bytes: Uint8Array, options: Options = {}): Result {
  const resolved = resolveOptions(options);
  const format = detectFormat(bytes);
  const source = formats[format](bytes);
  const { written, account } = attempt(bytes, source, resolved);
  const { bytes: module, instructions } = written;
  const heading = {
    schemaVersion: 1,
    engine: engineVersion,
    format,
    options: resolved,
    input: { sha256: hash("sha256", bytes), bytes: bytes.length, instructions: source.instructions },
    output: { sha256: hash("sha256", module), bytes: module.length, instructions },
  } as const;
  return { module, report: Object.assign(heading, account) };
}

function attempt(bytes: Uint8Array, source: Source, options: ResolvedOptions): Outcome {
  const plan = planFor(options);
  try {
    return run(source, plan);
  } catch (error) {
    const original = (unchanged: string, missed: Report["missed"] = []): Outcome => {
      const nothingDone = { featuresRemoved: [], passes: [], rewrites: [], rewritesOmitted: 0, missed };
      return {
        written: { bytes: Uint8Array.from(bytes), instructions: source.instructions },
        account: { unchanged, ...nothingDone },
      };
    };
    if (error instanceof UnsupportedModule) {
      const { message: reason, hint } = error;
      const missed = hint === undefined ? [] : [{ pass: "all", reason, hint }];
      return original(`The module was returned as it came, because ${reason}.`, missed);
    }
    if (error instanceof ShaderoptError && error.code !== "optimizer-failed") throw error;
    const failure = diagnose(source, plan, error);
    if (options.onError === "original") return original(failure.message);
    throw failure;
  }
}

function run(source: Source, plan: Plan): Outcome {
  const module = source.read(plan.settings);
  const manager = new PassManager(module, plan);
  manager.run();
  const written = source.write(module, { verbatim: !manager.changed, compactIds: plan.settings.preset === "size" });
  const { remarks, featuresRemoved } = manager.context;
  const { rewrites, missed, total } = remarks;
  const passes = Array.from(manager.tallies.values(), (tally) => tally.summary());
  return { written, account: { featuresRemoved, passes, rewrites, rewritesOmitted: total - rewrites.length, missed } };
}

/** Runs again with the verifier after every pass, to name the one at fault. */
function diagnose(source: Source, plan: Plan, cause: unknown): ShaderoptError {
  let manager: PassManager | undefined;
  let pass = "write";
  try {
    manager = new PassManager(source.read(plan.settings), { ...plan, paranoid: true });
    manager.run();
  } catch (error) {
    pass = manager?.running ?? "read";
    cause = error;
  }
  const where = cause instanceof InvalidIr && manager ? ` at ${manager.context.target.describe(cause.value)}` : "";
  const reason = cause instanceof Error ? cause.message : String(cause);
  const advice =
    "If its validator accepts the module, this is a bug in shaderopt: until it is fixed, skip that pass or set onError=original.";
  return new ShaderoptError(
    "optimizer-failed",
    `The ${pass} step failed${where}: ${reason}. ${advice}`,
    { pass },
    { cause },
  );
}
