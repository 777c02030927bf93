// Edits of the control-flow graph. Each keeps predecessors and phis in step with successors.
import { NO_CASES, type Block } from "./block.js";
import { emptyList, listOf } from "./lists.js";
import { Op } from "./op.js";
import { sameValue, type Value } from "./value.js";

/** What each of a block's phis receives along a new edge. */
export type Incoming = (phi: Value) => Value;

export function undefinedIncoming(phi: Value): Value {
  return phi.block!.func.module.constants.undef(phi.type);
}

/** Whatever arrives from `predecessor` today. */
export function incomingFrom(block: Block, predecessor: Block): Incoming {
  const index = block.predecessors.indexOf(predecessor);
  return (phi) => phi.args[index];
}

function addPredecessor(block: Block, predecessor: Block, incoming: Incoming): void {
  block.predecessors.push(predecessor);
  for (let phi = block.first; phi?.op === Op.Phi; phi = phi.next) phi.addArg(incoming(phi));
}

export function removePredecessor(block: Block, predecessor: Block): void {
  const { predecessors } = block;
  const index = predecessors.lastIndexOf(predecessor);
  if (index < 0) return;
  predecessors[index] = predecessors[predecessors.length - 1];
  predecessors.pop();
  for (let phi = block.first; phi?.op === Op.Phi; phi = phi.next) phi.removeArg(index);
}

export function setSuccessors(block: Block, successors: Block[], incoming: Incoming = undefinedIncoming): void {
  const [before, after] = [new Set(block.successors), new Set(successors)];
  for (const next of after) if (!before.has(next)) addPredecessor(next, block, incoming);
  for (const next of before) if (!after.has(next)) removePredecessor(next, block);
  block.successors = listOf(successors);
  block.func.flowChanged();
}

/** Gives the block a new terminator, in place of any that it has. */
export function terminate(block: Block, op: Op, args: Value[], successors: Block[], incoming?: Incoming): void {
  const { module } = block.func;
  const terminator = module.create(op, module.types.void, args);
  const old = block.last;
  terminator.location = old?.location ?? null;
  if (old?.isTerminator) old.erase();
  block.insert(terminator, null);
  block.cases = NO_CASES;
  setSuccessors(block, successors, incoming);
}

export function jump(block: Block, to: Block, incoming?: Incoming): void {
  terminate(block, Op.Jump, [], [to], incoming);
}

/** Makes the edges from `block` to `from` lead to `to`. */
export function redirect(block: Block, from: Block, to: Block, incoming?: Incoming): void {
  const successors = block.successors.map((next) => (next === from ? to : next));
  setSuccessors(block, successors, incoming);
}

function moveExits(from: Block, to: Block): void {
  to.successors = from.successors;
  to.cases = from.cases;
  from.successors = emptyList();
  for (const { predecessors } of to.successors) {
    const index = predecessors.lastIndexOf(from);
    if (index >= 0) predecessors[index] = to;
  }
  to.func.flowChanged();
}

/**
 * Moves `first` and what follows it to a new block, to which the old one jumps. A selection's header goes with its
 * branch. A loop's stays, since that is where the back edge leads.
 */
export function splitBlock(first: Value): Block {
  const block = first.block!;
  const tail = block.func.addBlock();
  for (let value: Value | null = first, next: Value | null; value !== null; value = next) {
    next = value.next;
    tail.take(value, null);
  }
  moveExits(block, tail);
  if (!block.isLoopHeader) [block.header, tail.header] = [null, block.header];
  else if (block.header!.continueTarget === block) block.header!.continueTarget = tail;
  jump(block, tail);
  block.terminator.location = first.location;
  return tail;
}

/** Appends the block's only successor, whose only predecessor it is. That is left empty, for `pruneBlocks` to drop. */
export function absorbSuccessor(block: Block): void {
  const [next] = block.successors;
  block.terminator.erase();
  for (let value = next.first; value !== null; value = next.first) {
    if (value.op === Op.Phi) {
      value.replaceUsesWith(value.args[0]);
      value.erase();
    } else {
      block.take(value, null);
    }
  }
  block.header ??= next.header;
  next.predecessors = emptyList();
  moveExits(next, block);
}

/** Routes the edges from `predecessors` through a new block, and returns it. */
export function gatherEdges(block: Block, predecessors: readonly Block[]): Block {
  const { module } = block.func;
  const gate = block.func.addBlock();
  const positions = new Map(block.predecessors.map((predecessor, i) => [predecessor, i]));
  const joined = new Map<Value, Value>();
  for (const phi of block.phis) {
    const args = predecessors.map((predecessor) => phi.args[positions.get(predecessor)!]);
    const differ = args.some((arg) => !sameValue(arg, args[0]));
    joined.set(phi, differ ? module.create(Op.Phi, phi.type, args) : (args[0] ?? undefinedIncoming(phi)));
  }
  for (const predecessor of predecessors) redirect(predecessor, block, gate);
  for (const value of joined.values()) if (value.op === Op.Phi && value.block === null) gate.insert(value, null);
  jump(gate, block, (phi) => joined.get(phi)!);
  return gate;
}
