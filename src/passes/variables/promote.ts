// Cytron's SSA construction, for variables that are loaded and stored whole or at constant paths.
import { constantPath, indicesOf, usersThrough } from "../../analysis/aliasing.js";
import { dominanceFrontiers, dominatorPreorder } from "../../analysis/frontiers.js";
import type { Block } from "../../ir/block.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { Kind } from "../../ir/types.js";
import { freshMark, type Value } from "../../ir/value.js";
import { substitute, type Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";
import { DebugTracker } from "./debug-tracker.js";

export const promoteVariables: FunctionPass = {
  name: "promote-variables",
  summary: "Turns local variables into SSA values",
  scope: "function",
  needs: Change.Values | Change.Uses,
  makes: Change.All,
  run(func, context) {
    promote(func, func.variables, context, (variable) => context.rewrote("promote", [variable]));
  },
};

/** Where in its variable a pointer leads: constant indices, then perhaps one variable index into a vector. */
interface Place {
  readonly path: readonly number[];
  readonly lane: Value | null;
}

class Slot {
  readonly chains: Value[] = [];
  readonly stored: Block[] = [];
  /** The block of a whole store that comes before every other access, so that no phi is needed outside its subtree. */
  scope: Block | null = null;
  /** Some block reads what another has written. */
  crossesBlocks = false;
  accesses = 0;
  current: Value | null;
  debug: DebugTracker | null = null;

  constructor(readonly variable: Value) {
    this.current = variable.args[0] ?? null;
  }
}

/** Promotes those of `variables` that can be. The function must have no unreachable code. */
export function promote(
  func: Func,
  variables: readonly Value[],
  context: Context,
  onPromoted?: (variable: Value) => void,
): void {
  if (variables.length > 0) new Promotion(func, context).run(variables, onPromoted);
}

function placeOf(pointer: Value, variable: Value): Place | null {
  const indices = indicesOf(pointer);
  const pointee = variable.type.element!;
  const path = constantPath(pointee, indices);
  if (path !== null) return { path, lane: null };
  const prefix = constantPath(pointee, indices.slice(0, -1));
  const lane = indices[indices.length - 1];
  return prefix !== null && !lane.isConstant && pointee.partAt(prefix)!.kind === Kind.Vector
    ? { path: prefix, lane }
    : null;
}

/** Each pointer into a variable that is being promoted has this run's mark, and that variable's position as its `slot`. */
class Promotion {
  private readonly mark = freshMark();
  private readonly slots: Slot[] = [];
  private readonly blocks: Block[];

  constructor(
    private readonly func: Func,
    private readonly context: Context,
  ) {
    this.blocks = dominatorPreorder(func);
  }

  run(variables: readonly Value[], onPromoted?: (variable: Value) => void): void {
    for (const variable of variables) this.consider(variable);
    if (this.slots.length === 0) return;
    this.survey();
    const slots = this.slots.filter((slot) => this.isFeasible(slot));
    const phis = this.placePhis(slots);
    this.rename();
    for (const phi of phis) phi.initArgs(phi.args);
    for (const { variable, chains } of slots) {
      for (const chain of chains.reverse()) chain.erase();
      variable.erase();
      onPromoted?.(variable);
    }
  }

  private consider(variable: Value): void {
    if (variable.has(Flag.Volatile)) return;
    const slot = new Slot(variable);
    const users = usersThrough(variable);
    for (const user of users) {
      if (user.has(Flag.Volatile)) return;
      if (user.op === Op.Access) {
        if (placeOf(user, variable) === null) return;
        slot.chains.push(user);
      } else if (
        user.op === Op.Store
          ? user.args[1].type.kind === Kind.Pointer && user.args[1].type.storage === variable.type.storage
          : user.op !== Op.Load && !user.has(Flag.Debug)
      ) {
        return;
      }
    }
    const { target } = this.context;
    const type = variable.type.element!;
    // Its parts will be inserted into one value, which a format may be unable to hold.
    if (slot.chains.length > 0 && type.kind !== Kind.Vector && !target.supports(Op.Insert, type)) return;
    if (this.func.module.hasDebugValues) slot.debug = DebugTracker.of(variable, target.debug);
    for (const pointer of [variable, ...slot.chains]) {
      pointer.mark = this.mark;
      pointer.slot = this.slots.length;
    }
    this.slots.push(slot);
  }

  private slotAccessedBy({ op, args }: Value): Slot | null {
    return (op === Op.Load || op === Op.Store) && args[0].mark === this.mark ? this.slots[args[0].slot] : null;
  }

  private survey(): void {
    for (const block of this.blocks) {
      for (let value = block.first; value !== null; value = value.next) {
        const slot = this.slotAccessedBy(value);
        if (slot === null) continue;
        const overwrites = value.op === Op.Store && value.args[0] === slot.variable;
        const isStoredHere = slot.stored.length > 0 && slot.stored[slot.stored.length - 1] === block;
        if (slot.accesses++ === 0) slot.scope = overwrites ? block : null;
        else if (slot.scope !== null && !slot.scope.dominates(block)) slot.scope = null;
        if (!overwrites && !isStoredHere) slot.crossesBlocks = true;
        if (value.op === Op.Store && !isStoredHere) slot.stored.push(block);
      }
    }
  }

  /** A type that no phi may have can still be promoted where each load sees a known store. */
  private isFeasible(slot: Slot): boolean {
    const { variable, chains, scope, stored, crossesBlocks } = slot;
    const needsNoPhi = !crossesBlocks || (scope !== null && stored.length === 1);
    if (needsNoPhi || this.context.target.supports(Op.Phi, variable.type.element!)) return true;
    for (const pointer of [variable, ...chains]) pointer.mark = 0;
    return false;
  }

  /** The phis hold their operands unregistered until renaming is done. */
  private placePhis(slots: readonly Slot[]): Value[] {
    const phis: Value[] = [];
    let frontiers: (Block[] | null)[] | undefined;
    for (const { variable, stored, scope, crossesBlocks } of slots) {
      if (!crossesBlocks || this.blocks.length === 1) continue;
      frontiers ??= dominanceFrontiers(this.func);
      const placed = freshMark();
      for (let block = stored.pop(); block !== undefined; block = stored.pop()) {
        for (const join of frontiers[block.index] ?? []) {
          if (join.mark === placed || (scope !== null && (join === scope || !scope.dominates(join)))) continue;
          join.mark = placed;
          stored.push(join);
          const type = variable.type.element!;
          const phi = this.context.builder.phi(join, type, null);
          phi.args = new Array<Value>(join.predecessors.length).fill(this.func.module.constants.undef(type));
          phi.flags |= variable.flags & Flag.RelaxedPrecision;
          phi.link = variable;
          phi.mark = this.phiMark;
          phis.push(phi);
        }
      }
    }
    return phis;
  }

  private readonly phiMark = freshMark();
  /** Pairs of a slot and the value that it had, to be restored on leaving a subtree of the dominator tree. */
  private readonly undo: (Slot | Value | null)[] = [];

  private rename(): void {
    const { undo } = this;
    const open: Block[] = [];
    const undoLengths: number[] = [];
    for (const block of this.blocks) {
      while (open.length > 0 && !open[open.length - 1].dominates(block)) {
        open.pop();
        for (const length = undoLengths.pop()!; undo.length > length;) {
          const value = undo.pop() as Value | null;
          (undo.pop() as Slot).current = value;
        }
      }
      open.push(block);
      undoLengths.push(undo.length);
      this.renameBlock(block);
    }
  }

  private renameBlock(block: Block): void {
    const { body } = block;
    for (let phi = block.first!; phi.mark === this.phiMark; phi = phi.next!)
      this.assign(this.slots[phi.link!.slot], phi, body);
    for (let value: Value | null = body; value !== null; value = value.next) {
      const slot = this.slotAccessedBy(value);
      if (slot !== null) {
        if (value.op === Op.Load) substitute(value, this.read(slot, value));
        else this.assign(slot, this.written(slot, value), value);
        value.erase();
      } else if (value.op === Op.DebugDeclare) {
        const variable = value.args.find((arg) => arg.mark === this.mark && arg.op === Op.Variable);
        const declared = variable && this.slots[variable.slot];
        if (declared?.current) declared.debug!.declared(value, declared.current);
      }
    }
    for (const next of block.successors) {
      if (next.first!.mark !== this.phiMark) continue;
      const edge = next.predecessors.indexOf(block);
      for (let phi = next.first!; phi.mark === this.phiMark; phi = phi.next!) {
        phi.args[edge] = this.slots[phi.link!.slot].current ?? phi.args[edge];
      }
    }
  }

  private assign(slot: Slot, value: Value, before: Value): void {
    this.undo.push(slot, slot.current);
    slot.current = value;
    slot.debug?.assigned(value, before);
  }

  private whole(slot: Slot): Value {
    return slot.current ?? this.func.module.constants.undef(slot.variable.type.element!);
  }

  private read(slot: Slot, load: Value): Value {
    if (load.args[0] === slot.variable) return this.whole(slot);
    const { path, lane } = placeOf(load.args[0], slot.variable)!;
    const builder = this.context.builder.before(load);
    const part = builder.extract(this.whole(slot), path);
    return lane === null ? part : builder.emit(Op.ExtractDynamic, load.type, [part, lane]);
  }

  private written(slot: Slot, store: Value): Value {
    const [pointer, value] = store.args;
    if (pointer === slot.variable) return value;
    const { path, lane } = placeOf(pointer, slot.variable)!;
    const builder = this.context.builder.before(store);
    const whole = this.whole(slot);
    if (lane === null) return builder.insertPart(whole, path, value);
    const vector = builder.extract(whole, path);
    return builder.insertPart(whole, path, builder.emit(Op.InsertDynamic, vector.type, [vector, value, lane]));
  }
}
