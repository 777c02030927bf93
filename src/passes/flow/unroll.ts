import { MAX_ALIGNMENT } from "../../analysis/addresses.js";
import { LoopHint, type Block, type Header } from "../../ir/block.js";
import { Cloner } from "../../ir/clone.js";
import { gatherEdges, incomingFrom, jump, redirect, terminate } from "../../ir/edges.js";
import { evaluate } from "../../ir/evaluate.js";
import { Flag } from "../../ir/flags.js";
import type { Func } from "../../ir/function.js";
import { Op } from "../../ir/op.js";
import type { Value } from "../../ir/value.js";
import { substitute, type Context } from "../context.js";
import { walksFragments } from "../memory/coalesce/loops.js";
import { Change, type FunctionPass } from "../pass.js";
import { takenSuccessor } from "./branches.js";
import { arrivals, canBreak, isLastStep, latchOf, openBreakable } from "./structure.js";

/** The most instructions that one loop may become. */
export const MAX_UNROLLED = 1024;
/** The most instructions that may take part in deciding when a loop ends. */
const MAX_COUNTING = 32;
/** The most instructions in a loop that is unrolled, though unmarked, so that its narrow accesses can merge. */
const MAX_COPYING = 16;

export const unrollLoops: FunctionPass = {
  name: "unroll-loops",
  summary: `Fully unrolls innermost constant-trip loops marked Unroll, up to ${MAX_UNROLLED} instructions each`,
  scope: "function",
  needs: Change.Values | Change.Flow,
  makes: Change.All,
  run(func, context) {
    if (!func.flow.cyclic || !context.target.structured) return;
    const loops = innermostLoops(func).flatMap((blocks) => plan(blocks, context) ?? []);
    for (const loop of loops) context.rewriting("unroll", [loop.exit.terminator], () => unroll(loop));
  },
};

interface CountedLoop {
  /** In order, the header first. */
  readonly blocks: Block[];
  readonly latch: Block;
  /** The one block that leaves the loop. Every trip passes through it. */
  readonly exit: Block;
  /** How often the back edge is taken. */
  readonly trips: number;
  /** Set if the body has `continue`s, which become breaks from a switch that opens after this block. */
  readonly beforeBody: Block | null;
  /** The construct, if any, whose merge or continue target is the header. */
  readonly namedBy: Header | null;
}

function innermostLoops(func: Func): Block[][] {
  const { order } = func.flow;
  const headers = order.filter((block) => block.isLoopHeader);
  return headers.flatMap((header, i) => {
    const end = header.header!.merge.index;
    return header.reachable && (headers[i + 1]?.index ?? end) >= end ? [order.slice(header.index, end)] : [];
  });
}

function plan(blocks: Block[], context: Context): CountedLoop | null {
  const [header] = blocks;
  const { merge, loopHint } = header.header!;
  const continueTarget = header.header!.continueTarget!;
  const { constructs } = header.func;
  const latch = latchOf(header);
  const [exit, ...otherExits] = arrivals(merge);
  if (
    loopHint === LoopHint.DontUnroll ||
    exit === undefined ||
    otherExits.length > 0 ||
    header.predecessors.length !== 2
  )
    return null;
  if (exit.terminator.op !== Op.Branch || !latch.reachable || !exit.dominates(latch)) return null;
  if (constructs.within(exit)!.header !== header || (exit !== header && header.terminator.op !== Op.Jump)) return null;

  const continues = continueTarget === header ? [] : arrivals(continueTarget);
  const runsStraight =
    continues.length === 0 || (continues.length === 1 && isLastStep(continues[0], header, constructs));
  if (!runsStraight && !canBreak(continues, constructs)) return null;

  let size = 0;
  for (const block of blocks)
    for (let value = block.body; value !== block.last; value = value.next!) size += Number(!value.has(Flag.Debug));
  // A body that runs at most once needs no copy, so no hint either.
  const copiesFree = Number(exit === header && exit !== latch);
  const wanted = loopHint === LoopHint.Unroll && context.settings.preset !== "size" && !isTreeReduction(blocks, latch);
  const mayMerge =
    !wanted && context.settings.preset !== "size" && size <= MAX_COPYING && walksFragments(blocks, latch, context);
  const fitting = Math.floor(Math.min(MAX_UNROLLED, context.growthLeft) / Math.max(size, 1));
  const limit = wanted ? fitting : mayMerge ? Math.min(fitting, MAX_ALIGNMENT) : 0;
  const trips = countTrips(header, latch, exit, Math.max(limit, copiesFree), context);
  if (trips === Infinity && wanted) {
    context.missed(
      exit.terminator,
      `unrolled, the loop would exceed ${MAX_UNROLLED} instructions`,
      "Its Unroll hint stays for the driver.",
    );
  }
  if (trips === null || trips === Infinity) return null;
  context.growthLeft -= trips * size;
  const beforeBody = runsStraight ? null : exit.index < continueTarget.index ? exit : header;
  const around = constructs.around(header)?.header.header;
  const namedBy = constructs.headerMergingAt(header)?.header ?? (around?.continueTarget === header ? around : null);
  return { blocks, latch, exit, trips, beforeBody, namedBy };
}

/**
 * A counter that halves or doubles, and a barrier on each trip. Waiting outweighs the test that unrolling would save,
 * and RADV, which leaves such loops rolled, makes up to twice the code of them once they are not.
 */
function isTreeReduction(blocks: readonly Block[], latch: Block): boolean {
  const [header] = blocks;
  const isScaled = (phi: Value): boolean => {
    const { op, args } = incomingFrom(header, latch)(phi);
    return SCALING.includes(op) && args.includes(phi) && args.some((arg) => arg.isConstant);
  };
  return header.phis.some(isScaled) && blocks.some(synchronizes);
}

const SCALING = [Op.Mul, Op.UDiv, Op.SDiv, Op.Shl, Op.LShr, Op.AShr];

function synchronizes(block: Block): boolean {
  for (let value = block.first; value !== null; value = value.next)
    if (value.op === Op.Opaque && value.has(Flag.Convergent) && value.has(Flag.Writes)) return true;
  return false;
}

/** Runs the part of the loop that decides its exit. Null if that is not constant, and Infinity past `limit` trips. */
function countTrips(header: Block, latch: Block, exit: Block, limit: number, context: Context): number | null {
  const back = header.predecessors.indexOf(latch);
  const [condition] = exit.terminator.args;
  const phis = new Set<Value>();
  const steps = new Set<Value>();
  const collect = (value: Value, depth: number): boolean => {
    if (value.isConstant || phis.has(value) || steps.has(value)) return true;
    if (value.block === null || value.block.index < header.index || depth > MAX_COUNTING) return false;
    if (value.op === Op.Phi)
      return value.block === header && value.args[1 - back].isConstant && phis.add(value).size > 0;
    if (value.op < Op.Add || value.op > Op.Copy || !value.args.every((arg) => collect(arg, depth + 1))) return false;
    return steps.add(value).size <= MAX_COUNTING;
  };
  if (!collect(condition, 0)) return null;
  for (const phi of phis) if (!collect(phi.args[back], 0)) return null;

  const known = new Map([...phis].map((phi) => [phi, phi.args[1 - back]]));
  const valueOf = (value: Value): Value => known.get(value) ?? value;
  for (let trips = 0; trips <= limit; trips++) {
    for (const step of steps) {
      known.set(
        step,
        evaluate(context.module, step, step.args.map(valueOf)) ?? context.module.constants.undef(step.type),
      );
    }
    if (valueOf(condition).op !== Op.Const) return null;
    if (takenSuccessor(exit, valueOf(condition)) === header.header!.merge) return trips;
    for (const [phi, next] of [...phis].map((each) => [each, valueOf(each.args[back])])) known.set(phi, next);
  }
  return Infinity;
}

/** Puts a copy before the loop for each trip. The loop itself then stands for the last, partial one. */
function unroll(loop: CountedLoop): Value[] {
  const { latch, exit, trips } = loop;
  const [header] = loop.blocks;
  const { merge } = header.header!;
  const blocks = loop.beforeBody === null ? loop.blocks : wrapBody(loop.blocks, loop.beforeBody);
  const onward = exit.successors.find((next) => next !== merge) ?? header;
  const { phis } = header;
  const entry = header.predecessors.find((block) => block !== latch)!;
  const backValues = phis.map(incomingFrom(header, latch));
  let values = phis.map(incomingFrom(header, entry));
  header.header = null;

  const heads: Block[] = [];
  const ends: Block[] = [];
  for (let trip = 0; trip < trips; trip++) {
    const cloner = new Cloner();
    phis.forEach((phi, i) => cloner.map(phi, values[i]));
    heads.push(cloner.clone(blocks, header.func)[0]);
    ends.push(cloner.block(latch));
    values = backValues.map((value) => cloner.value(value));
    jump(cloner.block(exit), cloner.block(onward));
  }
  phis.forEach((phi, i) => substitute(phi, values[i]));
  for (const phi of phis) phi.erase();

  jump(exit, merge);
  if (latch !== exit) terminate(latch, Op.Unreachable, [], []);
  heads.push(header);
  if (trips > 0) redirect(entry, header, heads[0]);
  if (loop.namedBy?.merge === header) loop.namedBy.merge = heads[0];
  else if (loop.namedBy !== null) loop.namedBy.continueTarget = heads[0];
  ends.forEach((end, trip) => jump(end, heads[trip + 1]));
  return [exit.terminator];
}

function wrapBody(blocks: readonly Block[], beforeBody: Block): Block[] {
  const { merge, continueTarget } = blocks[0].header!;
  const first = beforeBody.successors.find((next) => next !== merge)!;
  const opening = gatherEdges(first, [beforeBody]);
  const closing = gatherEdges(continueTarget!, [...continueTarget!.predecessors]);
  openBreakable(opening, closing);
  return blocks.flatMap((block) =>
    block === first ? [opening, block] : block === continueTarget ? [closing, block] : [block],
  );
}
