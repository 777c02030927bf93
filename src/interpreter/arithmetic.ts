// Lane-wise operations, bitcasts and packs.
import { regroup, signed, wrap, type Bits } from "../ir/bits.js";
import { Flag } from "../ir/flags.js";
import { Rounding } from "../ir/float.js";
import type { LaneEvaluator, LaneFormat } from "../ir/lanes.js";
import { Op } from "../ir/op.js";
import { operations } from "../ir/operations.js";
import { packOf, PACKS } from "../ir/packs.js";
import { Kind, type Type } from "../ir/types.js";
import { hasKnownBits, lanesOf, type Datum, type Scalar } from "./datum.js";
import { decodeFloat, encodeFloat, FLOAT_RULES, roundEven } from "./floats.js";
import type { Compute, Run } from "./run.js";

type LaneRule = (operands: readonly Bits[], run: Run) => Scalar;

const UNBOUNDED: Partial<Record<Op, (a: bigint, b: bigint) => bigint>> = {
  [Op.Add]: (a, b) => a + b,
  [Op.Sub]: (a, b) => a - b,
  [Op.Mul]: (a, b) => a * b,
  [Op.Neg]: (a) => -a,
  [Op.Shl]: (a, count) => a << (count & 63n),
};

/** Does the result break a promise not to wrap? */
function wraps(op: Op, flags: Flag, operands: readonly Bits[], result: Bits, width: number): boolean {
  const differs = (read: (bits: Bits) => Bits): boolean =>
    UNBOUNDED[op]!(BigInt(read(operands[0])), BigInt(read(operands.at(-1)!))) !== BigInt(read(result));
  if (flags & Flag.NoUnsignedWrap && differs((bits) => bits)) return true;
  return (flags & Flag.NoSignedWrap) !== 0 && differs((bits) => signed(bits, width));
}

function laneRule(op: Op, flags: Flag, evaluate: LaneEvaluator, format: LaneFormat): LaneRule {
  const { from, to } = format;
  const float = FLOAT_RULES[op];
  const isNearest = format.rounding === Rounding.NearestEven;
  if (float !== undefined) {
    const native: LaneRule = (operands, run) => {
      const b = operands.length > 1 ? decodeFloat(operands[1], from) : 0;
      const c = operands.length > 2 ? decodeFloat(operands[2], from) : 0;
      const result = float(decodeFloat(operands[0], from), b, c, from);
      return typeof result === "boolean" ? Number(result) : run.float(result, to);
    };
    if (isNearest) return native;
    return (operands, run) =>
      (operands.every(hasKnownBits) ? evaluate(format, operands) : undefined) ?? native(operands, run);
  }
  if (op === Op.UToF || op === Op.SToF) {
    const native: LaneRule = ([a]) => encodeFloat(Number(op === Op.SToF ? signed(a, from) : a), to);
    return isNearest && from <= 32 ? native : (operands, run) => evaluate(format, operands) ?? native(operands, run);
  }
  if (op === Op.FToU || op === Op.FToS) {
    // A denormal gives zero whether it is flushed or not.
    return (operands) => {
      const size = Math.abs(decodeFloat(operands[0], from));
      return size < 1 ? wrap(0, to) : size >= 1 ? evaluate(format, operands) : undefined;
    };
  }
  if ((flags & Flag.NoWrap) === 0 || UNBOUNDED[op] === undefined) return (operands) => evaluate(format, operands);
  return (operands) => {
    const result = evaluate(format, operands);
    return result === undefined || wraps(op, flags, operands, result, to) ? undefined : result;
  };
}

function overLanes(rule: LaneRule, { scalar, lanes }: Type, arity: number): Compute {
  const one: Compute = (operands, run) =>
    (operands.includes(undefined) ? undefined : rule(operands as Bits[], run)) ?? run.undefined(scalar);
  if (lanes === 1) return one;
  const lane = new Array<Datum>(arity).fill(undefined);
  return (operands, run) => {
    const results: Datum[] = [];
    for (let i = 0; i < lanes; i++) {
      for (let at = 0; at < arity; at++) {
        const operand = operands[at];
        lane[at] = Array.isArray(operand) ? (operand[i] as Datum) : operand;
      }
      results.push(one(lane, run));
    }
    return results;
  };
}

export function laneWise(op: Op, flags: Flag, from: Type, type: Type, rounding: (bits: number) => Rounding): Compute {
  const { evaluate, evaluateSecond, arity } = operations[op];
  const half = evaluateSecond === null ? type : type.part(0);
  const format = {
    from: from.bits,
    to: half.bits,
    rounding: half.isFloat ? rounding(half.bits) : Rounding.NearestEven,
  };
  const first = overLanes(laneRule(op, flags, evaluate!, format), half, arity);
  if (evaluateSecond === null) return first;
  const second = overLanes(laneRule(op, flags, evaluateSecond, format), half, arity);
  return (operands, run) => [first(operands, run), second(operands, run)];
}

/** As `regroup`, where a lane is undefined if any of its bits is. */
function recut(lanes: readonly Scalar[], from: number, to: number): Scalar[] {
  if (from === to) return lanes.map((lane) => (hasKnownBits(lane) ? lane : undefined));
  const cut = regroup(
    lanes.map((lane) => (hasKnownBits(lane) ? lane : 0)),
    from,
    to,
  );
  if (lanes.every(hasKnownBits)) return cut;
  return cut.map((bits, i) =>
    lanes.slice(Math.floor((i * to) / from), Math.ceil(((i + 1) * to) / from)).every(hasKnownBits) ? bits : undefined,
  );
}

const asValue = (lanes: Scalar[], { kind }: Type): Datum => (kind === Kind.Vector ? lanes : lanes[0]);

export function bitcast(from: Type, type: Type): Compute {
  return ([operand]) => asValue(recut(lanesOf(operand), from.bits, type.bits), type);
}

/** A pack or an unpack, as the conversions and the bitcast that may replace it. */
export function pack(op: Op, from: Type, type: Type): Compute {
  const { name, lanes, isDouble } = packOf(op);
  if (isDouble) return bitcast(from, type);
  const width = 32 / lanes;
  const isSigned = name.startsWith("snorm");
  const scale = 2 ** (width - Number(isSigned)) - 1;
  const clamp = (number: number): number => Math.min(Math.max(number, isSigned ? -1 : 0), 1);

  const encode = (lane: Scalar, run: Run): Scalar => {
    const number = lane === undefined ? NaN : decodeFloat(lane, 32);
    if (name === "half") return run.float(number, 16);
    return Number.isNaN(number) && run.isStrict
      ? undefined
      : wrap(roundEven(Math.fround(clamp(number) * scale)), width);
  };
  const decode = (code: Bits, run: Run): Scalar =>
    run.float(
      name === "half" ? decodeFloat(code, 16) : clamp(Number(isSigned ? signed(code, width) : code) / scale),
      32,
    );

  if (PACKS.has(op))
    return ([operand], run) =>
      recut(
        lanesOf(operand).map((lane) => encode(lane, run)),
        width,
        32,
      )[0];
  return ([operand], run) =>
    recut(lanesOf(operand), 32, width).map((code) => (code === undefined ? code : decode(code, run)));
}
