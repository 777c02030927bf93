import { Flag } from "../ir/flags.js";
import type { DebugInfo } from "../ir/target.js";
import type { Location } from "../ir/value.js";
import { removeName } from "./notes.js";
import type { Program } from "./program.js";

const isDebugName = (name: string): boolean => name.startsWith("llvm.dbg.") || name.startsWith("dx.source.");
const DEBUG_MODULE_FLAGS = ["Dwarf Version", "Debug Info Version"];

export function hasDebugInfo(program: Program): boolean {
  return program.hasDebugCode || [...program.namedMetadata.keys()].some(isDebugName);
}

function neverAsked(): never {
  throw new Error("DXIL's debug information is stripped before any pass runs");
}

/** A module with debug information is optimized only once that is stripped, so passes have none to keep true. */
export class DxilDebugInfo implements DebugInfo {
  readonly framesAt = neverAsked;
  readonly valueOf = neverAsked;
  readonly withdraw = neverAsked;
  readonly partOf = neverAsked;

  /** `debugParts` is how many of the container's parts hold debug information. They go with any rewrite. */
  constructor(
    private readonly program: Program,
    private readonly debugParts: number,
  ) {}

  sourceLine(): undefined {
    return undefined;
  }

  inlinedAt(): (location: Location | null) => Location | null {
    return (location) => location;
  }

  localized(): null {
    return null;
  }

  forget(): void {}

  /** The names of functions and global variables stay, since linking and reflection go by them. */
  strip(): number {
    const { module, namedMetadata } = this.program;
    let removed = this.debugParts;
    for (const func of module.functions) {
      for (const owner of [...func.parameters, ...func.blocks]) removed += Number(removeName(owner));
      for (const block of func.blocks) {
        for (let value = block.first; value !== null; value = value.next) {
          removed += Number(removeName(value)) + Number(value.location !== null || value.has(Flag.Debug));
          value.location = null;
          if (value.has(Flag.Debug)) value.erase();
        }
      }
    }
    for (const [name, nodes] of namedMetadata) {
      const isDebugFlag = (node: (typeof nodes)[number]): boolean =>
        name === "llvm.module.flags" && DEBUG_MODULE_FLAGS.includes(node.child(1)?.text ?? "");
      const kept = isDebugName(name) ? [] : nodes.filter((node) => !isDebugFlag(node));
      removed += nodes.length - kept.length;
      if (kept.length > 0) namedMetadata.set(name, kept);
      else namedMetadata.delete(name);
    }
    return removed;
  }
}
