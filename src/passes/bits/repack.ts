import {
  cut,
  drawsOn,
  Fill,
  movesBits,
  sameSlices,
  SliceAnalysis,
  type Slice,
  type Slices,
} from "../../analysis/slices.js";
import { Op } from "../../ir/op.js";
import { sameType, Space } from "../../ir/types.js";
import { freshMark, type Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";
import { simplifyPack } from "./converting-packs.js";
import { build, Planner, type Plan } from "./plan.js";
import { useRanges } from "./ranges.js";
import { spell, spellDirectly } from "./spell.js";

/** How much of what a value alone needs is weighed against its new spelling. */
const MAX_FREED = 64;

export const repackBits: FunctionPass = {
  name: "repack-bits",
  summary: "Reads casts, packs, bitfields, shifts and masks as slices of bits, and spells each chain at its cheapest",
  headline: true,
  scope: "function",
  needs: Change.Values,
  makes: Change.Values | Change.Uses,
  run(func, context) {
    const repacker = new Repacker(context);
    for (const value of func.instructions) if (value.block !== null) repacker.visit(value);
    context.builder.log = null;
  },
};

function movesLanes(op: Op): boolean {
  return op >= Op.Construct && op <= Op.Shuffle;
}

/** A cast, shift, mask or bitfield. */
function cutsBits(value: Value): boolean {
  return movesBits(value) && !movesLanes(value.op) && value.op !== Op.Add && value.op !== Op.Mul;
}

/** How many additions may lie between a scaled value and the access that it indexes. */
const MAX_INDEX_SUMS = 3;

/** Drivers merge accesses by the alignment that they read off an index's multiplies and shifts. A mask would hide it. */
function scalesIndex(value: Value): boolean {
  const feedsAccess = (term: Value, sums: number): boolean =>
    term.users.some(
      (user) =>
        (user.op === Op.Access && user.type.space === Space.Buffer) ||
        (user.op === Op.Add && sums > 0 && feedsAccess(user, sums - 1)),
    );
  return (value.op === Op.Mul || value.op === Op.Shl) && feedsAccess(value, MAX_INDEX_SUMS);
}

/** Bytes of a word, widened only to be converted. */
function isByteToFloat(value: Value): boolean {
  return value.op === Op.ZExt && value.args[0].type.bits === 8 && value.soleUser?.op === Op.UToF;
}

class Repacker {
  private readonly slices = new SliceAnalysis();
  private readonly planner: Planner;
  private readonly visited = freshMark();
  private readonly built: Value[] = [];
  /** The instruction at hand, and then those that would go with it. */
  private freed: Value[] = [];
  /** The uses that would be left to each operand of those. */
  private readonly released = new Map<Value, number>();

  constructor(private readonly context: Context) {
    context.builder.log = this.built;
    this.planner = new Planner(
      context,
      (value) =>
        value.mark === this.visited && value.block!.dominates(this.freed[0].block!) && !this.freed.includes(value),
    );
  }

  visit(value: Value): void {
    const { op } = value;
    const { context } = this;
    context.builder.before(value);
    if (movesBits(value)) {
      if (this.mayGain(value) && !this.isLeftToUser(value)) this.respell(value);
    } else if (op === Op.UToF || op === Op.SToF) {
      if (context.costs.favoursNarrowLanes && movesBits(value.args[0])) this.convertNarrow(value);
    } else {
      useRanges(value, context);
    }
    if (value.block !== null && (op === Op.Extract || (op >= Op.PackHalf && op <= Op.UnpackSnorm16)))
      simplifyPack(value, this.slices, context);
    value.mark = this.visited;
    while (this.built.length > 0) this.built.pop()!.mark = this.visited;
  }

  /** Spares the analysis to what other passes have already made as cheap as it can be: arithmetic, and moves of lanes. */
  private mayGain({ op, args }: Value): boolean {
    if (op === Op.Add || op === Op.Mul) {
      const [a, b] = args;
      return (a.uses === 1 && cutsBits(a)) || (b.uses === 1 && cutsBits(b)) || (this.isField(a) && this.isField(b));
    }
    if (movesLanes(op)) return args.some(cutsBits);
    return this.context.settings.packing !== "auto" || op === Op.And || op === Op.LShr || args.some(movesBits);
  }

  private isField(value: Value): boolean {
    return cutsBits(value) || (value.op === Op.Add && this.slices.isComposed(value));
  }

  /** A chain is weighed once, at its end. */
  private isLeftToUser(value: Value): boolean {
    const user = value.soleUser;
    if (user === null || user.type.lanes > 1 || !movesBits(user) || !this.mayGain(user)) return false;
    const slices = this.slices.of(user);
    return !drawsOn(slices, user) && !drawsOn(slices, value);
  }

  private respell(value: Value): void {
    const slices = this.slices.of(value);
    if (drawsOn(slices, value)) return;
    const [first] = value.args;
    if (sameType(first.type, value.type) && sameSlices(slices, this.slices.of(first)))
      return this.context.replace("cancel", value, first);
    if (scalesIndex(value)) return;
    if (this.context.costs.convertsBytesInPlace && isByteToFloat(value)) return;
    if (this.context.costs.favoursNarrowLanes) this.noteNarrowField(value, slices);
    const budget = this.weighFreed(value, slices);
    this.planner.hasNarrowLanes = value.type.bits < 32 && value.type.lanes > 1;
    // An instruction that frees no other can be beaten only by one that does next to nothing.
    const isAlone = this.freed.length === 1 && this.context.settings.packing === "auto" && value.type.bits <= 32;
    const plan = isAlone
      ? spellDirectly(slices, value.type, this.planner)
      : spell(slices, value.type, this.planner, budget, value.op === Op.Construct);
    if (plan.cost < budget) this.replace(plan.cost === 0 ? "cancel" : "respell", value, plan);
  }

  /** A byte or half of a word could have been spelled as a narrow value, had the module the capability. */
  private noteNarrowField(value: Value, [{ fill, from, width }, ...rest]: Slices): void {
    const isField = fill === Fill.Bits && (width === 8 || width === 16) && from % width === 0 && rest.length === 1;
    const capability = isField ? this.context.target.missingCapability(this.planner.types.int(width)) : undefined;
    if (capability !== undefined) this.context.needsCapability(value, capability);
  }

  /** A conversion to float from an extended field may do better to convert the field itself. */
  private convertNarrow(conversion: Value): void {
    const { context, planner } = this;
    const [operand] = conversion.args;
    const { bits, lanes } = operand.type;
    const slices = this.slices.of(operand);
    const [{ width }, top] = slices;
    if ((width !== 8 && width !== 16) || width >= bits || slices.length !== 2 * lanes) return;

    const narrow: Slice[] = [];
    for (let lane = 0; lane < lanes; lane++) {
      const [field, rest] = slices.slice(2 * lane);
      const isExtension =
        rest.fill === Fill.Zeros ||
        (rest.fill === Fill.Sign &&
          conversion.op === Op.SToF &&
          rest.source === field.source &&
          rest.from === field.from + width - 1);
      if (
        field.fill !== Fill.Bits ||
        field.width !== width ||
        rest.width !== bits - width ||
        rest.fill !== top.fill ||
        !isExtension
      )
        return;
      cut([field], 0, width, narrow);
    }
    const type = planner.ints(width, operand.type);
    const capability = context.target.missingCapability(type);
    if (capability !== undefined) return context.needsCapability(conversion, capability);
    const budget = this.weighFreed(conversion, narrow);
    const plan = planner.step(top.fill === Fill.Zeros ? Op.UToF : Op.SToF, conversion.type, [
      spell(narrow, type, planner, budget),
    ]);
    if (plan.cost < budget) this.replace("direct-to-float", conversion, plan);
  }

  private replace(rule: string, value: Value, plan: Plan): void {
    this.context.replace(rule, value, build(plan, this.context.builder));
  }

  /** The cost of `root` and of what only it needs, short of the sources of `slices`. */
  private weighFreed(root: Value, slices: Slices): number {
    const freed = (this.freed = [root]);
    const { released } = this;
    if (released.size > 0) released.clear();
    let cost = 0;
    for (let i = 0; i < freed.length && i < MAX_FREED; i++) {
      cost += this.context.costs.ofValue(freed[i]);
      for (const arg of freed[i].args) {
        if (arg.block === null || arg.op < Op.Add || arg.op > Op.Copy || drawsOn(slices, arg)) continue;
        const uses = (released.get(arg) ?? arg.uses) - 1;
        if (uses === 0) freed.push(arg);
        else released.set(arg, uses);
      }
    }
    return cost;
  }
}
