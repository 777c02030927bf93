// Wegman and Zadeck's sparse conditional constant propagation. It assumes the best of each value and each edge until
// shown otherwise, and so finds what folding cannot: values that stay constant around a loop, and chains of branches.
import type { Block } from "../../ir/block.js";
import { evaluate } from "../../ir/evaluate.js";
import type { Func } from "../../ir/function.js";
import type { Module } from "../../ir/module.js";
import { Op } from "../../ir/op.js";
import { freshMark, sameValue, type Value } from "../../ir/value.js";
import { Change, type FunctionPass } from "../pass.js";
import { takenSuccessor } from "./branches.js";

export const propagateConstants: FunctionPass = {
  name: "propagate-constants",
  summary: "Finds the values that are constant on every path that can run, through loops and branches",
  scope: "function",
  needs: Change.Flow,
  makes: Change.All,
  run(func, context) {
    if (!func.flow.order.some(isPromising)) return;
    const solver = new Solver(func.module);
    solver.solve(func);
    for (const value of solver.candidates) {
      const constant = value.link!;
      if (constant !== value && value.block !== null) context.replace("constant", value, constant);
    }
  },
};

/** Folding has found everything unless a branch is constant, or a loop may leave a constant as it is. */
function isPromising(block: Block): boolean {
  const { op, args } = block.terminator;
  if (block.successors.length > 1 && op !== Op.Jump && args[0].op === Op.Const) return true;
  const back = block.first!.op === Op.Phi ? block.predecessors.findIndex(({ index }) => index >= block.index) : -1;
  return (
    back >= 0 && block.phis.some((phi) => phi.args.some((arg) => arg.isConstant) && !isCounter(phi, phi.args[back]))
  );
}

function isCounter(phi: Value, { op, args }: Value): boolean {
  return (op === Op.Add || op === Op.FAdd || op === Op.Sub) && args.includes(phi);
}

/** A visited instruction has the solver's mark, and as its `link` its constant, or itself if it varies. */
class Solver {
  /** The instructions that were constant when first visited. */
  readonly candidates: Value[] = [];
  private readonly visited = freshMark();
  /** For each block that has run: its one successor that has, or null for all of them. */
  private readonly exits = new Map<Block, Block | null>();
  private readonly blocks: Block[] = [];
  private readonly changed: Value[] = [];

  constructor(private readonly module: Module) {}

  solve(func: Func): void {
    this.blocks.push(func.entry);
    while (this.blocks.length > 0 || this.changed.length > 0) {
      const value = this.changed.pop();
      if (value === undefined) this.enter(this.blocks.pop()!);
      else for (const user of value.users) if (user.mark === this.visited && user.link !== user) this.visit(user);
    }
  }

  private enter(block: Block): void {
    const isNew = block.mark !== this.visited;
    block.mark = this.visited;
    for (let value = block.first; value !== null && (isNew || value.op === Op.Phi); value = value.next) {
      if (isNew || value.link !== value) this.visit(value);
    }
  }

  private constantOf(value: Value): Value | null {
    if (value.block === null) return value.isConstant && value.op !== Op.Undef ? value : null;
    return value.link === value ? null : value.link;
  }

  private visit(value: Value): void {
    const isNew = value.mark !== this.visited;
    const constant = value.isTerminator
      ? this.branch(value)
      : value.op === Op.Phi
        ? this.meet(value)
        : this.compute(value);
    const before = value.link;
    value.mark = this.visited;
    value.link = constant !== null && (isNew || sameValue(constant, before!)) ? constant : value;
    if (isNew && constant !== null && !value.isTerminator) this.candidates.push(value);
    if (!isNew && value.link === value) this.changed.push(value);
  }

  /** Opens the edges that may run. Returns the condition, while that is constant. */
  private branch(terminator: Value): Value | null {
    const block = terminator.block!;
    const condition = block.successors.length > 1 ? this.constantOf(terminator.args[0]) : null;
    const taken = condition === null ? null : takenSuccessor(block, condition);
    if (this.exits.get(block) !== taken) {
      this.exits.set(block, taken);
      for (const next of taken === null ? block.successors.toReversed() : [taken]) this.blocks.push(next);
    }
    return condition;
  }

  private meet(phi: Value): Value | null {
    const block = phi.block!;
    let constant: Value | null = null;
    for (let i = 0; i < phi.args.length; i++) {
      const taken = this.exits.get(block.predecessors[i]);
      if (taken !== null && taken !== block) continue;
      const incoming = this.constantOf(phi.args[i]);
      if (incoming === null || (constant !== null && !sameValue(constant, incoming))) return null;
      constant = incoming;
    }
    return constant;
  }

  private compute(value: Value): Value | null {
    if (value.op < Op.Add || value.op > Op.Copy) return null;
    for (const arg of value.args) if (this.constantOf(arg) === null) return null;
    const args = value.args.map((arg) => this.constantOf(arg)!);
    return this.module.target.supports(Op.Const, value.type) ? evaluate(this.module, value, args) : null;
  }
}
