import type { Plan } from "../passes/manager.js";
import { Pipeline } from "../passes/pipeline.js";
import { optionPasses, passesAfterLowering, selectablePasses } from "../passes/registry.js";
import type { ResolvedOptions } from "./options.js";

/** Callers seldom change their choice of passes between modules. */
let last: { names: string[]; pipeline: Pipeline } | undefined;

/** `speed` and `size` run the same passes, which ask the preset before they trade one for the other. */
export function planFor(options: ResolvedOptions): Plan {
  const { preset, passes, skip, allow, detail } = options;
  const chosen = passes ?? (preset === "none" ? [] : selectablePasses);
  const names = [...chosen, ...(options.int64 === "lower" ? passesAfterLowering : [])].filter(
    (name) => !skip.includes(name),
  );
  for (const [pass, isWanted] of optionPasses) if (isWanted(options)) names.push(pass.name);
  if (last?.names.length !== names.length || last.names.some((name, i) => name !== names[i])) {
    last = { names, pipeline: new Pipeline(new Set(names)) };
  }
  return { pipeline: last.pipeline, settings: options, allow, listAll: detail === "full", paranoid: false };
}
