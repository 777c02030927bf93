import { Fill, type Slices } from "../../analysis/slices.js";
import type { Bits } from "../../ir/bits.js";
import { Op } from "../../ir/op.js";
import type { Type } from "../../ir/types.js";
import { containersOf, maskOf, unite, WIDTHS, type Container, type Field } from "./fields.js";
import { cheaper, impossible, leaf, type Plan, type Planner } from "./plan.js";

/** Each group of fields shifted and masked into place, and all joined by `or`. */
export function spellWithMasks(fields: readonly Field[], ones: Bits, type: Type, planner: Planner): Plan {
  const terms = groupFields(fields.flatMap((field) => splitAtLanes(field, planner))).map((group) =>
    spellGroup(group, type, planner),
  );
  if (ones || terms.length === 0) terms.push(planner.constant(planner.constants.splat(type, ones)));
  return terms.reduce((joined, term) => planner.step(Op.Or, type, [joined, term]));
}

function splitAtLanes(field: Field, planner: Planner): Field[] {
  const { source, from, at, width, signs } = field;
  const first = source.type.bits - (from % source.type.bits);
  if (width <= first || containersOf(field, planner).length > 0) return [field];
  const rest = splitAtLanes({ source, from: from + first, at: at + first, width: width - first, signs }, planner);
  return [{ source, from, at, width: first, signs: 0 }, ...rest];
}

/** Unsigned fields of one lane that move by the same distance share a shift and a mask. */
function groupFields(fields: readonly Field[]): Field[][] {
  const groups: Field[][] = [];
  for (const field of fields) {
    const { source, from, at, width, signs } = field;
    const lane = (bit: number): number => Math.floor(bit / source.type.bits);
    const group = groups.find(
      ([first]) =>
        first.source === source &&
        first.signs + signs === 0 &&
        first.at - first.from === at - from &&
        lane(first.from) === lane(from + width - 1),
    );
    if (group === undefined) groups.push([field]);
    else group.push(field);
  }
  return groups;
}

function spellGroup(group: readonly Field[], type: Type, planner: Planner): Plan {
  const [first] = group;
  const last = group[group.length - 1];
  let best = impossible(type);
  const { source, from, at, signs } = first;
  for (const container of containersOf({ source, from, at, width: last.from + last.width - from, signs }, planner)) {
    if (container.plan.cost >= best.cost) continue;
    if (signs === 0) best = cheaper(best, shiftAndMask(group, container, type, planner));
    if (group.length === 1 && best.cost > container.plan.cost + 1.25)
      best = cheaper(best, extractAndPlace(first, container, type, planner));
  }
  return best;
}

/** The container's bits moved up by `distance`, or down if it is negative, in an integer of `bits`. */
function move({ plan }: Container, distance: number, bits: number, planner: Planner): Plan {
  // Negating 0 would give -0, which V8 boxes.
  const lowered = planner.resize(planner.shift(Op.LShr, plan, [Math.max(0 - distance, 0)]), bits);
  return planner.shift(Op.Shl, lowered, [Math.max(distance, 0)]);
}

function shiftAndMask(group: readonly Field[], container: Container, type: Type, planner: Planner): Plan {
  const [{ from, at, width }] = group;
  const distance = at - (from - container.base);
  const moved = move(container, distance, type.bits, planner);
  const isClean =
    Math.max(container.low + distance, 0) >= at && Math.min(container.high + distance, type.bits) <= at + width;
  if (isClean) return moved;
  const mask = group.map((field) => maskOf(field.at, field.width, type.bits)).reduce(unite);
  return planner.step(Op.And, type, [moved, leaf(planner.constants.splat(type, mask))]);
}

/** The field alone in the low bits, extended as it asks, and then shifted up. */
function extractAndPlace(field: Field, container: Container, type: Type, planner: Planner): Plan {
  const { at, width, signs } = field;
  const from = field.from - container.base;
  const { bits } = container.plan.type;
  const extension = signs > 0 ? Op.SExt : Op.ZExt;

  let best = planner.resize(
    planner.bitfield(signs > 0 ? Op.SBitExtract : Op.UBitExtract, [container.plan], from, width),
    type.bits,
    extension,
  );
  if (WIDTHS.includes(width) && width < type.bits) {
    best = cheaper(best, planner.resize(move(container, -from, width, planner), type.bits, extension));
  }
  const raised = planner.shift(Op.Shl, container.plan, [bits - from - width]);
  best = cheaper(
    best,
    planner.resize(planner.shift(signs > 0 ? Op.AShr : Op.LShr, raised, [bits - width]), type.bits, extension),
  );

  const placed = planner.shift(Op.Shl, best, [at]);
  if (signs === 0 || at + width + signs === type.bits) return placed;
  return planner.step(Op.And, type, [
    placed,
    leaf(planner.constants.splat(type, maskOf(at, width + signs, type.bits))),
  ]);
}

/** One value that has some of the bits in place already, with each other slice inserted into it. */
export function spellWithInserts(slices: Slices, type: Type, planner: Planner): Plan {
  if (slices.length < 2 || slices.some(({ fill }) => fill === Fill.Sign)) return impossible(type);
  let at = 0;
  const placed = slices.map(({ fill, source, from, width }) => ({
    fill,
    source,
    from,
    width,
    at: (at += width) - width,
  }));
  /** With whatever bits happen to lie above it. */
  const lowAligned = ({ fill, source, from, width }: (typeof placed)[number]): Plan => {
    if (source === null) return leaf(planner.constants.splat(type, fill === Fill.Ones ? -1 : 0));
    const containers = containersOf({ source, from, at: 0, width, signs: 0 }, planner);
    return containers.reduce(
      (best, each) => cheaper(best, move(each, each.base - from, type.bits, planner)),
      impossible(type),
    );
  };

  // Where the top slice is in place, so is any lower slice of the same lane that has not moved.
  const top = placed[placed.length - 1];
  const isTopInPlace = top.source?.type.bits === type.bits && top.from % type.bits === top.at;
  // All of that lane, since a narrower piece that holds the top slice would lack the others.
  const base = isTopInPlace ? { ...top, from: top.from - top.at, width: type.bits, at: 0 } : placed[0];
  const isInBase = (slice: (typeof placed)[number]): boolean =>
    slice === base ||
    (base.source === null
      ? slice.fill === base.fill
      : isTopInPlace && slice.source === base.source && slice.from - slice.at === base.from - base.at);
  return placed.reduce(
    (plan, slice) =>
      isInBase(slice) || plan.cost === Infinity
        ? plan
        : planner.bitfield(Op.BitInsert, [plan, lowAligned(slice)], slice.at, slice.width),
    lowAligned(base),
  );
}
