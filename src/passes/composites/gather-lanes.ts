import { isNonNegative } from "../../analysis/known-bits.js";
import { traceLane, traceLanes, WHOLE } from "../../analysis/lanes.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { operations } from "../../ir/operations.js";
import { Kind, sameType, type Type } from "../../ir/types.js";
import { NO_LITERALS, sameValue, type Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import type { Peephole } from "../pass.js";
import { assemble, build, type Assembly } from "./vectors.js";

const MAX_DEPTH = 8;
const KEPT_MARKS = Flag.Precise | Flag.RelaxedPrecision;

export const gatherLanes: Peephole = {
  name: "gather-lanes",
  summary: "Turns the same operation on each lane of a vector into one vector operation",
  scope: "instruction",
  ops: [Op.Construct],
  start: (_, context) => ({ visit: (value) => visit(value, context) }),
};

/** How to compute a column of scalars, or of short vectors, as one vector. */
interface Plan {
  readonly type: Type;
  /** Instructions freed, less instructions built. */
  readonly saving: number;
  /** A leaf has an assembly. Otherwise `sample` is one of the operations that become one, over `operands`. */
  readonly assembly: Assembly | null;
  readonly sample: Value;
  readonly operands: readonly Plan[];
}

function visit(construct: Value, context: Context): void {
  if (construct.type.kind !== Kind.Vector || construct.args.length < 2) return;
  const plan = planOperation(construct.args, construct, 0, context);
  // The construct itself goes too.
  if (plan !== null && plan.saving + 1 > 0) context.replace("gather", construct, carryOut(plan, context));
}

function isLaneWise({ op, type, args }: Value): boolean {
  if (op === Op.Bitcast || op === Op.Select) return type.bits > 0 && args[0].type.lanes === type.lanes;
  const { evaluate, evaluateSecond, uniform, arity } = operations[op];
  return evaluate !== null && evaluateSecond === null && (uniform === arity || (op >= Op.Shl && op <= Op.AShr));
}

/** Could `value` be one part of the vector form of `sample`? */
function isAlike(value: Value, sample: Value): boolean {
  const { op, args, flags } = value;
  const isSameOperation = op === sample.op || (op === Op.SToF && sample.op === Op.UToF && isNonNegative(args[0]));
  if (!isSameOperation || !isLaneWise(value) || ((flags ^ sample.flags) & KEPT_MARKS) !== 0) return false;
  return args.every((arg, i) => sameType(arg.type.scalar, sample.args[i].type.scalar));
}

function planOperation(column: readonly Value[], root: Value, depth: number, context: Context): Plan | null {
  if (depth > MAX_DEPTH || !isLaneWise(column[0])) return null;
  if (column[0].op === Op.Select && !context.costs.gathersTests) return null;
  const sample = column.find(({ op }) => op === Op.UToF) ?? column[0];
  // Another block may run more often, or less.
  if (!column.every((value) => value.uses === 1 && value.block === root.block && isAlike(value, sample))) return null;

  const type = context.module.types.vector(sample.type.scalar, root.type.lanes);
  const operands: Plan[] = [];
  for (let i = 0; i < sample.args.length; i++) {
    const parts = column.map(({ args }) => args[i]);
    const leaf = planLeaf(parts, type.lanes, sample.op === Op.FMul && i === 1, context);
    if (leaf === null || !context.target.supports(sample.op, leaf.type)) return null;
    const deeper = planOperation(parts, root, depth + 1, context);
    operands.push(deeper !== null && deeper.saving > leaf.saving ? deeper : leaf);
  }
  if (!context.target.supports(sample.op, type)) return null;
  const saving = operands.reduce((sum, operand) => sum + operand.saving, column.length - 1);
  return { type, saving, assembly: null, sample, operands };
}

/** `mayBeScalar`: the operation has a form that takes one scalar for all lanes, to which it will be simplified. */
function planLeaf(
  column: readonly Value[],
  lanes: number,
  mayBeScalar: boolean,
  { module, target }: Context,
): Plan | null {
  const [sample] = column;
  const type = module.types.vector(sample.type.scalar, lanes);
  if (!target.supports(Op.Construct, type)) return null;
  const plain: Assembly = { op: Op.Construct, args: [...column], literals: NO_LITERALS };
  const isSplat = column.length === lanes && column.every((scalar) => sameValue(scalar, sample));
  if (mayBeScalar && isSplat && !sample.isConstant && sample.op !== Op.Extract) {
    return { type, saving: 0, assembly: plain, sample, operands: [] };
  }
  const traced = column.flatMap((part) => (part.type.lanes === 1 ? [traceLane(part, WHOLE)] : traceLanes(part)));
  const assembly = assemble(type, traced, module.constants) ?? plain;
  const isFreed = (part: Value): boolean =>
    (part.op === Op.Extract || part.op === Op.Shuffle) && part.uses === 1 && !assembly.args.includes(part);
  return {
    type,
    saving: column.filter(isFreed).length - Number(assembly.op !== Op.Copy),
    assembly,
    sample,
    operands: [],
  };
}

function carryOut({ type, assembly, sample, operands }: Plan, context: Context): Value {
  if (assembly !== null) return build(assembly, type, context.builder);
  const args = operands.map((operand) => carryOut(operand, context));
  const gathered = context.builder.emit(sample.op, type, args);
  gathered.flags |= sample.flags & KEPT_MARKS;
  return gathered;
}
