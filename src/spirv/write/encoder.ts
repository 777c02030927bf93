import type { Block } from "../../ir/block.js";
import { Flag } from "../../ir/flags.js";
import type { Module } from "../../ir/module.js";
import { Op } from "../../ir/op.js";
import { Kind, type Type } from "../../ir/types.js";
import { freshMark, type Value } from "../../ir/value.js";
import { Spv } from "../grammar/generated/enums.js";
import { glslOf, opcodeOf } from "../opcodes.js";
import { instructionSpec } from "../operands.js";
import { isHole } from "../payload.js";
import { MemoryAccess } from "../read/instructions.js";
import type { SpirvTarget } from "../target.js";
import { declarationOf } from "../type-declarations.js";
import { AnnotationWriter } from "./annotations.js";
import type { Words } from "./words.js";

/** Encodes single instructions, and declares the types and constants that passes made as it meets them. */
export class Encoder {
  readonly annotations = new AnnotationWriter();
  /** One more than the highest id written. */
  bound = 1;
  private readonly declared = freshMark();
  private readonly compactIds: Map<number, number> | null;

  constructor(
    readonly module: Module,
    private readonly target: SpirvTarget,
    private readonly declarations: Words,
    compact: boolean,
  ) {
    this.compactIds = compact ? new Map() : null;
  }

  /** The id under which an id of the IR is written. */
  id(id: number): number {
    if (this.compactIds === null) {
      if (id >= this.bound) this.bound = id + 1;
      return id;
    }
    if (!this.compactIds.has(id)) this.compactIds.set(id, this.bound++);
    return this.compactIds.get(id)!;
  }

  /** The id of an operand. */
  ref(value: Value): number {
    if (value.block === null && value.mark !== this.declared && isHoistable(value)) this.declare(value);
    return this.id(value.id);
  }

  typeRef(type: Type): number {
    return this.ref(declarationOf(this.module, type));
  }

  /** The id of a definition. */
  result(value: Value): number {
    const id = this.id(value.id);
    if (value.annotations !== null || value.has(Flag.Marks)) this.annotations.note(id, value.annotations, value.flags);
    return id;
  }

  label(block: Block): number {
    return this.id(block.id);
  }

  isDeclared(value: Value): boolean {
    return value.mark === this.declared;
  }

  /** Writes a global after what it needs, which must come first because it cannot interrupt the instruction. */
  declare(value: Value, out = this.declarations): void {
    value.mark = this.declared;
    if (value.op !== Op.TypeDeclaration && value.id !== 0 && instructionSpec(opcodeOf(value)).hasType)
      this.typeRef(value.type);
    for (const arg of value.args) this.ref(arg);
    this.instruction(out, value);
  }

  /** Writes `literals`, with the ids of `args` in its holes. */
  fill(out: Words, literals: readonly number[], args: readonly Value[]): void {
    let next = 0;
    for (let i = 0; i < literals.length; i++) out.push(isHole(literals[i]) ? this.ref(args[next++]) : literals[i]);
  }

  /** Any instruction that names no block. */
  instruction(out: Words, value: Value): void {
    const { op, type, args, literals } = value;
    const opcode = opcodeOf(value);
    out.begin(opcode);
    if (op >= Op.Add && op <= Op.Call) {
      this.neutral(out, value, opcode);
    } else {
      const { hasType, hasResult } = instructionSpec(opcode);
      if (hasType) out.push(this.typeRef(type));
      if (hasResult) out.push(this.result(value));
      if (opcode === Spv.OpConstant && op === Op.Const) out.pushLiteral(value.bits, type);
      if (op === Op.Global) out.push(type.storage);
      this.fill(out, literals, args);
      if (op === Op.Aggregate || op === Op.Global || op === Op.Return || op === Op.EntryPoint) {
        for (let i = Number(op === Op.EntryPoint); i < args.length; i++) out.push(this.ref(args[i]));
      }
    }
    out.end();
  }

  private neutral(out: Words, value: Value, opcode: Spv): void {
    const { op, type, args, literals } = value;
    if (type.kind !== Kind.Void || op === Op.Call) {
      out.push(this.typeRef(type));
      out.push(this.result(value));
    }
    if (opcode === Spv.OpExtInst) {
      out.push(this.id(this.target.glslSet!.id));
      out.push(glslOf[op]);
    } else if (op === Op.Variable) {
      out.push(type.storage);
    }
    // The only offset that SPIR-V is given is zero, which is a cast.
    for (let i = 0; i < (op === Op.Offset ? 1 : args.length); i++) out.push(this.ref(args[i]));

    if (op >= Op.Load && op <= Op.CopyMemory && value.alignment > 0) {
      out.push((literals[0] ?? 0) | MemoryAccess.Aligned);
      out.push(value.alignment);
    } else {
      for (let i = 0; i < literals.length; i++) out.push(literals[i]);
    }
  }
}

/** Types and constants may be declared early. Anything else keeps its place, and is named ahead only where it was. */
function isHoistable(value: Value): boolean {
  // A pointer that has been promised, by `OpTypeForwardPointer`, holds that promise as a second operand.
  if (value.op === Op.TypeDeclaration) return value.code !== Spv.OpTypePointer || value.args.length === 1;
  return value.isConstant;
}
