import { constantPath, indicesOf, isVolatile, overlap, Overlap } from "../../analysis/aliasing.js";
import { MemoryHistory, type MemoryState } from "../../analysis/memory.js";
import type { Block } from "../../ir/block.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { Space } from "../../ir/types.js";
import { sameValue, type Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import type { Peephole, Visitor } from "../pass.js";
import { reuse } from "../values/number.js";
import { TableSpace, ValueTable } from "../values/table.js";

const space = new TableSpace();

export const forwardLoads: Peephole = {
  name: "forward-loads",
  summary: "Reuses a value that was loaded or stored before, where nothing between may have changed it",
  scope: "instruction",
  ops: [Op.Load, Op.Store, Op.CopyMemory, Op.Call, Op.Opaque],
  isContextual: true,
  start: (func, context) => new Forwarding(func, context),
};

class Forwarding implements Visitor {
  private readonly history: MemoryHistory;
  private readonly table: ValueTable;

  constructor(
    func: Func,
    private readonly context: Context,
  ) {
    this.history = new MemoryHistory(func);
    this.table = new ValueTable(space, func.size >> 2);
  }

  enter(block: Block): void {
    this.history.enter(block);
  }

  visit(value: Value): void {
    if (value.op === Op.Store && this.changesNothing(value)) this.context.remove("same-store", value);
    else if (value.op === Op.Load) this.load(value);
    else if (value.has(Flag.Writes)) this.history.record(value);
    else if ((value.flags & (Flag.Unknown | Flag.Decorated)) === Flag.Reads)
      this.reuse(value, this.history.lastChange(value));
  }

  private reuse(reader: Value, state: MemoryState | null): void {
    reuse(reader, state?.id ?? 0, this.table, this.context, "reload");
  }

  private load(load: Value): void {
    const [pointer] = load.args;
    if (isVolatile(load)) return;
    if (pointer.type.space === Space.Constant) return this.reuse(load, null);
    const state = this.history.lastChange(load);
    const stored = state.write?.op === Op.Store ? this.storedAt(pointer, state.write) : null;
    if (stored !== null) return this.context.replace("forward-store", load, stored);
    this.reuse(load, state);
    load.slot = state.id;
  }

  private storedAt(pointer: Value, store: Value): Value | null {
    const { builder, settings, target } = this.context;
    const [address, value] = store.args;
    // Out of range, the store is dropped and the load gives zero.
    if (isVolatile(store) || (settings.bounds === "robust" && target.isBoundsChecked(pointer))) return null;
    // A decoration such as a rounding mode may be allowed only on what goes straight to a store.
    if (value.op === Op.Opaque && value.has(Flag.Decorated)) return null;
    const relation = overlap(address, pointer);
    if (relation !== Overlap.Contains) return relation === Overlap.Same ? value : null;
    const path = constantPath(value.type, indicesOf(pointer).slice(indicesOf(address).length));
    return path !== null && target.supports(Op.Extract, pointer.type.element!) ? builder.extract(value, path) : null;
  }

  private changesNothing(store: Value): boolean {
    const [pointer, value] = store.args;
    if (isVolatile(store)) return false;
    const state = this.history.lastChange(store);
    // Each load has as its `slot` the state that it read.
    if (value.op === Op.Load && value.args[0] === pointer && value.slot === state.id && !isVolatile(value)) return true;
    const { write } = state;
    return write?.op === Op.Store && write.args[0] === pointer && sameValue(write.args[1], value);
  }
}
