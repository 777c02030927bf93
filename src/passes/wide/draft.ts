import type { Costs } from "../../analysis/cost.js";
import type { Builder } from "../../ir/builder.js";
import { Op } from "../../ir/op.js";
import { Kind } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";

/** Instructions that are built on trial, so that they can be priced before anything is made to use them. */
export class Draft {
  built: Value[] = [];

  constructor(private readonly builder: Builder) {
    builder.log = this.built;
  }

  /** Ends the building, and erases whatever `results` do not depend on. */
  keepOnly(results: Iterable<Value>): void {
    this.builder.log = null;
    const unneeded = new Set(this.built);
    const pending = [...results];
    for (let value = pending.pop(); value !== undefined; value = pending.pop())
      if (unneeded.delete(value)) for (const arg of value.args) pending.push(arg);
    for (const value of unneeded) if (value.block !== null) value.erase();
    this.built = this.built.filter(({ block }) => block !== null);
  }

  discard(): void {
    this.keepOnly([]);
  }

  /** Phis are left out on both sides: they become no instruction. */
  isCheaperThan(old: readonly Value[], costs: Costs): boolean {
    let saving = 0;
    for (const value of old) if (value.op !== Op.Phi) saving += costs.ofValue(value);
    for (const { op, type, args } of this.built) {
      // A target that has an operation lets its outputs be taken.
      if (op !== Op.Phi) saving -= costs.of(op, type, args[0].type.kind === Kind.Struct ? type : args[0].type);
    }
    return saving > 0;
  }
}
