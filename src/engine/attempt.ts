// One try at optimizing a module, and what becomes of a failure.
import { ShaderoptError, UnsupportedModule } from "../ir/errors.js";
import { InvalidIr } from "../ir/verify.js";
import { PassManager, type Plan } from "../passes/manager.js";
import type { Witness } from "../passes/remarks.js";
import type { Heading } from "./analysis-report.js";
import { compile } from "./compile.js";
import type { Source } from "./formats.js";
import type { ResolvedOptions } from "./options.js";
import { planFor } from "./presets.js";
import type { Report, Verification } from "./report.js";
import { inconclusive, verify } from "./verify.js";

const ADVICE =
  "If its validator accepts the module, this is a bug in shaderopt: until it is fixed, skip that pass or set onError=original.";

type Account = Omit<Report, keyof Heading | "output">;

/** A written module, and what the report says of how it came to be. */
export interface Outcome {
  written: { bytes: Uint8Array; instructions: number };
  account: Account;
}

export function attempt(source: Source, options: ResolvedOptions, witness?: Witness): Outcome {
  const plan = planFor(options);
  const original = (unchanged: string, missed: Report["missed"] = [], verification?: Verification): Outcome => {
    const account: Account = { unchanged, featuresRemoved: [], passes: [], rewrites: [], rewritesOmitted: 0, missed };
    if (options.verify)
      account.verification = verification ?? inconclusive("the input was returned as it came, and not run");
    return { written: { bytes: Uint8Array.from(source.binary), instructions: source.instructions }, account };
  };
  const failed = (failure: ShaderoptError, verification?: Verification): Outcome => {
    if (options.onError === "original") return original(failure.message, [], verification);
    throw failure;
  };

  let outcome: Outcome;
  try {
    outcome = run(source, plan, options.verify, witness);
  } catch (error) {
    if (error instanceof UnsupportedModule) {
      const { message: reason, hint } = error;
      const missed = hint === undefined ? [] : [{ pass: "all", reason, hint }];
      return original(`The module was returned as it came, because ${reason}.`, missed);
    }
    if (error instanceof ShaderoptError && error.code !== "optimizer-failed") throw error;
    return failed(diagnose(source, plan, error));
  }
  const { verification } = outcome.account;
  return verification?.verdict === "differs" ? failed(miscompile(verification), verification) : outcome;
}

function run(source: Source, plan: Plan, verifies: boolean, witness?: Witness): Outcome {
  const compiled = compile(source, witness ? { ...plan, witness } : plan);
  const { manager, written } = compiled;
  const { remarks, featuresRemoved } = manager.context;
  const { rewrites, missed, total } = remarks;
  const passes = Array.from(manager.tallies.values(), (tally) => tally.summary());
  const account: Account = { featuresRemoved, passes, rewrites, rewritesOmitted: total - rewrites.length, missed };
  if (verifies) account.verification = verify(source, plan, compiled);
  return { written, account };
}

function miscompile({ pass, reason, inputs = [] }: Verification): ShaderoptError {
  const shown = inputs.length > 0 ? ` Inputs: ${inputs.join("; ")}.` : "";
  const message = `The output differs from the input after the ${pass} step: ${reason}. ${ADVICE}${shown}`;
  return new ShaderoptError("optimizer-failed", message, { pass });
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
  return new ShaderoptError(
    "optimizer-failed",
    `The ${pass} step failed${where}: ${reason}. ${ADVICE}`,
    { pass },
    { cause },
  );
}
