// A function's blocks, its control flow, and what is attached to its instructions.
import { selectionHeader, type Block } from "../../ir/block.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { checkLimit, MAX_ID_BOUND } from "../../ir/limits.js";
import { listOf } from "../../ir/lists.js";
import { Op } from "../../ir/op.js";
import { Kind } from "../../ir/types.js";
import { freshMark, type Value } from "../../ir/value.js";
import type { Records } from "../bitstream/records.js";
import { BlockId, Inst } from "../codes.js";
import type { Metadata } from "../metadata.js";
import { addNote, nameOf, type DebugLocation, type Owner } from "../notes.js";
import { readConstants } from "./constants.js";
import { InstructionReader } from "./instructions.js";
import { declareMetadata, readMetadata } from "./metadata.js";
import type { Scope } from "./scope.js";
import { readSymbols } from "./symbols.js";

const FLATTEN_HINT = 2;

export class FunctionReader {
  private readonly instructions: InstructionReader;
  private records!: Records;
  private func!: Func;
  /** In the input's order, by which attachments name them. */
  private body: Value[] = [];
  /** Each with its record's position, and its own number. */
  private phis: [phi: Value, record: number, number: number][] = [];

  constructor(private readonly scope: Scope) {
    this.instructions = new InstructionReader(scope);
  }

  read(records: Records, func: Func): void {
    const { scope } = this;
    const { values, metadata, module } = scope;
    const [moduleValues, moduleMetadata] = [values.length, metadata.length];
    this.records = this.instructions.records = records;
    this.func = func;
    this.body = [];
    this.phis = [];

    // Many functions can share one long signature, so their parameters are not bounded by the file's size.
    checkLimit("The number of values", module.nextId + func.value.type.members.length, MAX_ID_BOUND);
    for (const type of func.value.type.members) {
      const parameter = module.create(Op.Parameter, type, null);
      func.parameters.push(parameter);
      values.push(parameter);
    }
    for (const block of records.within(BlockId.Constants)) readConstants(block, scope);
    const locals = records.within(BlockId.Metadata);
    for (const block of locals) declareMetadata(block, scope);
    this.readBody();
    this.instructions.checkForwardReferences();
    this.connectBlocks();
    locals.reduce((first, block) => readMetadata(block, scope, first), moduleMetadata);
    // Only debug intrinsics may refer to a function's own metadata.
    metadata.length = moduleMetadata;
    for (const block of records.within(BlockId.Attachments)) while (block.advance()) this.readAttachments(block);
    readSymbols(records, scope, func.blocks);
    this.numberAsListed();
    this.gatherVariables();
    values.length = moduleValues;
  }

  private readBody(): void {
    const { records, func, body, instructions } = this;
    const count = records.advance() && records.code === Inst.DeclareBlocks ? records.next() : 0;
    if (count === 0 || count >= records.block.records.length) records.fail(`it cannot have ${count} blocks`);
    for (let i = 0; i < count; i++) func.addBlock();

    let current = 0;
    let location: DebugLocation | null = null;
    while (records.advance()) {
      if (records.code === Inst.Location || records.code === Inst.SameLocation) {
        if (records.code === Inst.Location) location = this.readLocation();
        (body.at(-1) ?? records.fail("a location comes before any instruction")).location = location;
        continue;
      }
      if (current === count) records.fail("an instruction follows the last block");
      const block = func.blocks[current];
      const value = this.readInstruction(block);
      value.origin = records.byteOffset;
      block.insert(value, null);
      body.push(value);
      if (value.type.kind !== Kind.Void) instructions.define(value);
      else if (value.isTerminator) current++;
    }
    if (current < count) records.fail("the function ends inside a block");
  }

  private readLocation(): DebugLocation {
    const { records, scope } = this;
    const [line, column] = [records.next(), records.next()];
    scope.program.hasDebugCode = true;
    return { markers: [], line, column, scope: scope.optionalNode(records), inlinedAt: scope.optionalNode(records) };
  }

  private target(): Block {
    return this.records.lookUp(this.func.blocks, this.records.next(), "block");
  }

  private readInstruction(block: Block): Value {
    const { records, scope, instructions } = this;
    const { module } = scope;
    const { types } = module;
    switch (records.code as Inst) {
      case Inst.Phi: {
        const phi = module.create(Op.Phi, scope.type(records), null);
        this.phis.push([phi, records.index, scope.values.length]);
        return phi;
      }
      case Inst.Return:
        return module.create(Op.Return, types.void, records.left > 0 ? [instructions.operand()] : null);
      case Inst.Unreachable:
        return module.create(Op.Unreachable, types.void, null);
      case Inst.Branch:
        block.successors = listOf(records.left === 1 ? [this.target()] : [this.target(), this.target()]);
        if (block.successors.length === 1) return module.create(Op.Jump, types.void, null);
        return module.create(Op.Branch, types.void, [instructions.operandOf(types.bool)]);
      case Inst.Switch:
        return this.readSwitch(block);
      default:
        return instructions.read(block === this.func.entry);
    }
  }

  private readSwitch(block: Block): Value {
    const { records, scope } = this;
    const selector = this.instructions.operandOf(scope.type(records));
    const cases = [];
    block.successors = listOf([this.target()]);
    while (records.left > 0) {
      const constant = scope.value(records, records.next(), selector.type);
      cases.push(constant.op === Op.Const ? constant.bits : records.fail("a case is not a constant"));
      block.successors.push(this.target());
    }
    block.cases = cases;
    return scope.module.create(Op.Switch, scope.module.types.void, [selector]);
  }

  private connectBlocks(): void {
    for (const block of this.func.blocks) {
      for (const { predecessors } of block.successors) if (predecessors.at(-1) !== block) predecessors.push(block);
    }
    for (const [phi, record, number] of this.phis) this.readIncoming(phi, record, number);
  }

  /** A phi keeps the ids of its blocks as `literals`, so that it is written in the order in which it came. */
  private readIncoming(phi: Value, record: number, number: number): void {
    const { records, scope } = this;
    const { predecessors } = phi.block!;
    const leadsHere = freshMark();
    predecessors.forEach((predecessor, i) => {
      predecessor.terminator.mark = leadsHere;
      predecessor.terminator.slot = i;
    });
    records.seek(record);
    records.next();
    const args = new Array<Value>(predecessors.length).fill(phi);
    const order: number[] = [];
    while (records.left > 0) {
      const distance = records.next();
      const value = scope.value(records, number - (distance & 1 ? -(distance >>> 1) : distance >>> 1), phi.type);
      const { terminator, id } = this.target();
      if (terminator.mark === leadsHere) {
        // A switch may have several edges to one block, which the IR counts as one.
        terminator.mark = -leadsHere;
        args[terminator.slot] = value;
        order.push(id);
      } else if (terminator.mark !== -leadsHere || args[terminator.slot] !== value) {
        records.fail("it has a value for an edge that does not exist");
      }
    }
    if (order.length < predecessors.length) records.fail("it lacks a value for one of its block's predecessors");
    phi.initArgs(args);
    phi.literals = order;
  }

  private readAttachments(records: Records): void {
    const { attachmentKeys } = this.scope.program;
    const owner = records.left % 2 === 0 ? this.func.value : records.lookUp(this.body, records.next(), "instruction");
    while (records.left > 0) {
      const key = records.next();
      const node = records.lookUp(this.scope.metadata, records.next(), "metadata");
      addNote(owner, { kind: "attachment", key, node });
      if (key === attachmentKeys.get("dx.precise")) owner.flags |= Flag.Precise;
      else if (key === attachmentKeys.get("dx.nonuniform")) owner.flags |= Flag.NonUniform;
      else if (key === attachmentKeys.get("dx.controlflow.hints")) applyHint(owner, node);
    }
  }

  private numberAsListed(): void {
    const { listed } = this.scope.program;
    while (listed.length < this.scope.module.nextId) listed.push(-1);
    let count = 0;
    const number = (owner: Owner & { id: number }): void => {
      if (nameOf(owner) === undefined) listed[owner.id] = count++;
    };
    this.func.parameters.forEach(number);
    for (const block of this.func.blocks) {
      number(block);
      for (let value = block.first; value !== null; value = value.next)
        if (value.type.kind !== Kind.Void) number(value);
    }
  }

  /** The IR wants variables first. The writer puts them back. */
  private gatherVariables(): void {
    const { entry } = this.func;
    let rest = entry.first!;
    while (rest.op === Op.Variable) rest = rest.next!;
    for (let value = rest.next, next: Value | null; value !== null; value = next) {
      next = value.next;
      if (value.op === Op.Variable) entry.take(value, rest);
    }
  }
}

/** A hint names no merge block, so its header names the block itself. */
function applyHint({ block, isTerminator }: Value, hint: Metadata): void {
  if (isTerminator && hint.integer(2) !== FLATTEN_HINT)
    block!.header = { ...selectionHeader(block!), dontFlatten: true };
}
