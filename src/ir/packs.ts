// The packs that also convert: each lane is converted to a narrow code, and the codes are then joined as by a bitcast.
import { regroup, signed, wrap, type Bits } from "./bits.js";
import { fromNumber, toOrdinary } from "./float.js";
import { Op } from "./op.js";

export interface Pack {
  readonly name: string;
  readonly lanes: number;
  /** Two words to a double, rather than floats to a word. */
  readonly isDouble: boolean;
  /** Both are undefined where devices may differ. */
  encode(lane: Bits): Bits | undefined;
  decode(code: Bits): Bits | undefined;
}

/** Devices round and divide as they please here, so only the ends and the middle of the range are certain. */
function normalized(name: string, bits: number, isSigned: boolean): Pack {
  const scale = 2 ** (bits - Number(isSigned)) - 1;
  const clamp = (number: number): number => Math.min(Math.max(number, isSigned ? -1 : 0), 1);
  return {
    name,
    lanes: 32 / bits,
    isDouble: false,
    encode(lane) {
      const number = clamp(toOrdinary(lane, 32) ?? NaN);
      return Number.isInteger(number) ? wrap(number * scale, bits) : undefined;
    },
    decode(code) {
      const number = clamp(Number(isSigned ? signed(code, bits) : code) / scale);
      return Number.isInteger(number) ? fromNumber(number, 32) : undefined;
    },
  };
}

const resized = (from: number, to: number) => (bits: Bits) => fromNumber(toOrdinary(bits, from) ?? NaN, to);

/** By packing operation. The operation after each is its unpack. */
export const PACKS: ReadonlyMap<Op, Pack> = new Map([
  [Op.PackDouble, { name: "double", lanes: 2, isDouble: true, encode: (lane) => lane, decode: (code) => code }],
  [Op.PackHalf, { name: "half", lanes: 2, isDouble: false, encode: resized(32, 16), decode: resized(16, 32) }],
  [Op.PackUnorm8, normalized("unorm8", 8, false)],
  [Op.PackUnorm16, normalized("unorm16", 16, false)],
  [Op.PackSnorm8, normalized("snorm8", 8, true)],
  [Op.PackSnorm16, normalized("snorm16", 16, true)],
]);

/** Of a pack or an unpack. */
export function packOf(op: Op): Pack {
  return PACKS.get(op) ?? PACKS.get(op - 1)!;
}

export function evaluatePack(op: Op, operand: readonly Bits[]): Bits[] | null {
  const pack = packOf(op);
  const width = pack.isDouble ? 64 : 32;
  const lanes = PACKS.has(op)
    ? operand.map((lane) => pack.encode(lane))
    : regroup(operand, width, width / pack.lanes).map((code) => pack.decode(code));
  if (!lanes.every((lane) => lane !== undefined)) return null;
  return PACKS.has(op) ? regroup(lanes, width / pack.lanes, width) : lanes;
}
