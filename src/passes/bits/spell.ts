// The cheapest legal way to compute a list of slices.
import {
  append,
  bitsOf,
  cut,
  Fill,
  ownSlices,
  sameSlices,
  sizeOf,
  zeros,
  type Slice,
  type Slices,
} from "../../analysis/slices.js";
import { LEAST_COST } from "../../analysis/cost.js";
import type { Bits } from "../../ir/bits.js";
import { Op } from "../../ir/op.js";
import type { Type } from "../../ir/types.js";
import { fieldsOf, maskOf, MAX_LANES, WIDTHS, type Field } from "./fields.js";
import { cheaper, impossible, leaf, type Plan, type Planner } from "./plan.js";
import { spellWithInserts, spellWithMasks } from "./spell-scalar.js";

/**
 * Gives up early, and may return any plan, if none can cost less than `budget`. `lanesAreSpelled`: the budget is already
 * that of building a vector from its cheapest lanes.
 */
export function spell(slices: Slices, type: Type, planner: Planner, budget = Infinity, lanesAreSpelled = false): Plan {
  let best = spellAtWidth(slices, type, planner, budget, lanesAreSpelled);
  for (const bits of Math.min(best.cost, budget) > 1.75 || planner.costs.favoursNarrowLanes ? WIDTHS : []) {
    const lanes = sizeOf(type) / bits;
    if (bits === type.bits || !Number.isInteger(lanes) || lanes > MAX_LANES) continue;
    // Built in lanes of another size, it takes at least one instruction and then a bitcast.
    const regrouped = planner.types.vector(planner.types.int(bits), lanes);
    if (planner.costs.of(Op.Bitcast, type, regrouped) + LEAST_COST >= Math.min(best.cost, budget)) continue;
    best = cheaper(
      best,
      planner.bitcast(spellAtWidth(slices, regrouped, planner, Math.min(best.cost, budget) - LEAST_COST), type),
    );
  }
  return best;
}

function spellAtWidth(slices: Slices, type: Type, planner: Planner, budget = Infinity, lanesAreSpelled = false): Plan {
  const direct = spellDirectly(slices, type, planner);
  if (direct.cost <= 2 * LEAST_COST || budget <= LEAST_COST) return direct;
  if (type.lanes > 1) return cheaper(direct, spellVector(slices, type, planner, budget, lanesAreSpelled));
  return cheaper(direct, planner.bitcast(spellScalar(slices, planner.types.int(type.bits), planner), type));
}

/** As a constant, or as consecutive lanes of one source. */
export function spellDirectly(slices: Slices, type: Type, planner: Planner): Plan {
  const position = slices.findIndex(({ source }) => source !== null);
  if (position < 0) {
    const lanes = lanesOf(slices, type).map((lane) => fieldsOf(lane, type.bits).ones);
    return planner.constant(planner.constants.fromLanes(type, lanes));
  }
  const { source, from } = slices[position];
  const start = slices.slice(0, position).reduce((at, { width }) => at - width, from);
  const { bits } = source!.type;
  const size = sizeOf(type);
  const fits = start >= 0 && start % bits === 0 && size % bits === 0 && start + size <= sizeOf(source!.type);
  const isWhole =
    fits &&
    (slices.length === 1 ? slices[0].fill === Fill.Bits : sameSlices(slices, cut(ownSlices(source!), start, size)));
  const lanes = size / bits;
  if (!isWhole || (lanes > MAX_LANES && lanes !== source!.type.lanes)) return impossible(type);
  return planner.bitcast(planner.lanes(leaf(source!), start / bits, lanes), type);
}

function lanesOf(slices: Slices, { bits, lanes }: Type): Slices[] {
  const each: Slices[] = [];
  for (let lane = 0; lane < lanes; lane++) each.push(cut(slices, lane * bits, bits));
  return each;
}

function spellScalar(slices: Slices, type: Type, planner: Planner): Plan {
  const { fields, ones } = fieldsOf(slices, type.bits);
  let best = spellWithMasks(fields, ones, type, planner);
  if (best.cost > planner.costs.of(Op.BitInsert, type)) best = cheaper(best, spellWithInserts(slices, type, planner));
  if (type.bits >= 32 || best.cost < Infinity) return best;
  return planner.resize(spellScalar([...slices, zeros(32 - type.bits)], planner.types.int(32), planner), type.bits);
}

function construct(lanes: readonly Slices[], type: Type, planner: Planner, budget: number): Plan {
  const plans: Plan[] = [];
  let spent = planner.costs.of(Op.Construct, type, type.scalar);
  for (const lane of lanes) {
    if (spent >= budget) return impossible(type);
    const same = plans[lanes.findIndex((other) => sameSlices(other, lane))] as Plan | undefined;
    plans.push(same ?? spellAtWidth(lane, type.scalar, planner, budget - spent));
    if (same === undefined) spent += plans[plans.length - 1].cost;
  }
  return planner.step(Op.Construct, type, plans);
}

function spellVector(slices: Slices, type: Type, planner: Planner, budget: number, lanesAreSpelled: boolean): Plan {
  const lanes = lanesOf(slices, type);
  const fields = lanes.map((lane) => {
    const { fields, ones } = fieldsOf(lane, type.bits);
    return fields.length === 1 && !ones ? fields[0] : null;
  });
  const ints = planner.ints(type.bits, type);
  let best = impossible(type);
  if (fields.every((field) => field !== null)) {
    for (const form of VECTOR_FORMS)
      if (best.cost > 2) best = cheaper(best, planner.bitcast(form(fields, ints, planner), type));
  }
  if (lanesAreSpelled) return best;
  return cheaper(best, construct(lanes, type, planner, Math.min(best.cost, budget)));
}

const VECTOR_FORMS = [asShuffle, asExtension, asShiftedLanes];

/** Each lane is a whole lane of one or two sources, once those are cut to this size. */
function asShuffle(fields: readonly Field[], type: Type, planner: Planner): Plan {
  const sources = [...new Set(fields.map(({ source }) => source))];
  const counts = sources.map((source) => sizeOf(source.type) / type.bits);
  const areLanes = fields.every(({ from, width }) => width === type.bits && from % width === 0);
  if (
    !areLanes ||
    sources.length > 2 ||
    !counts.every((count) => Number.isInteger(count) && count > 1 && count <= MAX_LANES)
  )
    return impossible(type);
  const vectors = sources.map((source, i) =>
    planner.bitcast(leaf(source), planner.types.vector(type.scalar, counts[i])),
  );
  const mask = fields.map(({ source, from }) => from / type.bits + (source === sources[0] ? 0 : counts[0]));
  return planner.step(Op.Shuffle, type, [vectors[0], vectors.at(-1)!], mask);
}

function gather(pieces: readonly Slice[], bits: number, planner: Planner): Plan {
  const slices: Slice[] = [];
  for (const piece of pieces) append(slices, piece);
  return spellAtWidth(slices, planner.types.vector(planner.types.int(bits), pieces.length), planner);
}

/** Each lane is a narrower integer, extended. */
function asExtension(fields: readonly Field[], type: Type, planner: Planner): Plan {
  const [{ width, signs }] = fields;
  const areAlike = fields.every(
    (field) => field.at === 0 && field.width === width && field.signs === signs && field.from % width === 0,
  );
  if (!areAlike || width >= type.bits || !WIDTHS.includes(width) || (signs > 0 && width + signs < type.bits))
    return impossible(type);
  const pieces = fields.map(({ source, from }) => bitsOf(source, from, width));
  return planner.resize(gather(pieces, width, planner), type.bits, signs > 0 ? Op.SExt : Op.ZExt);
}

/** Each lane is a field of a lane at least as wide, so that one shift and one mask serve them all. */
function asShiftedLanes(fields: readonly Field[], type: Type, planner: Planner): Plan {
  const bits = Math.max(type.bits, fields[0].source.type.bits);
  const isSigned = fields[0].signs > 0;
  const fit = ({ source, from, width, at, signs }: Field): boolean =>
    (from % bits) + width <= bits &&
    from - (from % bits) + bits <= sizeOf(source.type) &&
    (isSigned ? at === 0 && width + signs === type.bits : signs === 0);
  if (!fields.every(fit) || fields.every(({ width }) => width === bits)) return impossible(type);

  const words = gather(
    fields.map(({ source, from }) => bitsOf(source, from - (from % bits), bits)),
    bits,
    planner,
  );
  if (isSigned) {
    const raised = planner.shift(
      Op.Shl,
      words,
      fields.map(({ from, width }) => bits - (from % bits) - width),
    );
    return planner.resize(
      planner.shift(
        Op.AShr,
        raised,
        fields.map(({ width }) => bits - width),
      ),
      type.bits,
    );
  }
  const lowered = planner.shift(
    Op.LShr,
    words,
    fields.map(({ from, at }) => Math.max((from % bits) - at, 0)),
  );
  const placed = planner.resize(
    planner.shift(
      Op.Shl,
      lowered,
      fields.map(({ from, at }) => Math.max(at - (from % bits), 0)),
    ),
    type.bits,
  );
  const isClean = ({ from, width, at }: Field): boolean =>
    (at === 0 || from % bits === 0) && (at + width === type.bits || (from % bits) + width === bits);
  if (fields.every(isClean)) return placed;
  const masks: Bits[] = fields.map((field) =>
    isClean(field) ? maskOf(0, type.bits, type.bits) : maskOf(field.at, field.width, type.bits),
  );
  return planner.step(Op.And, type, [placed, leaf(planner.constants.fromLanes(type, masks))]);
}
