import type { Block } from "../../ir/block.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import { Kind } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import type { BitWriter } from "../bitstream/writer.js";
import {
  BlockId,
  encodeAlignment,
  EXPLICIT_ALLOCA_TYPE,
  EXPLICIT_CALL_TYPE,
  Inst,
  MetadataCode,
  SymbolCode,
  TypeCode,
} from "../codes.js";
import { flagsOf, instructionOf, isInBounds, selectorOf } from "../instructions.js";
import type { Metadata } from "../metadata.js";
import { locationOf, nameOf, notesOf, type DebugLocation } from "../notes.js";
import { typeCodeOf } from "../types.js";
import { numberConstants, writeConstants } from "./constants.js";
import { writeWrappedValue } from "./metadata.js";
import type { Output } from "./output.js";
import { isLocal } from "./survey.js";

/** A block's number is the `slot` of its terminator. */
export class FunctionWriter {
  instructions = 0;
  private readonly bits: BitWriter;
  /** The number that the current instruction's result has, or would have. */
  private here = 0;
  /** The current instruction has an operand that is defined later, and so fits no abbreviation. */
  private looksAhead = false;
  private readonly locals = new Map<Metadata, number>();

  constructor(
    private readonly output: Output,
    private readonly metadata: ReadonlyMap<Metadata, number>,
  ) {
    this.bits = output.bits;
  }

  write(func: Func, constants: Value[]): void {
    const { output, bits } = this;
    const moduleValues = output.count;
    restoreVariables(func);
    for (const parameter of func.parameters) output.number(parameter);
    numberConstants(output, constants);
    this.here = output.count;
    const annotated = this.numberBody(func);

    bits.enter(BlockId.Function, 4);
    bits.push(func.blocks.length).record(Inst.DeclareBlocks);
    writeConstants(output, constants);
    this.writeLocalMetadata(annotated.keys());
    let location: DebugLocation | null = null;
    for (const block of func.blocks) {
      for (let value = block.first; value !== null; value = value.next) {
        this.writeInstruction(value);
        if (value.type.kind !== Kind.Void) this.here++;
        if (!value.has(Flag.Debug)) this.instructions++;
        if (value.location !== null) location = this.writeLocation(locationOf(value)!, location);
      }
    }
    this.writeNames(func, annotated.keys());
    this.writeAttachments(func, annotated);
    bits.exit();
    output.count = moduleValues;
  }

  /** Returns the instructions that have notes, each with its position in the function. */
  private numberBody(func: Func): Map<Value, number> {
    const annotated = new Map<Value, number>();
    let position = 0;
    func.blocks.forEach((block, number) => {
      for (let value = block.first; value !== null; value = value.next, position++) {
        if (value.type.kind !== Kind.Void) this.output.number(value);
        if (value.annotations !== null) annotated.set(value, position);
      }
      block.terminator.slot = number;
    });
    return annotated;
  }

  private writeLocalMetadata(annotated: Iterable<Value>): void {
    const { locals, bits } = this;
    locals.clear();
    for (const value of annotated) {
      for (const node of notesOf(value, "debug").flatMap(({ operands }) => operands))
        if (isLocal(node) && !locals.has(node)) locals.set(node, this.metadata.size + locals.size);
    }
    if (locals.size === 0) return;
    bits.enter(BlockId.Metadata, 3);
    for (const node of locals.keys()) writeWrappedValue(this.output, node);
    bits.exit();
  }

  private writeLocation(location: DebugLocation, previous: DebugLocation | null): DebugLocation {
    const { bits, metadata } = this;
    if (location !== previous) {
      bits.push(location.line).push(location.column);
      for (const node of [location.scope, location.inlinedAt]) bits.push(node === null ? 0 : metadata.get(node)! + 1);
    }
    bits.record(location === previous ? Inst.SameLocation : Inst.Location);
    return location;
  }

  private writeNames(func: Func, annotated: Iterable<Value>): void {
    const names: [SymbolCode, number, string][] = [];
    for (const value of [...func.parameters, ...annotated]) {
      const name = nameOf(value);
      if (name !== undefined && value.type.kind !== Kind.Void) names.push([SymbolCode.Value, value.slot, name]);
    }
    func.blocks.forEach((block, number) => {
      const name = nameOf(block);
      if (name !== undefined) names.push([SymbolCode.Block, number, name]);
    });
    this.output.symbolTable(names);
  }

  private writeAttachments(func: Func, annotated: ReadonlyMap<Value, number>): void {
    const { bits } = this;
    const owners = [func.value, ...annotated.keys()].filter((owner) => notesOf(owner, "attachment").length > 0);
    if (owners.length === 0) return;
    bits.enter(BlockId.Attachments, 3);
    for (const owner of owners) {
      if (owner !== func.value) bits.push(annotated.get(owner)!);
      for (const { key, node } of notesOf(owner, "attachment")) bits.push(key).push(this.metadata.get(node)!);
      bits.record(MetadataCode.Attachment);
    }
    bits.exit();
  }

  /** An operand whose type the reader can tell. */
  private operand(value: Value): void {
    this.bits.push(this.here - value.slot);
  }

  private typedOperand(value: Value): void {
    this.operand(value);
    if (value.slot < this.here) return;
    this.bits.push(this.output.typeOf(value));
    this.looksAhead = true;
  }

  private target(block: Block): void {
    this.bits.push(block.terminator.slot);
  }

  private writeInstruction(value: Value): void {
    const { bits, output } = this;
    const { op, args, literals } = value;
    const { types, module } = output.program;
    const code = instructionOf(value);
    const short = output.instructions;
    let abbreviation = null;
    this.looksAhead = false;
    switch (code) {
      case Inst.Call:
        this.call(value);
        break;
      case Inst.Binary:
      case Inst.Compare: {
        const flags = flagsOf(value);
        this.typedOperand(args[0]);
        this.operand(args[1]);
        bits.push(selectorOf(value));
        if (flags !== 0) bits.push(flags & 127);
        if (code === Inst.Binary) abbreviation = flags === 0 ? short.binary : short.flagged;
        break;
      }
      case Inst.Cast:
        this.typedOperand(args[0]);
        bits.push(output.typeOf(value)).push(selectorOf(value));
        abbreviation = short.cast;
        break;
      case Inst.Select:
        this.typedOperand(args[1]);
        this.operand(args[2]);
        this.typedOperand(args[0]);
        break;
      case Inst.Gep:
        bits.push(Number(isInBounds(value))).push(types.numberOf(args[0].type.element!));
        this.typedOperand(args[0]);
        if (op === Op.Access) this.operand(module.constants.index(0));
        for (let i = 1; i < args.length; i++) this.typedOperand(args[i]);
        abbreviation = short.gep;
        break;
      case Inst.Alloca: {
        const count = op === Op.Variable ? module.constants.index(1) : args[0];
        bits.push(types.numberOf(value.type.element!)).push(output.typeOf(count)).push(count.slot);
        bits.push(EXPLICIT_ALLOCA_TYPE | (op === Op.Variable ? encodeAlignment(value.alignment) : literals[0]));
        break;
      }
      case Inst.Load:
      case Inst.AtomicLoad:
      case Inst.Store:
      case Inst.AtomicStore:
        this.typedOperand(args[0]);
        if (args.length > 1) this.typedOperand(args[1]);
        else bits.push(output.typeOf(value));
        if (op === Op.Opaque) bits.pushAll(literals);
        else bits.push(encodeAlignment(value.alignment)).push(0);
        if (op === Op.Load) abbreviation = short.load;
        break;
      case Inst.Phi:
        this.phi(value);
        break;
      case Inst.Branch:
        for (const successor of value.block!.successors) this.target(successor);
        if (op === Op.Branch) this.operand(args[0]);
        break;
      case Inst.Switch:
        this.switch(value.block!);
        break;
      case Inst.Return:
        if (args.length > 0) this.typedOperand(args[0]);
        abbreviation = args.length > 0 ? short.result : short.end;
        break;
      case Inst.Unreachable:
        abbreviation = short.unreachable;
        break;
      default:
        this.byLayout(value, LAYOUTS[code]);
    }
    bits.record(code, this.looksAhead ? null : abbreviation);
  }

  private byLayout({ args, literals }: Value, layout: string | undefined): void {
    if (layout === undefined) throw new Error("an instruction is left that DXIL lacks");
    for (let i = 0; i < args.length; i++) {
      if (layout[i] === "t") this.typedOperand(args[i]);
      else this.operand(args[i]);
    }
    this.bits.pushAll(literals);
  }

  private call(call: Value): void {
    const { bits } = this;
    const { args } = call;
    const own = call.annotations === null ? undefined : notesOf(call, "call").at(0);
    bits.push(own?.attributes ?? 0).push((own?.flags ?? 0) | EXPLICIT_CALL_TYPE);
    bits.push(this.output.program.types.numberOf(args[0].type));
    if (!call.has(Flag.Debug)) {
      for (let i = 0; i < args.length; i++) this.operand(args[i]);
      return;
    }
    const [callee, ...values] = args;
    const nodes = [...notesOf(call, "debug")[0].operands];
    this.operand(callee);
    for (const type of callee.type.members) {
      const node = typeCodeOf(type) === TypeCode.Metadata ? nodes.shift()! : null;
      if (node === null) this.operand(values.shift()!);
      else bits.push(this.here - (this.locals.get(node) ?? this.metadata.get(node)!));
    }
  }

  /** LLVM wants one entry for each edge, and so several for a predecessor that has several. */
  private phi(phi: Value): void {
    const block = phi.block!;
    this.bits.push(this.output.typeOf(phi));
    for (const index of incomingOrder(phi)) {
      const predecessor = block.predecessors[index];
      for (const successor of predecessor.successors) {
        if (successor !== block) continue;
        this.bits.pushSigned(this.here - phi.args[index].slot);
        this.target(predecessor);
      }
    }
  }

  private switch({ terminator, successors, cases }: Block): void {
    const [selector] = terminator.args;
    this.bits.push(this.output.typeOf(selector));
    this.operand(selector);
    this.target(successors[0]);
    cases.forEach((bits, i) => {
      this.bits.push(this.output.program.module.constants.splat(selector.type, bits).slot);
      this.target(successors[i + 1]);
    });
  }
}

/** The records that are operands and then literals. An operand marked `t` brings its type if it is defined later. */
const LAYOUTS: Partial<Record<Inst, string>> = {
  [Inst.ExtractValue]: "t",
  [Inst.InsertValue]: "tt",
  [Inst.ExtractElement]: "tt",
  [Inst.InsertElement]: "t.t",
  [Inst.ShuffleVector]: "t..",
  [Inst.AtomicRmw]: "t.",
  [Inst.CompareExchange]: "tt.",
  [Inst.Fence]: "",
};

/** The positions of a phi's operands, in the input's order if it still has the same predecessors. */
function incomingOrder({ block, literals }: Value): Iterable<number> {
  const { predecessors } = block!;
  if (literals.length !== predecessors.length) return predecessors.keys();
  if (literals.length === 2) return literals[0] === predecessors[1].id ? SWAPPED : predecessors.keys();
  const positions = new Map(predecessors.map(({ id }, i) => [id, i]));
  return literals.every((id) => positions.has(id)) ? literals.map((id) => positions.get(id)!) : predecessors.keys();
}

const SWAPPED = [1, 0];

/** Lets each variable sink back under the instructions that preceded it in the input. */
function restoreVariables(func: Func): void {
  for (const variable of func.variables.reverse()) {
    let next = variable.next!;
    while (next.origin > 0 && next.origin < variable.origin && !next.isTerminator && !next.args.includes(variable))
      next = next.next!;
    func.entry.take(variable, next);
  }
}
