import { FLAGS } from "../dxil/inspect/features.js";
import { coreTable } from "../spirv/grammar/generated/tables.js";
import { GATES, VULKAN } from "../spirv/inspect/generated/requirements.js";

/** Each known capability, extension and flag: the name that an analysis gives it, and then its aliases. */
export function featureNames(): string[][] {
  const capabilities = Object.values(coreTable.kinds.Capability!.enumerants).map((row) =>
    row!.split(" ")[0].split("|"),
  );
  const extensions = new Set(`${GATES} ${VULKAN}`.match(/\bSPV_\w+/g));
  return [...capabilities, ...[...extensions, ...FLAGS.map(([name]) => name)].map((name) => [name])];
}
