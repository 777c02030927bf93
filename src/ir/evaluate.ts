import { regroup, type Bits } from "./bits.js";
import { constantIndex, laneBits } from "./constants.js";
import type { Module } from "./module.js";
import { ANY_LANE, Op } from "./op.js";
import { operations } from "./operations.js";
import type { LaneEvaluator } from "./lanes.js";
import { evaluatePack } from "./packs.js";
import { Kind, type Type } from "./types.js";
import type { Value } from "./value.js";

/** An insert into a larger constant would cost the module more than it saves. */
const MAX_COPIED_PARTS = 64;

/** What is needed of an instruction to evaluate it, apart from its operands. */
export type Computation = Pick<Value, "op" | "type" | "literals">;

/** The constant that `computation` gives for constant `args`. Null if it is undefined, or devices may disagree. */
export function evaluate(module: Module, computation: Computation, args: readonly Value[]): Value | null {
  const { op, type, literals } = computation;
  const { constants } = module;
  const { evaluate: first, evaluateSecond: second } = operations[op];
  if (first !== null && second === null) return laneWise(module, first, type, args);
  if (first !== null && second !== null) {
    const halves = [laneWise(module, first, type.part(0), args), laneWise(module, second, type.part(1), args)];
    return halves.every((half) => half !== null) ? constants.aggregate(type, halves) : null;
  }

  const [a, b, c] = args;
  switch (op) {
    case Op.Copy:
      return a;
    case Op.Bitcast: {
      const lanes = allLanes(a);
      return lanes && constants.fromLanes(type, regroup(lanes, a.type.bits, type.bits));
    }
    case Op.Any:
    case Op.All: {
      const lanes = allLanes(a);
      return lanes && constants.bool(op === Op.Any ? lanes.includes(1) : !lanes.includes(0));
    }
    case Op.Select: {
      const picks = allLanes(a);
      if (picks === null) return null;
      if (picks.length === 1) return picks[0] ? b : c;
      return aggregateOf(module, type, (lane) => constants.part(picks[lane] ? b : c, lane));
    }
    case Op.Construct:
      return constants.aggregate(
        type,
        type.kind === Kind.Vector ? args.flatMap((arg) => scalarsOf(module, arg)) : args,
      );
    case Op.Shuffle: {
      const lanes = [...scalarsOf(module, a), ...scalarsOf(module, b)];
      return aggregateOf(module, type, (i) =>
        literals[i] === ANY_LANE ? constants.zero(type.scalar) : lanes[literals[i]],
      );
    }
    case Op.Extract:
      return literals.reduce((whole, index) => constants.part(whole, index), a);
    case Op.Insert:
      return withPart(module, b, literals, a);
    case Op.ExtractDynamic:
      return isLaneOf(b, a) ? constants.part(a, constantIndex(b)) : null;
    case Op.InsertDynamic:
      return isLaneOf(c, a) ? withPart(module, a, [constantIndex(c)], b) : null;
    default: {
      const lanes = op >= Op.PackDouble && op <= Op.UnpackSnorm16 ? allLanes(a) : null;
      const results = lanes && evaluatePack(op, lanes);
      return results && constants.fromLanes(type, results);
    }
  }
}

function laneWise(module: Module, rule: LaneEvaluator, type: Type, args: readonly Value[]): Value | null {
  const format = { from: args[0].type.bits, to: type.bits, rounding: module.target.rounding(type.bits) };
  const results: Bits[] = [];
  for (let lane = 0; lane < type.lanes; lane++) {
    const operands: Bits[] = [];
    for (const arg of args) {
      const bits = laneBits(arg, lane);
      if (bits === undefined) return null;
      operands.push(bits);
    }
    const result = rule(format, operands);
    if (result === undefined) return null;
    results.push(result);
  }
  return module.constants.fromLanes(type, results);
}

function allLanes(value: Value): Bits[] | null {
  const lanes = Array.from({ length: value.type.lanes }, (_, lane) => laneBits(value, lane));
  return lanes.every((bits) => bits !== undefined) ? lanes : null;
}

function isLaneOf(index: Value, vector: Value): boolean {
  return constantIndex(index) >= 0 && constantIndex(index) < vector.type.lanes;
}

function scalarsOf(module: Module, value: Value): Value[] {
  if (value.type.kind !== Kind.Vector) return [value];
  return Array.from({ length: value.type.lanes }, (_, lane) => module.constants.part(value, lane));
}

function aggregateOf(module: Module, type: Type, part: (index: number) => Value): Value {
  const parts = Array.from({ length: type.count }, (_, index) => part(index));
  return module.constants.aggregate(type, parts);
}

function withPart(module: Module, whole: Value, path: readonly number[], part: Value): Value | null {
  if (path.length === 0) return part;
  if (whole.type.count === 0 || whole.type.count > MAX_COPIED_PARTS) return null;
  const changed = withPart(module, module.constants.part(whole, path[0]), path.slice(1), part);
  return changed && aggregateOf(module, whole.type, (i) => (i === path[0] ? changed : module.constants.part(whole, i)));
}
