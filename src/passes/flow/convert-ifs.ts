import { isSpeculatable } from "../../analysis/effects.js";
import type { Block } from "../../ir/block.js";
import { absorbSuccessor, incomingFrom, jump, setSuccessors } from "../../ir/edges.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { sameValue, type Value } from "../../ir/value.js";
import { substitute, type Context } from "../context.js";
import { Change, type FunctionPass } from "../pass.js";

/** The most scalar operations that may run needlessly. A branch that lanes disagree on costs about as much. */
const MAX_SPECULATED = 8;

export const convertIfs: FunctionPass = {
  name: "convert-ifs",
  summary: "Turns small branches without effects into selects",
  scope: "function",
  needs: Change.All,
  makes: Change.All,
  run(func, context) {
    const { order } = func.flow;
    const named = new Set(
      context.target.structured
        ? []
        : order.flatMap(({ header }) => (header ? [header.merge, header.continueTarget] : [])),
    );
    for (let block of order) {
      // A converted block holds the branch that followed it, or else may be a whole arm of the branch before it.
      while (block.last !== null && isDiamond(block, named, context) && convert(block, named, context)) {
        if (block.terminator.op === Op.Jump && block.predecessors.length === 1) [block] = block.predecessors;
      }
    }
  },
};

/** Roughly how many machine operations it takes; Infinity if it may not run early. */
function speculationCost(value: Value): number {
  const { op, type } = value;
  if (value.has(Flag.Debug)) return op === Op.DebugValue ? 0 : Infinity;
  if (!isSpeculatable(value)) return Infinity;
  if (op === Op.Access || (op >= Op.Bitcast && op <= Op.Shuffle)) return 0;
  const isSlow =
    op === Op.Opaque ||
    (op >= Op.UDiv && op <= Op.SMod) ||
    (op >= Op.FDiv && op <= Op.FMod) ||
    (op >= Op.Sqrt && op <= Op.Cos);
  return (type.lanes || MAX_SPECULATED) * (isSlow ? 4 : 1);
}

function isArm(block: Block): boolean {
  return block.predecessors.length === 1 && block.terminator.op === Op.Jump && block.header === null;
}

function joinOf({ header, successors }: Block): Block {
  return header?.merge ?? (isArm(successors[0]) ? successors[0].successors[0] : successors[0]);
}

/** Or a triangle. `named` has the blocks that hints refer to, where control flow is not structured. */
function isDiamond(block: Block, named: ReadonlySet<Block | null>, context: Context): boolean {
  const { terminator, successors, header } = block;
  if (terminator.op !== Op.Branch || block.isLoopHeader || header?.dontFlatten) return false;
  if (successors[0] === successors[1] || (context.target.structured && header === null)) return false;
  const join = joinOf(block);
  for (const arm of successors) {
    if (arm !== join && (!isArm(arm) || arm.successors[0] !== join || named.has(arm))) return false;
  }
  return join.predecessors.length === 2 && join !== block;
}

function convert(block: Block, named: ReadonlySet<Block | null>, context: Context): boolean {
  const { terminator, successors, header } = block;
  const join = joinOf(block);
  const arms = successors.filter((next) => next !== join);
  let cost = 0;
  for (const arm of arms) {
    for (let value = arm.first!; value !== arm.last; value = value.next!) {
      if ((cost += speculationCost(value)) > MAX_SPECULATED) return false;
    }
  }
  const { phis } = join;
  if (!phis.every(({ type }) => context.target.supports(Op.Select, type))) return false;

  context.rewriting("select", [terminator, ...phis], () => flatten(block, arms, join, context));
  if (header !== null || !named.has(join)) absorbSuccessor(block);
  return true;
}

function flatten(block: Block, arms: readonly Block[], join: Block, context: Context): Value[] {
  const { terminator, successors } = block;
  const [whenTrue, whenFalse] = successors.map((next) => incomingFrom(join, next === join ? block : next));
  for (const arm of arms) {
    for (let value = arm.first!; value !== arm.last; value = arm.first!) {
      // What a variable holds on one path is not known on both.
      if (value.op === Op.DebugValue) context.target.debug.withdraw(value);
      block.take(value, terminator);
    }
  }
  const builder = context.builder.before(terminator);
  const selects = join.phis.map((phi) => {
    const [a, b] = [whenTrue(phi), whenFalse(phi)];
    const select = sameValue(a, b) ? a : builder.emit(Op.Select, phi.type, [terminator.args[0], a, b]);
    if (select !== a) select.flags |= phi.flags & Flag.RelaxedPrecision;
    substitute(phi, select);
    phi.erase();
    return select;
  });
  block.header = null;
  jump(block, join);
  for (const arm of arms) {
    setSuccessors(arm, []);
    arm.terminator.erase();
  }
  return selects;
}
