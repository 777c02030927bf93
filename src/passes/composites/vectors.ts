// The cheapest single instruction that puts given lanes into a vector.
import { WHOLE, type Lane } from "../../analysis/lanes.js";
import { pathTo, type Builder } from "../../ir/builder.js";
import type { Constants } from "../../ir/constants.js";
import { ANY_LANE, Op } from "../../ir/op.js";
import type { Type } from "../../ir/types.js";
import { NO_LITERALS, type Value } from "../../ir/value.js";

/** An instruction that is yet to be built. `Op.Copy` needs none: the vector is its operand. */
export interface Assembly {
  readonly op: Op;
  readonly args: Value[];
  readonly literals: readonly number[];
}

type Lanes = readonly (Lane | null)[];

export function assemble(type: Type, lanes: Lanes, constants: Constants): Assembly | null {
  if (lanes.every((lane) => lane === null || lane.source.isConstant)) {
    return { op: Op.Copy, args: [constantLanes(type, lanes, constants)], literals: NO_LITERALS };
  }
  return asConstruct(type, lanes, constants) ?? asShuffle(type, lanes, constants) ?? asInsert(type, lanes);
}

export function build({ op, args, literals }: Assembly, type: Type, builder: Builder): Value {
  return op === Op.Copy ? args[0] : builder.emit(op, type, args, literals);
}

/** The constants among the lanes, each in its place. */
function constantLanes(type: Type, lanes: Lanes, constants: Constants): Value {
  if (lanes.every((lane) => lane === null)) return constants.undef(type);
  const parts = lanes.map((lane) =>
    lane?.source.isConstant ? scalarOf(lane, constants) : constants.zero(type.scalar),
  );
  return constants.aggregate(type, parts);
}

function scalarOf({ source, index }: Lane, constants: Constants): Value {
  return index === WHOLE ? source : constants.part(source, index);
}

/** Does `vector` lie whole and in order at `start`? */
function liesAt(vector: Value, lanes: Lanes, start: number): boolean {
  if (start < 0 || start + vector.type.lanes > lanes.length) return false;
  for (let i = 0; i < vector.type.lanes; i++) {
    const lane = lanes[start + i];
    if (lane !== null && (lane.source !== vector || lane.index !== i)) return false;
  }
  return true;
}

function asConstruct(type: Type, lanes: Lanes, constants: Constants): Assembly | null {
  const first = lanes.find((lane) => lane !== null)!;
  if (first.source.type.lanes === lanes.length && liesAt(first.source, lanes, 0)) {
    return { op: Op.Copy, args: [first.source], literals: NO_LITERALS };
  }
  const args: Value[] = [];
  for (let at = 0; at < lanes.length; at += args[args.length - 1].type.lanes || 1) {
    const lane = lanes[at];
    if (lane === null) args.push(constants.undef(type.scalar));
    else if (lane.index === WHOLE || lane.source.isConstant) args.push(scalarOf(lane, constants));
    else if (liesAt(lane.source, lanes, at)) args.push(lane.source);
    else return null;
  }
  return { op: Op.Construct, args, literals: NO_LITERALS };
}

function asShuffle(type: Type, lanes: Lanes, constants: Constants): Assembly | null {
  const sources: Value[] = [];
  for (const lane of lanes) {
    if (lane === null || lane.source.isConstant || sources.includes(lane.source)) continue;
    if (lane.index === WHOLE) return null;
    sources.push(lane.source);
  }
  const hasConstants = lanes.some((lane) => lane?.source.isConstant);
  if (sources.length + Number(hasConstants) > 2) return null;
  const [first, second = hasConstants ? constantLanes(type, lanes, constants) : first] = sources;
  const mask = lanes.map((lane, at) => {
    if (lane === null) return ANY_LANE;
    return lane.source === first ? lane.index : first.type.lanes + (lane.source.isConstant ? at : lane.index);
  });
  // Some consumers refuse an undefined lane, and any lane will do for one.
  return { op: Op.Shuffle, args: [first, second], literals: mask.map((lane) => Math.max(lane, 0)) };
}

function asInsert(type: Type, lanes: Lanes): Assembly | null {
  const at = lanes.findIndex((lane) => lane?.index === WHOLE);
  if (at < 0) return null;
  const rest = lanes.with(at, null);
  const vector = rest.find((lane) => lane !== null)?.source;
  if (vector?.type.lanes !== type.lanes || !liesAt(vector, rest, 0)) return null;
  return { op: Op.Insert, args: [lanes[at]!.source, vector], literals: pathTo(at) };
}
