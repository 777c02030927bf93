import { analyzeCalls } from "../analysis/calls.js";
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import type { Module } from "../ir/module.js";
import type { Grantable } from "../ir/target.js";
import { verifyFunction, verifyModule } from "../ir/verify.js";
import { Context, type Settings } from "./context.js";
import { pruneBlocks } from "./flow/prune.js";
import { inline, willBeMoved } from "./inline/index.js";
import { Change, type FunctionPass, type ModulePass, type Pass, type Peephole } from "./pass.js";
import { closingPasses, functionPasses, openingPasses } from "./registry.js";
import { Remarks, Tally } from "./remarks.js";
import { Sweep } from "./sweep.js";

/** A function rarely needs more than three. Each further one can unroll one more level of a loop nest. */
const MAX_ROUNDS = 16;

interface Stage {
  readonly needs: Change;
  readonly late: boolean;
  /** Returns the kinds of change that it made. */
  run(func: Func): Change;
}

export interface Plan extends Settings {
  readonly enabled: ReadonlySet<Pass>;
  readonly allow: readonly Grantable[];
  readonly listAll: boolean;
  /** Verify after every pass. It is slow, and tells which pass is at fault. */
  readonly paranoid: boolean;
}

/** Runs the enabled passes over one module. */
export class PassManager {
  readonly context: Context;
  readonly tallies: Tally[] = [];
  private readonly stages: Stage[] = [];

  constructor(
    private readonly module: Module,
    private readonly plan: Plan,
  ) {
    this.context = new Context(module, plan, new Remarks(module, plan.listAll));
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
    this.runModulePasses(openingPasses);
    this.planStages();
    if (this.stages.length > 0) this.optimizeFunctions();
    if (this.changed) this.legalize();
    this.runModulePasses(closingPasses);
    if (this.changed) verifyModule(this.module);
  }

  private legalize(): void {
    this.context.tally = new Tally("legalize");
    this.module.target.legalize();
    if (this.plan.paranoid) verifyModule(this.module);
  }

  private tallyFor({ name, headline }: Pass): Tally {
    let tally = this.tallies.find((each) => each.name === name);
    if (tally === undefined) this.tallies.push((tally = new Tally(name, headline)));
    return tally;
  }

  private runModulePasses(passes: readonly ModulePass[]): void {
    for (const pass of passes) {
      if (!this.plan.enabled.has(pass)) continue;
      const start = performance.now();
      this.context.tally = this.tallyFor(pass);
      this.context.func = null;
      pass.run(this.context);
      this.context.tally.ms += performance.now() - start;
      if (this.plan.paranoid) verifyModule(this.module);
    }
  }

  private planStages(): void {
    const passes = functionPasses.filter((pass) => this.plan.enabled.has(pass));
    const peepholes = passes.filter((pass) => pass.scope === "instruction");
    for (const pass of passes) {
      if (pass.scope === "function") this.stages.push(this.functionStage(pass));
      else if (pass === peepholes[0]) this.stages.push(this.sweepStage(peepholes));
    }
  }

  private functionStage(pass: FunctionPass): Stage {
    const tally = this.tallyFor(pass);
    const run = (func: Func): Change => {
      const start = performance.now();
      const { rewrites } = tally;
      this.context.tally = tally;
      pruneBlocks(func, this.context);
      pass.run(func, this.context);
      if (tally.rewrites > rewrites) this.tidy(func);
      tally.ms += performance.now() - start;
      return tally.rewrites > rewrites ? pass.makes : Change.None;
    };
    return { needs: pass.needs, late: pass.late ?? false, run };
  }

  private sweepStage(passes: readonly Peephole[]): Stage {
    const tallies = passes.map((pass) => this.tallyFor(pass));
    const sweep = new Sweep(passes, tallies, this.context);
    const run = (func: Func): Change => {
      const start = performance.now();
      const { total } = this.context.remarks;
      this.context.tally = tallies[0];
      pruneBlocks(func, this.context);
      for (let round = 0; round < MAX_ROUNDS && sweep.run(func); round++);
      if (this.context.remarks.total > total) this.tidy(func);
      sweep.shareTime(performance.now() - start);
      return this.context.remarks.total > total ? Change.All : Change.None;
    };
    return { needs: Change.Values, late: false, run };
  }

  private tidy(func: Func): void {
    pruneBlocks(func, this.context);
    if (this.plan.paranoid) verifyFunction(func);
  }

  /** A callee is optimized before it is copied into its callers. One with a single caller is optimized as part of it. */
  private optimizeFunctions(): void {
    const { bottomUp, recursive } = analyzeCalls(this.module);
    for (const func of recursive) func.value.flags |= Flag.DontInline;
    const postponed: Func[] = [];
    for (const func of bottomUp) {
      if (this.plan.enabled.has(inline) && willBeMoved(func)) postponed.push(func);
      else this.optimize(func);
    }
    for (const func of postponed.reverse()) this.optimize(func);
    this.module.functions = this.module.functions.filter(({ value }) => !value.has(Flag.Erased));
  }

  private optimize(func: Func): void {
    if (func.blocks.length === 0) return;
    this.context.func = func;
    const due = this.stages.map(() => true);
    for (let round = 0; round < MAX_ROUNDS && due.includes(true); round++) {
      this.stages.forEach((stage, i) => {
        if (
          !due[i] ||
          (stage.late && round < MAX_ROUNDS - 2 && this.stages.some(({ late }, other) => !late && due[other]))
        )
          return;
        const changes = stage.run(func);
        this.stages.forEach(
          ({ needs }, other) => (due[other] = other !== i && (due[other] || (needs & changes) !== 0)),
        );
      });
    }
  }
}
