import { Costs, type Device, type Packing } from "../analysis/cost.js";
import { isRemovable } from "../analysis/effects.js";
import { Builder } from "../ir/builder.js";
import { Flag } from "../ir/flags.js";
import type { Func } from "../ir/function.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import { GRANTABLE, type Target } from "../ir/target.js";
import type { Value } from "../ir/value.js";
import type { Remarks, Tally } from "./remarks.js";

/** The options that passes read. */
export interface Settings {
  readonly preset: "speed" | "size" | "none";
  readonly target: Device;
  readonly packing: Packing;
  readonly int64: "keep" | "lower";
  readonly math: "exact" | "relaxed";
  readonly bounds: "robust" | "assume";
  readonly interface: "keep" | "trim";
  readonly strip: "none" | "debug";
  readonly spec: Readonly<Record<string, string>>;
}

const NOTHING: readonly Value[] = [];
const MAX_GROWTH = 1_000_000;

/** What a running pass works with: the module, a builder, and the means to rewrite and to say so. */
export class Context {
  readonly target: Target;
  readonly builder: Builder;
  readonly costs: Costs;
  /** The function that the running pass is working on. */
  func: Func | null = null;
  featuresRemoved: string[] = [];
  /** How many more instructions inlining and unrolling may add to the module. */
  growthLeft = MAX_GROWTH;
  private running!: Tally;
  private relaxes: boolean | undefined = undefined;

  constructor(
    readonly module: Module,
    readonly settings: Settings,
    readonly remarks: Remarks,
  ) {
    this.target = module.target;
    this.builder = new Builder(module);
    this.costs = new Costs(module.target, settings.target, settings.packing);
  }

  /** That of the running pass. */
  get tally(): Tally {
    return this.running;
  }

  set tally(tally: Tally) {
    this.module.ledger = this.running = tally;
  }

  /** Whatever feeds an invariant output must stay exact, and in a module that has one, anything might. */
  get mayRelaxMath(): boolean {
    return (this.relaxes ??=
      this.settings.math === "relaxed" &&
      this.target.permitsRelaxedMath() &&
      !this.module.globals.some((global) => global.op === Op.Global && global.has(Flag.Invariant)));
  }

  /** Reports a rewrite. `before` must still read as it did, and erased instructions do. */
  rewrote(rule: string, before: readonly Value[], after: readonly Value[] = NOTHING): void {
    this.remarks.witness?.rewrote(this.tally, rule, this.func, before, before.filter(({ block }) => block).length);
    if (this.remarks.count(this.tally, rule)) this.remarks.list(this.tally, rule, this.func, before, after);
  }

  /** Reports the rewrite that `change` makes, for one that alters `before` in place. `change` returns the outcome. */
  rewriting(rule: string, before: readonly Value[], change: () => readonly Value[]): void {
    const listed =
      this.remarks.count(this.tally, rule) && this.remarks.list(this.tally, rule, this.func, before, NOTHING);
    const after = change();
    this.remarks.witness?.rewrote(this.tally, rule, this.func, before, 0);
    if (listed) listed.after = this.remarks.lines(after);
  }

  missed(value: Value, reason: string, hint: string): void {
    this.remarks.miss(this.tally, this.func, value, reason, hint);
  }

  needsCapability(value: Value, capability: string): void {
    const remedy = GRANTABLE.some((name) => name === capability)
      ? `pass allow=${capability}`
      : "compile the shader to declare it";
    this.missed(value, `needs the ${capability} capability`, `If the device has it, ${remedy}.`);
  }

  /** Puts `replacement` in the place of `old`, and erases that with whatever only it needed. */
  replace(rule: string, old: Value, replacement: Value): void {
    const built = this.builder.log ?? NOTHING;
    if (built.length > 0 && built[built.length - 1] === replacement) inheritPrecision(old, replacement);
    substitute(old, replacement);
    const erased = eraseWithOperands(old);
    this.remarks.witness?.rewrote(this.tally, rule, this.func, erased, 0);
    if (this.remarks.count(this.tally, rule)) {
      const after = built.filter((value) => !value.has(Flag.Erased));
      this.remarks.list(this.tally, rule, this.func, erased.reverse(), after.length > 0 ? after : [replacement]);
    }
  }

  /** Erases an instruction that nothing uses, with whatever only it needed. */
  remove(rule: string, old: Value): void {
    this.rewrote(rule, eraseWithOperands(old).reverse());
  }
}

/** Redirects the uses of `old`. A driver must still learn that the value differs between lanes. */
export function substitute(old: Value, replacement: Value): void {
  if (replacement.block !== null || replacement.op === Op.Parameter) replacement.flags |= old.flags & Flag.NonUniform;
  old.replaceUsesWith(replacement);
}

/** A rewrite may fuse operands into its result, so that is relaxed only if they all were. */
function inheritPrecision(old: Value, replacement: Value): void {
  if (!old.has(Flag.RelaxedPrecision)) return;
  const allRelaxed = old.args.every(
    (arg) => arg.block === null || arg.type.bits <= 1 || arg.has(Flag.RelaxedPrecision),
  );
  if (allRelaxed) replacement.flags |= Flag.RelaxedPrecision;
}

/** Returns what it erased, users first. */
export function eraseWithOperands(value: Value): Value[] {
  const erased = [value];
  value.erase();
  for (let i = 0; i < erased.length; i++) {
    for (const arg of erased[i].args) {
      if (arg.uses > 0 || arg.block === null || arg.op === Op.Variable || !isRemovable(arg)) continue;
      arg.erase();
      erased.push(arg);
    }
  }
  return erased;
}
