import type { Module } from "../ir/module.js";
import { PassManager, type Plan } from "../passes/manager.js";
import type { Source } from "./formats.js";

export interface Compiled {
  readonly manager: PassManager;
  /** As the passes left it. */
  readonly module: Module;
  readonly written: { bytes: Uint8Array; instructions: number };
}

/** Reads, runs the passes, and writes. */
export function compile(source: Source, plan: Plan): Compiled {
  const module = source.read(plan.settings);
  const manager = new PassManager(module, plan);
  manager.run();
  const written = source.write(module, { verbatim: !manager.changed, compactIds: plan.settings.preset === "size" });
  return { manager, module, written };
}
