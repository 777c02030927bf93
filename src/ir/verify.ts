import type { Block } from "./block.js";
import { Flag } from "./flags.js";
import type { Func } from "./function.js";
import type { Module } from "./module.js";
import { Op } from "./op.js";
import { isWellTyped } from "./typing.js";
import { freshMark, type Value } from "./value.js";

/** The IR breaks one of its own rules. Straight after reading, that is the input's fault; later, a pass's. */
export class InvalidIr extends Error {
  constructor(
    readonly value: Value,
    message: string,
  ) {
    super(message);
  }
}

export function verifyModule(module: Module): void {
  for (const global of module.globals) checkTypes(global);
  for (const func of module.functions) if (func.blocks.length > 0) verifyFunction(func);
}

export function verifyFunction(func: Func): void {
  const { order } = func.flow;
  if (func.entry.predecessors.length > 0) {
    throw new InvalidIr(func.entry.predecessors[0].terminator, "it branches to the function's first block");
  }
  const defined = freshMark();
  for (const parameter of func.parameters) parameter.mark = defined;
  for (const block of func.blocks) verifyBlock(block, defined);
  for (const block of order) verifyEdges(block);
  func.module.target.verify(func);
}

function checkTypes(value: Value): void {
  if (!isWellTyped(value)) throw new InvalidIr(value, "its operands do not have the number and types that it needs");
}

function verifyBlock(block: Block, defined: number): void {
  for (let value = block.first; value !== null; value = value.next) {
    checkTypes(value);
    if (value.isTerminator !== (value.next === null)) throw new InvalidIr(value, "a block must end in one terminator");
    if (value.op === Op.Phi) {
      verifyPhi(value, block, defined);
    } else {
      if (value.op === Op.Variable) verifyVariable(value, block);
      for (let i = 0; i < value.args.length; i++) {
        const arg = value.args[i];
        if (arg.block === block ? arg.mark !== defined : !isAvailable(arg, block, value, defined)) {
          throw new InvalidIr(value, `%${arg.id} is not defined on every path to this use`);
        }
      }
    }
    value.mark = defined;
  }
}

function verifyVariable(variable: Value, block: Block): void {
  let previous = variable.previous;
  while (previous?.has(Flag.Debug)) previous = previous.previous;
  if (block !== block.func.entry || (previous !== null && previous.op !== Op.Variable)) {
    throw new InvalidIr(variable, "variables must come first in a function");
  }
}

function verifyPhi(phi: Value, block: Block, defined: number): void {
  if (phi.previous !== null && phi.previous.op !== Op.Phi) throw new InvalidIr(phi, "phis must come first in a block");
  if (phi.args.length !== block.predecessors.length)
    throw new InvalidIr(phi, "it needs one value for each predecessor");
  for (let i = 0; i < phi.args.length; i++) {
    if (!isAvailable(phi.args[i], block.predecessors[i], phi, defined)) {
      throw new InvalidIr(phi, `%${phi.args[i].id} is not defined on every path to its edge`);
    }
  }
}

/** May `user` refer to `value` by the end of `block`? */
function isAvailable(value: Value, block: Block, user: Value, defined: number): boolean {
  const home = value.block;
  if (home !== null) return home.func === block.func && (!block.reachable || (home.reachable && home.dominates(block)));
  if (value.op === Op.Parameter) return value.mark === defined;
  if (value.op === Op.TypeDeclaration) return user.op === Op.Opaque || user.has(Flag.Debug);
  return !value.has(Flag.Erased);
}

function verifyEdges(block: Block): void {
  const { terminator, successors } = block;
  const { op } = terminator;
  const expected = op === Op.Jump ? 1 : op === Op.Branch ? 2 : op === Op.Switch ? block.cases.length + 1 : 0;
  if (successors.length !== expected) throw new InvalidIr(terminator, "it has the wrong number of targets");
  for (const successor of successors) {
    if (block.reachable && !successor.reachable) throw new InvalidIr(terminator, "it enters a construct from its end");
  }
}
