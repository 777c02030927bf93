import { activeBits, lowZeros } from "../../../analysis/known-bits.js";
import { isRemovable } from "../../../analysis/effects.js";
import type { Func } from "../../../ir/function.js";
import { Op } from "../../../ir/op.js";
import type { Value } from "../../../ir/value.js";
import type { Context } from "../../context.js";
import { Change, type FunctionPass } from "../../pass.js";
import { Draft } from "../draft.js";
import { isWideMultiply, MAX_SEARCHED_USERS, WORD } from "../two-outputs.js";
import { buildProduct } from "./build.js";
import { carriesProducts, PRODUCTS_IN_WHOLE, readsSign } from "./cuts.js";
import { factorsOf, isLimb, laneOf, LIMB } from "./fields.js";
import { NEARLY, proveProduct, type Product } from "./proof.js";

export const joinLimbs: FunctionPass = {
  name: "join-limbs",
  summary: "Turns a product that is worked out from 16-bit limbs into one multiply, where algebra proves them equal",
  headline: true,
  scope: "function",
  needs: Change.Values | Change.Uses,
  makes: Change.Values | Change.Uses,
  run(func, context) {
    const sums = followPartialProducts(func);
    // Last first, since part of a product is often a smaller product.
    for (const [value, { products, isShifted }] of [...sums].reverse()) {
      if (products < 2 || !isShifted || value.block === null || !mayEndProduct(value)) continue;
      if (tryAddends(value, [value], [], context) || value.op !== Op.Add) continue;
      const addends = addendsOf(value);
      const others = addends.filter((addend) => !sums.has(addend));
      const own = addends.filter((addend) => sums.has(addend));
      if (others.length > 0 && own.length > 1) tryAddends(value, own, others, context);
    }
  },
};

/** How a value depends on products of limbs. */
interface Descent {
  /** Counted once for each path. */
  products: number;
  steps: number;
  /** Some of them have been moved to another place value. */
  isShifted: boolean;
}

// Beyond these a value is no longer one product, and a proof is not worth starting.
const MAX_PRODUCTS = 48;
const MAX_STEPS = 16;
const MAX_ADDENDS = 12;

function isLimbProduct(value: Value): boolean {
  return value.type.bits === WORD && value.args.some(mayBeLimb) && factorsOf(laneOf(value, 0)).some(isLimb);
}

/** A quick test, which nearly every factor fails. */
function mayBeLimb(factor: Value): boolean {
  if (factor.op < Op.And || factor.op > Op.Shuffle) return false;
  if (factor.op === Op.AShr || factor.op === Op.SBitExtract || factor.op === Op.SExt) return true;
  const bits = activeBits(factor);
  return bits > LIMB / 2 && bits <= LIMB;
}

/** Adding or subtracting each factor where the other is negative turns one signedness of high word into the other. */
function maySwitchSignedness({ args }: Value): boolean {
  const testsSign = (user: Value): boolean => readsSign(laneOf(user, 0));
  return args.some((arg) => !arg.isConstant && arg.uses <= MAX_SEARCHED_USERS && arg.users.some(testsSign));
}

/** In program order. Nearly always empty, after one look at each multiply. */
function followPartialProducts(func: Func): Map<Value, Descent> {
  const sums = new Map<Value, Descent>();
  for (const value of func.instructions) {
    const { op, args } = value;
    const isShifted =
      (op >= Op.Shl && op <= Op.BitInsert) || op === Op.Bitcast || (op === Op.Mul && args.some(isPlaceValue));
    if (op === Op.Mul && isLimbProduct(value)) {
      sums.set(value, { products: value.type.lanes, steps: 0, isShifted });
    } else if (isWideMultiply(op) && maySwitchSignedness(value)) {
      sums.set(value, { products: PRODUCTS_IN_WHOLE, steps: 0, isShifted: true });
    } else if (sums.size > 0 && carriesProducts(op) && (op !== Op.Mul || isShifted)) {
      const descent = descend(args, sums, isShifted);
      if (descent !== null) sums.set(value, descent);
    }
  }
  return sums;
}

function isPlaceValue(factor: Value): boolean {
  return factor.isConstant && lowZeros(factor) >= LIMB;
}

function descend(args: readonly Value[], sums: ReadonlyMap<Value, Descent>, isShifted: boolean): Descent | null {
  let [products, steps] = [0, MAX_STEPS];
  for (const arg of args) {
    const descent = sums.get(arg);
    if (descent === undefined) continue;
    products = Math.min(products + descent.products, MAX_PRODUCTS);
    steps = Math.min(steps, descent.steps + 1);
    isShifted ||= descent.isShifted;
  }
  return steps < MAX_STEPS ? { products, steps, isShifted } : null;
}

function mayEndProduct({ op, type }: Value): boolean {
  return type.bits === WORD && type.isInt && op !== Op.And && op !== Op.Shl && (op < Op.Construct || op === Op.Select);
}

/** The terms of a sum, however it is bracketed. */
function addendsOf(sum: Value): Value[] {
  const addends = [...sum.args];
  for (let i = 0; i < addends.length && addends.length < MAX_ADDENDS;) {
    if (addends[i].op === Op.Add && addends[i].uses === 1) addends.splice(i, 1, ...addends[i].args);
    else i++;
  }
  return addends;
}

/** `value` is the sum of `own` and `others`. Tells whether `own` proved to be a word of a product. */
function tryAddends(value: Value, own: readonly Value[], others: readonly Value[], context: Context): boolean {
  const { builder } = context;
  const lanes: Product[] = [];
  for (let lane = 0; lane < value.type.lanes; lane++) {
    const product = proveProduct(own.map((addend) => laneOf(addend, lane)));
    if (product === NEARLY && value.users.every(({ op }) => op !== Op.Add && op !== Op.Select)) {
      const reason = "it would be the high word of a product, but for carries from the low word that it leaves out";
      context.missed(value, reason, "If the exact high word will do, add them: one wide multiply is faster still.");
    }
    if (product === null || product === NEARLY) return false;
    lanes.push(product);
  }

  const draft = new Draft(builder.before(value));
  const product = buildProduct(builder, value.type, lanes);
  const result = others.reduce((sum, other) => builder.emit(Op.Add, value.type, [sum, other]), product);
  if (!draft.isCheaperThan(freedWith(value), context.costs)) draft.discard();
  else context.replace(product.op === Op.Mul ? "low-word" : "high-word", value, result);
  builder.log = null;
  return true;
}

/** The value, and whatever only it needs. */
function freedWith(value: Value): Value[] {
  const freed = [value];
  const lostUses = new Map<Value, number>();
  for (const { args } of freed) {
    for (const arg of args) {
      lostUses.set(arg, (lostUses.get(arg) ?? 0) + 1);
      if (lostUses.get(arg) === arg.uses && arg.block !== null && isRemovable(arg)) freed.push(arg);
    }
  }
  return freed;
}
