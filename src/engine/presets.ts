import type { Plan } from "../passes/manager.js";
import { optionPasses, selectablePasses } from "../passes/registry.js";
import type { ResolvedOptions } from "./options.js";

/** `speed` and `size` run the same passes, which ask the preset before they trade one for the other. */
export function planFor(options: ResolvedOptions): Plan {
  const { preset, passes, skip } = options;
  const chosen = selectablePasses.filter(
    ({ name }) => (passes?.includes(name) ?? preset !== "none") && !skip.includes(name),
  );
  const enabled = new Set(chosen);
  if (Object.keys(options.spec).length > 0) enabled.add(optionPasses.spec);
  if (options.strip === "debug") enabled.add(optionPasses.strip);
  if (options.interface === "trim") enabled.add(optionPasses.interface);
  return { ...options, enabled, listAll: options.detail === "full", paranoid: false };
}
