// Where the lanes of a vector come from, seen through every instruction that only moves them.
import { ANY_LANE, Op } from "../ir/op.js";
import { Kind } from "../ir/types.js";
import type { Value } from "../ir/value.js";

/** Lane `index` of the vector `source`; or, with `WHOLE`, the scalar `source` itself. */
export interface Lane {
  readonly source: Value;
  readonly index: number;
}

export const WHOLE = -1;

/** Simplification shortens chains as it goes, so a longer one is not worth following. */
const MAX_STEPS = 16;

/** Null if the lane is undefined. `vector` may also be a scalar, with `WHOLE`. */
export function traceLane(vector: Value, lane: number): Lane | null {
  let source = vector;
  let index = lane;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const { op, args, literals } = source;
    if (op === Op.Undef) return null;
    if (index === WHOLE) {
      if (op !== Op.Extract || args[0].type.kind !== Kind.Vector) break;
      source = args[0];
      index = literals[0];
    } else if (op === Op.Shuffle) {
      index = literals[index];
      if (index === ANY_LANE) return null;
      source = args[index < args[0].type.lanes ? 0 : 1];
      if (index >= args[0].type.lanes) index -= args[0].type.lanes;
    } else if (op === Op.Insert) {
      source = args[literals[0] === index ? 0 : 1];
      if (literals[0] === index) index = WHOLE;
    } else if (op === Op.Construct || op === Op.Aggregate) {
      let part = 0;
      while (index >= (args[part].type.lanes || 1)) index -= args[part++].type.lanes || 1;
      source = args[part];
      if (source.type.kind !== Kind.Vector) index = WHOLE;
    } else {
      break;
    }
  }
  return { source, index };
}

export function traceLanes(vector: Value): (Lane | null)[] {
  const lanes: (Lane | null)[] = [];
  for (let lane = 0; lane < vector.type.lanes; lane++) lanes.push(traceLane(vector, lane));
  return lanes;
}

/** The scalar or lane that fills the whole vector, if there is one. */
export function splatLane(vector: Value): Lane | null {
  if (vector.op !== Op.Construct && vector.op !== Op.Shuffle) return null;
  const [first, ...rest] = traceLanes(vector);
  return first !== null && rest.every((lane) => lane?.source === first.source && lane.index === first.index)
    ? first
    : null;
}
