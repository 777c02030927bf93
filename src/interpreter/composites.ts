// The operations that only move parts about.
import { wrap } from "../ir/bits.js";
import { ANY_LANE, Op } from "../ir/op.js";
import { Kind, type Type } from "../ir/types.js";
import { lanesOf, partsOf, stop, type Datum } from "./datum.js";
import type { Compute, Run } from "./run.js";

export const copy: Compute = (operands) => operands[0];

/** Pays for each composite on the path, since each is copied. */
function withPart(whole: Datum, path: readonly number[], depth: number, part: Datum, run: Run): Datum {
  if (depth === path.length) return part;
  run.spend(partsOf(whole).length >> 4);
  return partsOf(whole).with(path[depth], withPart(partsOf(whole)[path[depth]], path, depth + 1, part, run));
}

/** -1 unless `index` is a lane of `vector`. */
function laneAt(vector: Datum, index: Datum): number {
  return index !== undefined && Number(index) < partsOf(vector).length ? Number(index) : -1;
}

export function moveParts(op: Op, type: Type, literals: readonly number[]): Compute {
  switch (op) {
    case Op.Copy:
    case Op.Relayout:
      return copy;
    case Op.Undef:
      return (_, run) => run.undefined(type);
    case Op.Zero:
      return (_, run) =>
        run.build(type, (leaf) => (leaf.kind === Kind.Pointer ? run.pointerAt(0) : wrap(0, leaf.bits || 32)));
    case Op.Aggregate:
    case Op.Construct:
      return type.kind === Kind.Vector
        ? (operands) => ([] as Datum[]).concat(...operands)
        : (operands) => [...operands];
    case Op.Extract:
      return ([whole]) => {
        for (let i = 0; i < literals.length; i++) whole = partsOf(whole)[literals[i]];
        return whole;
      };
    case Op.Insert:
      return ([part, whole], run) => withPart(whole, literals, 0, part, run);
    case Op.Shuffle:
      return ([a, b], run) => {
        const { length } = partsOf(a);
        return literals.map((lane) =>
          lane === ANY_LANE ? run.undefined(type.scalar) : lane < length ? partsOf(a)[lane] : partsOf(b)[lane - length],
        );
      };
    case Op.ExtractDynamic:
      return ([vector, index], run) =>
        laneAt(vector, index) < 0 ? run.undefined(type) : partsOf(vector)[Number(index)];
    case Op.InsertDynamic:
      return ([vector, part, index], run) =>
        laneAt(vector, index) < 0 ? run.undefined(type) : partsOf(vector).with(Number(index), part);
    case Op.Any:
    case Op.All: {
      const decisive = Number(op === Op.Any);
      return ([vector]) =>
        lanesOf(vector).includes(decisive) ? decisive : lanesOf(vector).includes(undefined) ? undefined : 1 - decisive;
    }
    case Op.Select:
      return ([picks, a, b], run) => {
        if (!Array.isArray(picks)) return picks === undefined ? run.undefined(type) : picks ? a : b;
        return picks.map((pick, lane) => (pick === undefined ? undefined : partsOf(pick ? a : b)[lane]));
      };
    default:
      return () => stop("unsupported", "has an operation that the interpreter lacks");
  }
}
