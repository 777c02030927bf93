import { isAlwaysReadable } from "../../analysis/aliasing.js";
import type { Block } from "../../ir/block.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { sameValue, type Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { opRange, type Peephole, type Visitor } from "../pass.js";
import { TableSpace, ValueTable } from "./table.js";

const space = new TableSpace();

export const numberValues: Peephole = {
  name: "number-values",
  summary: "Computes each value once (global value numbering), and removes copies and needless phis",
  scope: "instruction",
  ops: [...opRange(Op.Opaque, Op.Phi), ...opRange(Op.Access, Op.Offset), Op.Call],
  isContextual: true,
  start: (func, context) => new Numbering(new ValueTable(space, func.size), context),
};

class Numbering implements Visitor {
  /** Changes with each block, and with each instruction that might change which lanes are running. */
  private stretch = 0;

  constructor(
    private readonly table: ValueTable,
    private readonly context: Context,
  ) {}

  enter(): void {
    this.stretch++;
  }

  visit(value: Value): void {
    const { context } = this;
    if (value.op === Op.Copy) return context.replace("copy", value, value.args[0]);
    const only = value.op === Op.Phi ? onlyIncoming(value) : null;
    if (only !== null) return context.replace("trivial-phi", value, only);

    if (value.has(Flag.Effect)) this.stretch++;
    if (value.has(Flag.Effect | Flag.Reads | Flag.Decorated)) return;
    const epoch =
      value.op === Op.Phi ? value.block!.id : value.has(Flag.Convergent | Flag.BlockLocal) ? this.stretch : 0;
    reuse(value, epoch, this.table, context, "same-value");
  }
}

/** Replaces `value` with its equal in `table`, if that can serve. */
export function reuse(value: Value, epoch: number, table: ValueTable, context: Context, rule: string): void {
  const earlier = table.intern(value, epoch);
  if (earlier === value) return;
  if (!earlier.block!.dominates(value.block!) && !hoist(earlier, value.block!)) return table.supersede(value);
  earlier.flags &= value.flags | ~Flag.NoWrap;
  context.replace(rule, value, earlier);
}

/** An input or a push constant costs nothing to read early, so one read can serve two branches. */
function hoist(value: Value, user: Block): boolean {
  if (value.op !== Op.Load && value.op !== Op.Access) return false;
  if (!isAlwaysReadable(value.op === Op.Load ? value.args[0] : value)) return false;
  let home = value.block!;
  while (!home.dominates(user)) home = home.dominator!;
  for (const { block } of value.args) if (block !== null && !block.dominates(home)) return false;
  home.take(value, home.terminator);
  value.location = home.terminator.location;
  return true;
}

/** The one value that a phi passes on, where undefined operands may as well be that value too. */
function onlyIncoming(phi: Value): Value | null {
  let only: Value | null = null;
  let undefinedOperand: Value | null = null;
  for (const arg of phi.args) {
    if (arg.op === Op.Undef && arg.block === null) undefinedOperand = arg;
    else if (arg !== phi && only !== null && !sameValue(arg, only)) return null;
    else if (arg !== phi) only = arg;
  }
  if (only === null) return undefinedOperand;
  const home = only.block;
  return home === null || (home !== phi.block && home.dominates(phi.block!)) ? only : null;
}
