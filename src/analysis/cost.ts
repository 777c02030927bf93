// What an instruction costs, for passes that choose between spellings. A scalar ALU instruction costs 1: three quarters
// for the work that a GPU does on each lane, and a quarter for its place in the module.
import { isZero, wrap } from "../ir/bits.js";
import { laneBits } from "../ir/constants.js";
import { Op } from "../ir/op.js";
import type { Target } from "../ir/target.js";
import type { Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";

export const DEVICES = ["generic", "amd", "nvidia"] as const;
export const PACKINGS = ["auto", "vector", "split", "bitfield", "shift"] as const;
export type Device = (typeof DEVICES)[number];
export type Packing = (typeof PACKINGS)[number];

/** The cost of an instruction that only renames registers. Nothing that is built costs less. */
export const LEAST_COST = 0.25;
const PER_OPERATION = 1 - LEAST_COST;

/** Gives the machine operations that one instruction takes, or undefined to leave it to `generic`. */
type DeviceTable = (op: Op, result: Type, operand: Type, lanes: number) => number | undefined;

const regroups = (op: Op, result: Type, operand: Type): boolean => op === Op.Bitcast && result.bits !== operand.bits;
const makesNarrowLanes = (op: Op, result: Type, operand: Type): boolean =>
  regroups(op, result, operand) && result.bits < 32 && result.lanes > 1;

function generic(op: Op, result: Type, operand: Type, lanes: number): number {
  // Lanes of 32 bits or more are registers of their own. Narrower ones must be cut out of a word, or packed into one.
  if (regroups(op, result, operand))
    return Math.min(result.bits, operand.bits) < 32 ? Math.abs(result.lanes - operand.lanes) : 0;
  if ((op >= Op.Bitcast && op <= Op.UnpackDouble) || (op >= Op.Construct && op <= Op.Shuffle)) return 0;
  if (op === Op.Trunc && result.bits === 32) return 0;
  // A narrower truncation leaves stale bits above, which an extension clears unless its operand came from memory.
  if (op === Op.ZExt || op === Op.Trunc) return lanes * (op === Op.Trunc ? 0.4 : 0.8);
  if (op === Op.Load || op === Op.Store) return 16;
  if (op > Op.ZExt) return lanes;

  // No GPU divides integers in one instruction. Drivers fuse a shift and a mask by themselves, so a bitfield extract
  // saves only its place. An insert is a mask, a shift and a select.
  const isDivision = op >= Op.UDiv && op <= Op.SMod;
  const isPair = op === Op.UMulWide || op === Op.SMulWide || op === Op.UBitExtract || op === Op.SBitExtract;
  const each = isDivision ? 21 : op === Op.UDivRem ? 24 : op === Op.BitInsert ? 3.5 : isPair ? 2 : 1;
  // Nor has any a 64-bit integer ALU, and a narrow operand must be cleaned first.
  const isWide = operand.isInt && operand.bits === 64;
  return each * lanes * (isWide ? (op === Op.Mul ? 5 : 2.5) : operand.isInt && operand.bits < 32 ? 2 : 1);
}

const TABLES: Record<Device, DeviceTable> = {
  generic: () => undefined,
  amd(op, result, operand, lanes) {
    // RDNA converts any byte of a 32-bit register in place (v_cvt_f32_ubyteN). RADV matches that only on 32-bit values:
    // from an 8-bit vector it spends three more instructions for every four lanes.
    if (op === Op.UToF && operand.bits === 8 && result.bits === 32) return 2.5 * lanes;
    // A byte access is one instruction and a share of a wait. In RADV's code for `ggml`, packing computed bytes in
    // order to store them together, or a new index to load only two, made shaders up to a tenth longer.
    return op === Op.Load || op === Op.Store ? 2 : undefined;
  },
  // On paper, NVIDIA's conversion selects its byte or half of a register at no cost. No speed-up has been measured.
  nvidia: (op, result, operand) => (makesNarrowLanes(op, result, operand) ? 0 : undefined),
};

/** Narrow lanes are cheap on some devices and dear on others, so they are not brought in where words do nearly as well. */
const NEW_NARROW_LANES = 2;

/** The spelling to which an operation belongs, if it only moves bits. */
function spellingOf(op: Op, result: Type, operand: Type): Packing | "shift or split" | undefined {
  if (regroups(op, result, operand)) return "vector";
  if (op >= Op.UBitExtract && op <= Op.BitInsert) return "bitfield";
  if (op === Op.And || op === Op.AShr) return "shift";
  return op === Op.Shl || op === Op.LShr || op === Op.Or ? "shift or split" : undefined;
}

/** Enough that any reasonable chain in the spelling that was asked for beats one instruction in another. */
const UNWANTED = 32;

/** The lanes of a shift or mask that do anything. */
function busyLanes(op: Op, { lanes, bits }: Type, second: Value | null): number {
  if (lanes <= 1 || second === null || !second.isConstant || (op !== Op.And && (op < Op.Shl || op > Op.AShr)))
    return lanes || 1;
  let busy = 0;
  for (let lane = 0; lane < lanes; lane++) {
    const constant = laneBits(second, lane) ?? 0;
    busy += Number(op === Op.And ? constant !== wrap(-1, bits) : !isZero(constant));
  }
  return busy;
}

export class Costs {
  constructor(
    private readonly target: Target,
    private readonly device: Device,
    private readonly packing: Packing,
  ) {}

  get favoursNarrowLanes(): boolean {
    return this.device === "nvidia" || this.packing === "vector" || this.packing === "split";
  }

  get convertsBytesInPlace(): boolean {
    return this.device === "amd" && this.packing === "auto";
  }

  /** RADV keeps the one condition of a scalar test in one register, and compares again if several tests come first. */
  get gathersTests(): boolean {
    return this.device !== "amd";
  }

  /** Of a new instruction; Infinity if the module may not hold it. `operand` is the type of its first operand. */
  of(op: Op, result: Type, operand: Type = result, second: Value | null = null): number {
    if (!this.target.supports(op, result) || (operand !== result && !this.target.supports(op, operand)))
      return Infinity;
    return this.estimate(op, result, operand, second);
  }

  /** What an operation adds where the result is in words and it would bring in narrow lanes. */
  surcharge(op: Op, result: Type, operand: Type): number {
    return makesNarrowLanes(op, result, operand) && !this.favoursNarrowLanes ? NEW_NARROW_LANES : 0;
  }

  ofValue(value: Value): number {
    const { op, type, args } = value;
    return this.estimate(op, type, args.length > 0 ? args[0].type : type, args.length > 1 ? args[1] : null, value);
  }

  private estimate(op: Op, result: Type, operand: Type, second: Value | null, existing?: Value): number {
    if (this.packing !== "auto") {
      const spelling = spellingOf(op, result, operand);
      if (spelling !== undefined) return spelling.includes(this.packing) ? 1 : UNWANTED;
    }
    const stated = this.target.cost(op, result, operand, existing);
    if (stated !== undefined) return stated;
    const lanes = busyLanes(op, operand, second);
    return (
      LEAST_COST +
      PER_OPERATION * (TABLES[this.device](op, result, operand, lanes) ?? generic(op, result, operand, lanes))
    );
  }
}
