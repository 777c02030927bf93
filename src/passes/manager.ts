import { analyzeCalls } from "../analysis/calls.js";
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import type { Module } from "../ir/module.js";
import type { Grantable } from "../ir/target.js";
import { verifyFunction, verifyModule } from "../ir/verify.js";
import { Context, type Settings } from "./context.js";
import { pruneBlocks } from "./flow/prune.js";
import { inline, willBeMoved } from "./inline/index.js";
import { Change, type FunctionPass, type ModulePass, type Pass } from "./pass.js";
import { Peepholes, type Pipeline } from "./pipeline.js";
import { Remarks, Tally, type Witness } from "./remarks.js";
import { Sweep } from "./sweep.js";

/** A function rarely needs more than three. Each further one can unroll one more level of a loop nest. */
const MAX_ROUNDS = 12;

export interface Plan {
  readonly pipeline: Pipeline;
  readonly settings: Settings;
  readonly allow: readonly Grantable[];
  readonly listAll: boolean;
  readonly witness?: Witness;
  /** Verify after every pass. It is slow, and tells which pass is at fault. */
  readonly paranoid: boolean;
}

/** Runs a pipeline over one module. */
export class PassManager {
  readonly context: Context;
  /** By pass, in the order in which they first ran. */
  readonly tallies = new Map<string, Tally>();
  private sweep: Sweep | undefined = undefined;
  /** A bit for each stage: something that it needs has changed since it last ran on the current function. */
  private due = 0;

  constructor(
    private readonly module: Module,
    private readonly plan: Plan,
  ) {
    this.context = new Context(module, plan.settings, new Remarks(module, plan.listAll, plan.witness));
    module.target.allow(plan.allow);
  }

  get changed(): boolean {
    return this.context.remarks.total > 0;
  }

  /** The name of the pass that is running, or that ran last. */
  get running(): string {
    return this.context.tally.name;
  }

  run(): void {
    const { opening, stages, lowering, closing } = this.plan.pipeline;
    for (const pass of opening) this.runModulePass(pass);
    if (stages.length > 0) this.optimizeFunctions();
    const { total } = this.context.remarks;
    for (const pass of lowering) this.runModulePass(pass);
    if (stages.length > 0 && this.context.remarks.total > total) this.optimizeFunctions();
    if (this.changed) this.legalize();
    for (const pass of closing) this.runModulePass(pass);
    if (this.changed) verifyModule(this.module);
  }

  private legalize(): void {
    this.context.tally = new Tally("legalize");
    this.module.target.legalize();
    if (this.plan.paranoid) verifyModule(this.module);
  }

  private tallyFor({ name, headline }: Pass): Tally {
    let tally = this.tallies.get(name);
    if (tally === undefined) this.tallies.set(name, (tally = new Tally(name, headline)));
    return tally;
  }

  private runModulePass(pass: ModulePass): void {
    const start = performance.now();
    this.context.tally = this.tallyFor(pass);
    this.context.func = null;
    pass.run(this.context);
    this.context.tally.ms += performance.now() - start;
    if (this.plan.paranoid) verifyModule(this.module);
  }

  /** A callee is optimized before it is copied into its callers. One with a single caller is optimized as part of it. */
  private optimizeFunctions(): void {
    const { bottomUp, recursive } = analyzeCalls(this.module);
    for (const func of recursive) func.value.flags |= Flag.DontInline;
    const postponed: Func[] = [];
    for (const func of bottomUp) {
      if (this.plan.pipeline.enabled.has(inline.name) && willBeMoved(func)) postponed.push(func);
      else this.optimize(func);
    }
    for (const func of postponed.reverse()) this.optimize(func);
    this.module.functions = this.module.functions.filter(({ value }) => !value.has(Flag.Erased));
  }

  private optimize(func: Func): void {
    if (func.blocks.length === 0) return;
    const { stages, earlyCount } = this.plan.pipeline;
    this.context.func = func;
    this.due = -1;
    this.settle(func);
    for (let late = earlyCount; late < stages.length; late++) {
      if (this.runStage(late, func)) this.settle(func);
    }
  }

  /** Runs the early stages until none has anything new to work on. */
  private settle(func: Func): void {
    const { earlyCount } = this.plan.pipeline;
    for (let round = 0, changed = true; round < MAX_ROUNDS && changed; round++) {
      changed = false;
      for (let i = 0; i < earlyCount; i++) if (this.runStage(i, func)) changed = true;
    }
  }

  /** If it is due. Tells whether it changed anything. */
  private runStage(index: number, func: Func): boolean {
    if ((this.due & (1 << index)) === 0) return false;
    const { stages, woken, twins } = this.plan.pipeline;
    const stage = stages[index];
    const changes = stage instanceof Peepholes ? this.runSweep(stage, func) : this.runPass(stage, func);
    this.due = (this.due | woken[changes]) & ~twins[index];
    return changes !== Change.None;
  }

  private runPass(pass: FunctionPass, func: Func): Change {
    const start = performance.now();
    const tally = (this.context.tally = this.tallyFor(pass));
    const { rewrites } = tally;
    pruneBlocks(func, this.context);
    const changes = pass.run(func, this.context) ?? pass.makes;
    if (tally.rewrites > rewrites) this.tidy(func);
    tally.ms += performance.now() - start;
    return tally.rewrites > rewrites ? changes : Change.None;
  }

  private runSweep(peepholes: Peepholes, func: Func): Change {
    const start = performance.now();
    const { context } = this;
    const { total } = context.remarks;
    const sweep = (this.sweep ??= new Sweep(
      peepholes,
      peepholes.passes.map((pass) => this.tallyFor(pass)),
      context,
    ));
    context.tally = this.tallyFor(peepholes.passes[0]);
    pruneBlocks(func, context);
    for (let round = 0; round < MAX_ROUNDS && sweep.run(func); round++);
    if (context.remarks.total > total) this.tidy(func);
    sweep.shareTime(performance.now() - start);
    return context.remarks.total > total ? Change.Values | Change.Uses : Change.None;
  }

  private tidy(func: Func): void {
    pruneBlocks(func, this.context);
    if (this.plan.paranoid) verifyFunction(func);
  }
}
