// What an instruction costs, in plain ALU instructions, for passes that choose between spellings.
import { Op } from "../ir/op.js";
import type { Target } from "../ir/target.js";
import type { Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";

export const DEVICES = ["generic", "amd", "nvidia"] as const;
export const PACKINGS = ["auto", "vector", "split", "bitfield", "shift"] as const;
export type Device = (typeof DEVICES)[number];
export type Packing = (typeof PACKINGS)[number];

/** Gives the cost of an operation from `operand` to `result`, or undefined to leave it to `generic`. */
type DeviceTable = (op: Op, result: Type, operand: Type) => number | undefined;

const regroups = (op: Op, result: Type, operand: Type): boolean => op === Op.Bitcast && result.bits !== operand.bits;
const makesNarrowLanes = (op: Op, result: Type, operand: Type): boolean =>
  regroups(op, result, operand) && result.bits < 32 && result.lanes > 1;

const TABLES: Record<Device, DeviceTable> = {
  generic: () => undefined,
  // RDNA converts any byte of a 32-bit register in place (v_cvt_f32_ubyteN). RADV matches that only on 32-bit values:
  // from an 8-bit vector it spends three more instructions for every four lanes.
  amd: (op, result, operand) => (op === Op.UToF && operand.bits === 8 && result.bits === 32 ? 2.5 : undefined),
  // On paper, NVIDIA's conversion selects its byte or half of a register at no cost. No speed-up has been measured.
  nvidia: (op, result, operand) =>
    makesNarrowLanes(op, result, operand) || (op === Op.Extract && result.isInt && result.bits < 32) ? 0.25 : undefined,
};

/** Narrow lanes are cheap on some devices and dear on others, so they are not brought in where words do nearly as well. */
const NEW_NARROW_LANES = 1.5;

/** The spelling to which an operation belongs, if it only moves bits. */
function spellingOf(op: Op, result: Type, operand: Type): Packing | "shift or split" | undefined {
  if (regroups(op, result, operand)) return "vector";
  if (op >= Op.UBitExtract && op <= Op.BitInsert) return "bitfield";
  if (op === Op.And || op === Op.AShr) return "shift";
  return op === Op.Shl || op === Op.LShr || op === Op.Or ? "shift or split" : undefined;
}

/** Enough that any reasonable chain in the spelling that was asked for beats one instruction in another. */
const UNWANTED = 32;

export class Costs {
  constructor(
    private readonly target: Target,
    private readonly device: Device,
    private readonly packing: Packing,
  ) {}

  get favoursNarrowLanes(): boolean {
    return this.device === "nvidia" || this.packing === "vector" || this.packing === "split";
  }

  /** Of a new instruction; Infinity if the module may not hold it. `operand` is the type of the first operand. */
  of(op: Op, result: Type, operand: Type = result): number {
    if (!this.target.supports(op, result) || !this.target.supports(op, operand)) return Infinity;
    const surcharge = makesNarrowLanes(op, result, operand) && !this.favoursNarrowLanes ? NEW_NARROW_LANES : 0;
    return this.estimate(op, result, operand) + surcharge;
  }

  ofValue({ op, type, args }: Value): number {
    return this.estimate(op, type, args.length > 0 ? args[0].type : type);
  }

  private estimate(op: Op, result: Type, operand: Type): number {
    if (this.packing !== "auto") {
      const spelling = spellingOf(op, result, operand);
      if (spelling !== undefined) return spelling.includes(this.packing) ? 1 : UNWANTED;
    }
    return (
      this.target.cost(op, result, operand) ??
      TABLES[this.device](op, result, operand) ??
      plainCost(op, result, operand)
    );
  }
}

function plainCost(op: Op, result: Type, operand: Type): number {
  // No GPU divides integers in one instruction, and none has a 64-bit integer ALU.
  const base =
    op >= Op.UDiv && op <= Op.SMod ? 16 : op === Op.UDivRem ? 18 : op === Op.UMulWide || op === Op.SMulWide ? 2 : 1;
  const isWide = operand.isInt && operand.bits === 64 && result.bits !== 32 && op < Op.ZExt;
  return isWide ? base * (op === Op.Mul ? 4 : 2) : base;
}
