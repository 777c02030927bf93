import type { Func } from "../ir/function.js";
import { Op, OP_COUNT } from "../ir/op.js";
import type { Value } from "../ir/value.js";
import type { Context } from "./context.js";
import type { Peephole, Visitor } from "./pass.js";
import type { Tally } from "./remarks.js";

/** Runs peephole passes together, in one walk over a function. */
export class Sweep {
  /** By operation: the positions of the passes that want it. */
  private readonly interested: number[][] = Array.from({ length: OP_COUNT }, () => []);
  /** By pass: how many instructions it has looked at. */
  private readonly visits: number[];
  private visitors: Visitor[] = [];
  private readonly built: Value[] = [];
  private readonly pending: Value[] = [];

  constructor(
    private readonly passes: readonly Peephole[],
    private readonly tallies: readonly Tally[],
    private readonly context: Context,
  ) {
    passes.forEach((pass, i) => pass.ops.forEach((op) => this.interested[op].push(i)));
    this.visits = passes.map(() => 0);
  }

  /** Tells whether something changed behind the walk, so that another could find more. */
  run(func: Func): boolean {
    const { order, cyclic } = func.flow;
    const { builder, remarks } = this.context;
    this.visitors = this.passes.map((pass) => pass.start(func, this.context));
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
      if (order[i].first!.op !== Op.Phi || !order[i].predecessors.some(({ index }) => index >= i)) continue;
      for (const phi of order[i].phis) this.settle(phi);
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
      const passes = this.interested[value.op];
      if (passes.length === 0 || value.block === null) continue;
      context.builder.before(value);
      for (let i = 0; i < passes.length && value.block !== null; i++) {
        context.tally = this.tallies[passes[i]];
        this.visits[passes[i]]++;
        this.visitors[passes[i]].visit(value);
      }
      while (built.length > 0) pending.push(built.pop()!);
    }
  }
}
