import { traceLane, WHOLE } from "../../analysis/lanes.js";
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

/** How to compute a column of scalars as one vector. */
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
  if (construct.type.kind !== Kind.Vector || construct.args.length !== construct.type.lanes) return;
  const plan = planOperation(construct.args, construct, 0, context);
  // The construct itself goes too.
  if (plan !== null && plan.saving + 1 > 0) context.replace("gather", construct, carryOut(plan, context));
}

function isLaneWise({ op, type, args }: Value): boolean {
  if (op === Op.Bitcast || op === Op.Select) return type.lanes === 1 && args.every((arg) => arg.type.lanes === 1);
  const { evaluate, evaluateSecond, uniform, arity } = operations[op];
  return evaluate !== null && evaluateSecond === null && (uniform === arity || (op >= Op.Shl && op <= Op.AShr));
}

function planOperation(column: readonly Value[], root: Value, depth: number, context: Context): Plan | null {
  const [sample] = column;
  if (depth > MAX_DEPTH || !isLaneWise(sample)) return null;
  for (const { op, uses, block, flags, args } of column) {
    // Another block may run more often, or less.
    if (op !== sample.op || uses > 1 || block !== root.block || ((flags ^ sample.flags) & KEPT_MARKS) !== 0)
      return null;
    if (!args.every((arg, i) => sameType(arg.type, sample.args[i].type))) return null;
  }
  const type = context.module.types.vector(sample.type, column.length);
  const operands: Plan[] = [];
  for (let i = 0; i < sample.args.length; i++) {
    const scalars = column.map(({ args }) => args[i]);
    const leaf = planLeaf(scalars, sample.op === Op.FMul && i === 1, context);
    const deeper = planOperation(scalars, root, depth + 1, context);
    if (leaf === null || !context.target.supports(sample.op, leaf.type)) return null;
    operands.push(deeper !== null && deeper.saving > leaf.saving ? deeper : leaf);
  }
  if (!context.target.supports(sample.op, type)) return null;
  const saving = operands.reduce((sum, operand) => sum + operand.saving, column.length - 1);
  return { type, saving, assembly: null, sample, operands };
}

/** `mayBeScalar`: the operation has a form that takes one scalar for all lanes, to which it will be simplified. */
function planLeaf(column: readonly Value[], mayBeScalar: boolean, { module, target }: Context): Plan | null {
  const [sample] = column;
  const type = module.types.vector(sample.type, column.length);
  if (!target.supports(Op.Construct, type)) return null;
  const plain: Assembly = { op: Op.Construct, args: [...column], literals: NO_LITERALS };
  if (
    mayBeScalar &&
    !sample.isConstant &&
    sample.op !== Op.Extract &&
    column.every((scalar) => sameValue(scalar, sample))
  ) {
    return { type, saving: 0, assembly: plain, sample, operands: [] };
  }
  const lanes = column.map((scalar) => traceLane(scalar, WHOLE));
  const assembly = assemble(type, lanes, module.constants) ?? plain;
  const freed = column.filter(
    (scalar) => scalar.op === Op.Extract && scalar.uses === 1 && !assembly.args.includes(scalar),
  );
  return { type, saving: freed.length - Number(assembly.op !== Op.Copy), assembly, sample, operands: [] };
}

function carryOut({ type, assembly, sample, operands }: Plan, context: Context): Value {
  if (assembly !== null) return build(assembly, type, context.builder);
  const args = operands.map((operand) => carryOut(operand, context));
  const gathered = context.builder.emit(sample.op, type, args);
  gathered.flags |= sample.flags & KEPT_MARKS;
  return gathered;
}
