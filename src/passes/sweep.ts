import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import { Op } from "../ir/op.js";
import { freshMark, type Value } from "../ir/value.js";
import type { Context } from "./context.js";
import type { Visitor } from "./pass.js";
import type { Peepholes } from "./pipeline.js";
import type { Tally } from "./remarks.js";

/** Runs the peephole passes together, in one walk over a function. */
export class Sweep {
  /** By pass: how many instructions it has looked at. */
  private readonly visits: Int32Array;
  private visitors: Visitor[] = [];
  private readonly built: Value[] = [];
  private readonly pending: Value[] = [];
  /** The mark of the instructions that were new, or had changed, when this walk came to them. */
  private fresh = 0;

  constructor(
    private readonly peepholes: Peepholes,
    private readonly tallies: readonly Tally[],
    private readonly context: Context,
  ) {
    this.visits = new Int32Array(tallies.length);
  }

  /** Tells whether something changed behind the walk, so that another could find more. */
  run(func: Func): boolean {
    const { order, cyclic } = func.flow;
    const { builder, remarks } = this.context;
    this.fresh = freshMark();
    this.visitors = this.peepholes.passes.map((pass) => pass.start(func, this.context));
    const entering = this.visitors.filter((visitor) => visitor.enter !== undefined);
    builder.log = this.built;
    for (const block of order) {
      if (!block.reachable) continue;
      for (const visitor of entering) visitor.enter!(block);
      for (let value = block.first; value !== null; value = value.next) this.settle(value);
    }

    // Only now have the operands that a loop's phis get from its back edge been seen.
    const rewrites = remarks.total;
    for (let i = cyclic ? order.length - 1 : -1; i >= 0; i--) {
      for (let phi = order[i].first!; phi.op === Op.Phi; phi = phi.next!) if (!phi.has(Flag.Settled)) this.settle(phi);
    }
    builder.log = null;
    return remarks.total > rewrites;
  }

  /** The passes cannot be timed apart at this grain, so they share the time by how much each looked at. */
  shareTime(ms: number): void {
    const total = this.visits.reduce((sum, visits) => sum + visits, 0);
    this.tallies.forEach((tally, i) => (tally.ms += (ms * this.visits[i]) / (total || 1)));
    this.visits.fill(0);
  }

  /** Offers the instruction to each pass, and then whatever they build in its place. */
  private settle(first: Value): void {
    const { context, built, pending } = this;
    for (let value: Value | undefined = first; value !== undefined; value = pending.pop()) {
      if (value.block === null) continue;
      const passes = (this.needsLook(value) ? this.peepholes.all : this.peepholes.contextual)[value.op];
      if (passes.length === 0) continue;
      context.builder.before(value);
      for (let i = 0; i < passes.length && value.block !== null; i++) {
        context.tally = this.tallies[passes[i]];
        this.visits[passes[i]]++;
        this.visitors[passes[i]].visit(value);
      }
      while (built.length > 0) pending.push(built.pop()!);
    }
  }

  /** Patterns reach two levels deep, so one that failed before can match only if it or an operand has changed. */
  private needsLook(value: Value): boolean {
    if (!value.has(Flag.Settled)) {
      value.flags |= Flag.Settled;
      value.mark = this.fresh;
      return true;
    }
    for (let i = 0; i < value.args.length; i++) if (value.args[i].mark === this.fresh) return true;
    return false;
  }
}
