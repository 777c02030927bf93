import { Op } from "../../ir/op.js";
import type { DebugInfo } from "../../ir/target.js";
import type { Value } from "../../ir/value.js";

/** Tells a debugger the values of a variable that is leaving memory. */
export class DebugTracker {
  /** Each inlined call that took the variable by reference has declared it under its own name. */
  private readonly byFrame = new Map<object | null, Value[]>();

  private constructor(
    declares: readonly Value[],
    private readonly debug: DebugInfo,
  ) {
    for (const declare of declares) {
      const [frame] = debug.framesAt(declare.location);
      this.byFrame.set(frame, [...(this.byFrame.get(frame) ?? []), declare]);
    }
  }

  static of(variable: Value, debug: DebugInfo): DebugTracker | null {
    const declares = variable.users.filter(({ op }) => op === Op.DebugDeclare);
    return declares.length > 0 ? new DebugTracker(declares, debug) : null;
  }

  /** The variable already holds `value` where `declare` brings it into scope. */
  declared(declare: Value, value: Value): void {
    declare.block!.insert(this.debug.valueOf(declare, value, declare.location), declare);
  }

  /** Only the calls in progress are told, which keeps the notes in proportion to the stores. */
  assigned(value: Value, before: Value): void {
    const frames = this.byFrame.size === 1 ? this.byFrame.keys() : this.debug.framesAt(before.location);
    for (const frame of frames) {
      for (const declare of this.byFrame.get(frame) ?? []) {
        before.block!.insert(this.debug.valueOf(declare, value, before.location), before);
      }
    }
  }
}
