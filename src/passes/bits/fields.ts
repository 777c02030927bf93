// A lane's slices, regrouped into what one shift and one mask can deliver.
import { activeBits, lowZeros } from "../../analysis/known-bits.js";
import { Fill, sizeOf, type Slices } from "../../analysis/slices.js";
import { wrap, type Bits } from "../../ir/bits.js";
import type { Value } from "../../ir/value.js";
import { leaf, type Plan, type Planner } from "./plan.js";

/** `width` bits of `source` from bit `from`, placed at bit `at`, then `signs` copies of the top one. */
export interface Field {
  readonly source: Value;
  readonly from: number;
  readonly at: number;
  width: number;
  signs: number;
}

export function maskOf(at: number, count: number, width: number): Bits {
  return width > 32 ? ((1n << BigInt(count)) - 1n) << BigInt(at) : wrap((2 ** count - 1) * 2 ** at, width);
}

export function unite(a: Bits, b: Bits): Bits {
  return typeof a === "bigint" ? a | BigInt(b) : (a | Number(b)) >>> 0;
}

/** The fields of a lane of `width` bits, and its bits that are constant ones. */
export function fieldsOf(slices: Slices, width: number): { fields: Field[]; ones: Bits } {
  const fields: Field[] = [];
  let ones = wrap(0, width);
  let at = 0;
  for (const { fill, source, from, width: count } of slices) {
    const last = fields.at(-1);
    const isAdjacent = last?.source === source && last.at + last.width + last.signs === at;
    if (fill === Fill.Ones) ones = unite(ones, maskOf(at, count, width));
    else if (fill === Fill.Bits) fields.push({ source: source!, from, at, width: count, signs: 0 });
    else if (fill === Fill.Sign && isAdjacent && from === last.from + last.width - 1) last.signs += count;
    else if (fill === Fill.Sign) fields.push({ source: source!, from, at, width: 1, signs: count - 1 });
    at += count;
  }
  return { fields, ones };
}

/** A scalar integer that holds bits `base` and up of a source. Its bits outside `low` to `high` are zero. */
export interface Container {
  readonly plan: Plan;
  readonly base: number;
  readonly low: number;
  readonly high: number;
}

export const WIDTHS = [8, 16, 32, 64];
export const MAX_LANES = 4;

/** The ways to get a field into a scalar. There is none if it straddles pieces of every size. */
export function containersOf({ source, from, width }: Field, planner: Planner): Container[] {
  const { bits, isInt } = source.type;
  const size = sizeOf(source.type);
  const containers: Container[] = [];
  for (const piece of WIDTHS) {
    const base = from - (from % piece);
    if (from + width > base + piece || base + piece > size) continue;
    const type = planner.types.int(piece);
    const isLane = piece === bits && isInt;
    const add = (plan: Plan): void => {
      if (plan.cost === Infinity) return;
      const [low, high] = isLane ? [lowZeros(source), activeBits(source)] : [0, piece];
      containers.push({ plan, base, low, high });
      // Some modules may only store narrow values, and must widen them to do anything else.
      if (piece < 32) containers.push({ plan: planner.resize(plan, 32), base, low, high });
    };

    if (piece >= bits) add(planner.bitcast(planner.lanes(leaf(source), base / bits, piece / bits), type));
    const isWorthCutting = piece > bits || bits > 32 || !isInt || planner.costs.favoursNarrowLanes;
    if (isWorthCutting && piece !== bits && piece < size && size % piece === 0 && size / piece <= MAX_LANES) {
      add(planner.lanes(planner.bitcast(leaf(source), planner.types.vector(type, size / piece)), base / piece, 1));
    }
  }
  return containers;
}
