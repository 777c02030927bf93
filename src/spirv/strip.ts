import { Flag } from "../ir/flags.js";
import type { Module } from "../ir/module.js";
import type { Annotation, Location, Value } from "../ir/value.js";
import { Spv } from "./grammar/generated/enums.js";
import type { ExtendedSet } from "./operands.js";
import { keepAnnotations } from "./payload.js";

const SOURCE_NOTES = [Spv.OpSource, Spv.OpSourceContinued, Spv.OpSourceExtension, Spv.OpModuleProcessed];

/** Debug printf and clspv's reflection stay, since programs depend on them. Returns how much was removed. */
export function stripDebugInfo(module: Module, sets: ReadonlyMap<number, ExtendedSet>): number {
  let removed = 0;
  const stripOwner = (owner: { annotations: Annotation | null; location: Location | null }): void => {
    if (owner.location !== null) removed++;
    owner.location = null;
    removed += keepAnnotations(owner, ({ code }) => code !== Spv.OpName && code !== Spv.OpMemberName);
  };
  const strip = (value: Value, isDebug: boolean): boolean => {
    stripOwner(value);
    if (!isDebug) return false;
    value.erase();
    removed++;
    return true;
  };

  module.hasDebugValues = false;
  for (const func of module.functions) {
    func.endLocation = null;
    for (const owner of [func.value, ...func.parameters, ...func.blocks]) stripOwner(owner);
    for (const block of func.blocks) {
      for (let value = block.first; value !== null; value = value.next) strip(value, value.has(Flag.Debug));
    }
  }
  module.globals = module.globals.filter((global) => {
    const isDebugSet = global.code === Spv.OpExtInstImport && sets.get(global.id)!.debugInfo !== undefined;
    return !strip(global, global.has(Flag.Debug) || isDebugSet || SOURCE_NOTES.includes(global.code));
  });
  module.globals = module.globals.filter((global) => !strip(global, global.code === Spv.OpString && global.uses === 0));
  return removed;
}
