// Aggressive dead-code elimination: everything is dead until something with an effect is found to need it.
import { isVolatile, rootOf, usersThrough } from "../../analysis/aliasing.js";
import { isRemovable } from "../../analysis/effects.js";
import type { Block } from "../../ir/block.js";
import type { Construct, Constructs } from "../../ir/constructs.js";
import { jump } from "../../ir/edges.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { Space } from "../../ir/types.js";
import { freshMark, type Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";

export const deadCode: FunctionPass = {
  name: "dead-code",
  summary: "Removes the instructions, variables, branches and loops that nothing with an effect depends on",
  scope: "function",
  needs: Change.Flow,
  makes: Change.Uses,
  run(func, context) {
    const liveness = new Liveness(func);
    for (const value of liveness.suspects) {
      // Erasing a variable takes its declaration with it.
      if (value.mark === liveness.live || value.block === null) continue;
      context.rewrote("unused", [value]);
      value.erase();
    }
    for (const header of func.flow.order.filter((block) => liveness.opensIdleConstruct(block)))
      skipConstruct(header, context);
  },
};

function skipConstruct(block: Block, context: Context): void {
  const { merge } = block.header!;
  context.rewriting(block.isLoopHeader ? "idle-loop" : "idle-branch", [block.terminator], () => {
    block.header = null;
    jump(block, merge);
    return [block.terminator];
  });
}

/** A construct is live if it holds anything that is. Then so are the branches that steer through it. */
class Liveness {
  /** The mark of live values, and of the headers of live constructs. */
  readonly live = freshMark();
  /** Not known to be live when the walk passed them, last first. */
  readonly suspects: Value[] = [];
  private readonly pending: Value[] = [];
  private readonly constructs: Constructs | null;
  /** By header index: the terminators that matter if its construct does. */
  private readonly steering: (Value[] | null)[];
  private readonly writeOnly = new Map<Value, boolean>();

  constructor(func: Func) {
    const { order } = func.flow;
    this.constructs = func.module.target.structured && order.length > 1 ? func.constructs : null;
    this.steering = new Array<null>(order.length).fill(null);
    for (const block of order) this.noteTerminator(block);
    for (let i = order.length - 1; i >= 0; i--) this.walk(order[i]);
    for (let value = this.pending.pop(); value !== undefined; value = this.pending.pop()) {
      for (const arg of value.args) this.keep(arg);
      this.followEdges(value);
      this.keepConstructOf(value);
    }
  }

  /** Users come after their operands, so a backward walk settles all but what `keep` leaves pending. */
  private walk(block: Block): void {
    const { live } = this;
    let lastLive: Value | null = null;
    for (let value = block.last; value !== null; value = value.previous) {
      if (value.mark !== live && (value.isTerminator || !this.isRoot(value))) {
        if (!value.isTerminator && !value.has(Flag.Debug)) this.suspects.push(value);
        continue;
      }
      value.mark = live;
      const { args } = value;
      if (value.op === Op.Phi) for (let i = 0; i < args.length; i++) this.keep(args[i]);
      else for (let i = 0; i < args.length; i++) args[i].mark = live;
      this.followEdges(value);
      if (!value.isTerminator) lastLive = value;
    }
    if (lastLive !== null) this.keepConstructOf(lastLive);
  }

  /** Only the outermost, since skipping that skips those inside. */
  opensIdleConstruct(block: Block): boolean {
    if (this.constructs === null || block.header === null || block.mark === this.live) return false;
    const around = this.constructs.around(block);
    return around === null || around.header.mark === this.live;
  }

  private isRoot(value: Value): boolean {
    if (value.op !== Op.Store) return !value.has(Flag.Debug) && !isRemovable(value);
    const root = rootOf(value.args[0]);
    return isVolatile(value) || (root.op !== Op.Variable && !this.isWriteOnly(root));
  }

  private isWriteOnly(root: Value): boolean {
    const { space } = root.type;
    if (
      root.op !== Op.Global ||
      (space !== Space.Private && space !== Space.Shared) ||
      root.has(Flag.Pinned | Flag.Aliased)
    )
      return false;
    if (!this.writeOnly.has(root)) {
      const reads = (user: Value): boolean =>
        user.op === Op.Store
          ? user.args[1].type.space === space
          : user.op !== Op.Access && user.op !== Op.EntryPoint && !user.has(Flag.Debug);
      this.writeOnly.set(root, !usersThrough(root).some(reads));
    }
    return this.writeOnly.get(root)!;
  }

  private noteTerminator(block: Block): void {
    const { terminator, header, successors } = block;
    const inner = this.constructs?.within(block) ?? null;
    // A construct that never comes to its merge block cannot be skipped.
    if (inner === null || (block.reachable && successors.length === 0) || header?.merge.reachable === false)
      return this.keep(terminator);
    this.steer(inner, terminator);
    for (const next of successors) {
      // A break or continue also steers the construct that it ends.
      if (inner.breakable !== null && next === inner.breakable.header.header!.merge)
        this.steer(inner.breakable, terminator);
      const loop = inner.loop?.header.header;
      if (next === loop?.merge || next === loop?.continueTarget) this.steer(inner.loop!, terminator);
    }
  }

  private steer({ header }: Construct, terminator: Value): void {
    const terminators = this.steering[header.index];
    if (terminators === null) this.steering[header.index] = [terminator];
    else terminators.push(terminator);
  }

  private keep(value: Value): void {
    if (value.mark === this.live || value.block === null) return;
    value.mark = this.live;
    this.pending.push(value);
  }

  /** What a live value needs besides its operands. */
  private followEdges(value: Value): void {
    if (value.op === Op.Variable) {
      for (const user of usersThrough(value))
        if (user.op === Op.Store && rootOf(user.args[0]) === value) this.keep(user);
    } else if (value.op === Op.Phi) {
      for (const predecessor of value.block!.predecessors) this.keep(predecessor.terminator);
    }
  }

  private keepConstructOf(value: Value): void {
    const block = value.block!;
    if (this.constructs === null) return;
    const construct =
      value.isTerminator || block.isLoopHeader ? this.constructs.within(block) : this.constructs.around(block);
    if (construct === null || construct.header.mark === this.live) return;
    construct.header.mark = this.live;
    for (const terminator of this.steering[construct.header.index] ?? []) this.keep(terminator);
    // The header's own block lies in the next construct out.
    const outer = construct.parent;
    if (outer !== null) this.keep(outer.header.terminator);
  }
}
