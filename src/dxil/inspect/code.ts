// The classes of LLVM's opaque instructions and of the `dx.op` calls, in a program that has not been lifted.
import {
  INSTRUCTION_CLASSES,
  type Behaviour,
  type Code,
  type InstructionClass,
  type MemoryAccess,
  type MemorySpace,
} from "../../ir/inspection.js";
import type { Module } from "../../ir/module.js";
import { Op } from "../../ir/op.js";
import type { PackedLayout } from "../../ir/packed-layout.js";
import type { SourceLine } from "../../ir/target.js";
import { Kind, Space, type Type } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import { Inst } from "../codes.js";
import { ACROSS_LANES, byOpcode, DERIVATIVES, Dx, FIRST_OPERAND, opcodeOf } from "../operations.js";
import { Callee, type Program } from "../program.js";
import { layoutOf } from "../sizes.js";

const CLASS_ROWS: readonly (readonly [string, InstructionClass])[] = [
  ["37-45 48-50 163-164", "integer"],
  ["30-34 51-53", "bitwise"],
  ["6-7 22 26-29 35-36 46-47 54-56 162", "float"],
  ["12-21 23-25", "transcendental"],
  ["8-11", "comparison"],
  ["101-102 124-134 219-220", "conversion"],
  ["57 160 216-218 239 247-251", "address"],
  ["4-5 58-59 68-69 103-104 106 139-140 171-172", "memory"],
  ["70 78-79", "atomic"],
  ["60-67 72-75 81 174-177 223-225 254-255", "image"],
  [`${ACROSS_LANES} ${DERIVATIVES} 111-112`, "subgroup"],
  ["80 244-246", "barrier"],
  ["82 155-156", "control"],
];
const CLASSES = byOpcode(
  INSTRUCTION_CLASSES.indexOf("other"),
  CLASS_ROWS.map(([opcodes, name]) => [opcodes, INSTRUCTION_CLASSES.indexOf(name)]),
);

const INSTRUCTIONS: Partial<Record<Inst, InstructionClass>> = {
  [Inst.Binary]: "float",
  [Inst.Cast]: "conversion",
  [Inst.Compare]: "comparison",
  [Inst.Select]: "comparison",
  [Inst.ExtractElement]: "composite",
  [Inst.InsertElement]: "composite",
  [Inst.ShuffleVector]: "composite",
  [Inst.ExtractValue]: "composite",
  [Inst.InsertValue]: "composite",
  [Inst.Alloca]: "address",
  [Inst.Gep]: "address",
  [Inst.Fence]: "barrier",
};

const MEMORY_INSTRUCTIONS: Partial<Record<Inst, MemoryAccess["access"]>> = {
  [Inst.Load]: "load",
  [Inst.AtomicLoad]: "load",
  [Inst.Store]: "store",
  [Inst.AtomicStore]: "store",
  [Inst.AtomicRmw]: "atomic",
  [Inst.CompareExchange]: "atomic",
};

const CBUFFER_LOAD_LEGACY: number = 59;
const CBUFFER_ROW_BYTES = 16;
// Positions among an operation's own operands.
const STORED_VALUE = 3;
const LOAD_MASK = 3;
const STORE_MASK = 7;

export class DxilCode implements Code {
  readonly module: Module;
  readonly layout: PackedLayout;

  constructor(
    program: Program,
    readonly sourceLine: (value: Value) => SourceLine | undefined,
  ) {
    this.module = program.module;
    this.layout = layoutOf(program);
  }

  behaviourOf(value: Value): Behaviour {
    const { args } = value;
    const code: Inst = value.code;
    if (code === Inst.Call) {
      const opcode = opcodeOf(value);
      if (opcode !== Dx.None) return this.operation(value, opcode);
      return { class: args[0].code === Callee.Defined || args[0].code === Callee.External ? "call" : "other" };
    }
    const access = MEMORY_INSTRUCTIONS[code];
    const pointer = args.at(0)?.type;
    if (access === undefined || pointer?.kind !== Kind.Pointer)
      return { class: code === Inst.Binary && value.type.isInt ? "integer" : (INSTRUCTIONS[code] ?? "other") };
    return this.accessing(this.spaceOf(pointer), access, pointer.element!);
  }

  spaceOf({ space }: Type): MemorySpace {
    return space === Space.Shared ? "shared" : "private";
  }

  private operation(call: Value, opcode: Dx): Behaviour {
    const { type, args } = call;
    const name = INSTRUCTION_CLASSES[CLASSES[opcode]];
    const operand = (index: number): Value | undefined => args.at(FIRST_OPERAND + index);
    if (name === "atomic") return this.accessing("buffer", name, type);
    if (name === "comparison" || name === "conversion") {
      const from = args[args.length - 1].type;
      return { class: name, type: from.bits > type.bits ? from : type };
    }
    if (name !== "memory") return { class: name };

    const scalar = type.members.at(0) ?? type;
    switch (opcode) {
      case Dx.RawBufferLoad:
        return this.accessing("buffer", "load", scalar, lanesOf(operand(LOAD_MASK)));
      case Dx.BufferLoad:
        return this.accessing("buffer", "load", scalar, lanesRead(call));
      case Dx.BufferStore:
      case Dx.RawBufferStore:
        return this.accessing("buffer", "store", operand(STORED_VALUE)?.type ?? type, lanesOf(operand(STORE_MASK)));
      default:
        if (type.kind === Kind.Void) return this.accessing("output", "store", operand(STORED_VALUE)?.type ?? type);
        return this.accessing(
          "constant",
          "load",
          scalar,
          opcode === CBUFFER_LOAD_LEGACY ? CBUFFER_ROW_BYTES / (this.layout.of(scalar).size || 1) : 1,
        );
    }
  }

  private accessing(space: MemorySpace, access: MemoryAccess["access"], type: Type, lanes = 1): Behaviour {
    return {
      class: access === "atomic" ? access : "memory",
      type,
      access: { space, access, bytes: lanes * this.layout.of(type).size },
    };
  }
}

function lanesOf(mask: Value | undefined): number {
  return mask?.op === Op.Const ? 32 - Math.clz32(Number(mask.bits) & 15) : 4;
}

/** The older load has no mask. A fifth part is its status. */
function lanesRead({ users }: Value): number {
  return users.reduce(
    (most, { op, literals }) => (op === Op.Extract && literals[0] < 4 ? Math.max(most, literals[0] + 1) : most),
    1,
  );
}
