import type { Costs } from "../../analysis/cost.js";
import { sizeOf } from "../../analysis/slices.js";
import { pathTo, type Builder } from "../../ir/builder.js";
import type { Constants } from "../../ir/constants.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { sameType, type Type, type Types } from "../../ir/types.js";
import { NO_LITERALS, sameLiterals, sameValue, type Value } from "../../ir/value.js";
import type { Context } from "../context.js";

/** An expression that is yet to be built, over values that exist. */
export interface Plan {
  readonly type: Type;
  /** Infinity if the module may not hold it. */
  readonly cost: number;
  /** Set for a leaf. */
  readonly value: Value | null;
  readonly op: Op;
  readonly args: readonly Plan[];
  readonly literals: readonly number[];
}

const NO_ARGS: readonly Plan[] = [];
/** How many of a value's users are searched for an instruction that a plan needs. */
const MAX_USERS = 12;

export function cheaper(a: Plan, b: Plan): Plan {
  return b.cost < a.cost ? b : a;
}

export function leaf(value: Value): Plan {
  return { type: value.type, cost: 0, value, op: value.op, args: NO_ARGS, literals: NO_LITERALS };
}

export function impossible(type: Type): Plan {
  return { type, cost: Infinity, value: null, op: Op.Undef, args: NO_ARGS, literals: NO_LITERALS };
}

export function build(plan: Plan, builder: Builder): Value {
  if (plan.value !== null) return plan.value;
  const args = plan.args.map((arg) => build(arg, builder));
  return builder.emit(plan.op, plan.type, args, plan.literals);
}

/** Makes plans. Each step that would do nothing is left out. */
export class Planner {
  readonly types: Types;
  readonly constants: Constants;
  readonly costs: Costs;
  /** The value that is being spelled is itself a vector of narrow lanes. */
  hasNarrowLanes = false;

  constructor(
    context: Context,
    /** May the plan use this instruction, at no cost, rather than build another like it? */
    private readonly isAtHand: (value: Value) => boolean,
  ) {
    this.types = context.module.types;
    this.constants = context.module.constants;
    this.costs = context.costs;
  }

  step(op: Op, type: Type, args: readonly Plan[], literals: readonly number[] = NO_LITERALS): Plan {
    const existing = this.find(op, type, args, literals);
    if (existing !== undefined) return leaf(existing);
    let cost = this.costs.of(op, type, args[0].type, args.length > 1 ? args[1].value : null);
    if (!this.hasNarrowLanes) cost += this.costs.surcharge(op, type, args[0].type);
    for (let i = 0; i < args.length; i++) if (args.indexOf(args[i]) === i) cost += args[i].cost;
    return { type, cost, value: null, op, args, literals };
  }

  constant(value: Value): Plan {
    return this.costs.of(Op.Const, value.type) < Infinity ? leaf(value) : impossible(value.type);
  }

  /** Integers of `bits` each, as many as `like` has lanes. */
  ints(bits: number, like: Type): Type {
    return this.types.vector(this.types.int(bits), like.lanes);
  }

  bitcast(plan: Plan, type: Type): Plan {
    const source = plan.op === Op.Bitcast && plan.value === null ? plan.args[0] : plan;
    if (sizeOf(type) !== sizeOf(source.type)) return impossible(type);
    return sameType(source.type, type) ? source : this.step(Op.Bitcast, type, [source]);
  }

  resize(plan: Plan, bits: number, extension = Op.ZExt): Plan {
    if (plan.type.bits === bits) return plan;
    return this.step(bits > plan.type.bits ? extension : Op.Trunc, this.ints(bits, plan.type), [plan]);
  }

  /** Each lane by its own count. */
  shift(op: Op, plan: Plan, counts: readonly number[]): Plan {
    if (counts.every((count) => count === 0)) return plan;
    return this.step(op, plan.type, [plan, leaf(this.constants.fromLanes(plan.type, counts))]);
  }

  bitfield(op: Op, operands: readonly Plan[], offset: number, count: number): Plan {
    return this.step(op, operands[0].type, [
      ...operands,
      leaf(this.constants.index(offset)),
      leaf(this.constants.index(count)),
    ]);
  }

  /** `count` lanes from `first` on. */
  lanes(plan: Plan, first: number, count: number): Plan {
    if (count === plan.type.lanes) return plan;
    if (count === 1) return this.step(Op.Extract, plan.type.scalar, [plan], pathTo(first));
    const mask = Array.from({ length: count }, (_, i) => first + i);
    return this.step(Op.Shuffle, this.types.vector(plan.type.scalar, count), [plan, plan], mask);
  }

  private find(op: Op, type: Type, args: readonly Plan[], literals: readonly number[]): Value | undefined {
    const first = args[0].value;
    if (first === null || first.uses > MAX_USERS || first.isConstant) return undefined;
    for (const user of first.users) {
      // Such a one may have lost the very bits that the plan is after.
      if (user.has(Flag.NoWrap | Flag.RelaxedPrecision)) continue;
      if (user.op !== op || !sameType(user.type, type) || user.args.length !== args.length || !this.isAtHand(user))
        continue;
      if (
        sameLiterals(user.literals, literals) &&
        args.every(({ value }, i) => value !== null && sameValue(value, user.args[i]))
      )
        return user;
    }
    return undefined;
  }
}
