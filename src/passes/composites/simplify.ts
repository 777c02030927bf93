import { splatLane, traceLane, traceLanes, WHOLE } from "../../analysis/lanes.js";
import { pathTo } from "../../ir/builder.js";
import { constantIndex } from "../../ir/constants.js";
import { Flag } from "../../ir/flags.js";
import { Op } from "../../ir/op.js";
import { Kind, sameType } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import type { Context } from "../context.js";
import type { Peephole } from "../pass.js";
import { simplifyAggregate, simplifyPartOfAggregate } from "./aggregates.js";
import { assemble, build } from "./vectors.js";

export const simplifyComposites: Peephole = {
  name: "simplify-composites",
  summary: "Sees through constructs, extracts, inserts and shuffles, and joins access chains",
  scope: "instruction",
  ops: [
    Op.Construct,
    Op.Extract,
    Op.Insert,
    Op.Shuffle,
    Op.ExtractDynamic,
    Op.InsertDynamic,
    Op.Relayout,
    Op.Access,
    Op.FMul,
    Op.Select,
  ],
  start: (_, context) => ({ visit: (value) => visit(value, context) }),
};

function visit(value: Value, context: Context): void {
  const { op, type, args } = value;
  if (op === Op.Access) joinChains(value, context);
  else if (op === Op.FMul || op === Op.Select) dropSplat(value, context);
  else if (op === Op.ExtractDynamic || op === Op.InsertDynamic) fixLane(value, context);
  else if (op === Op.Extract && args[0].type.kind === Kind.Vector) extractLane(value, context);
  else if (op === Op.Extract) simplifyPartOfAggregate(value, context);
  else if (type.kind === Kind.Vector && op !== Op.Relayout) reassemble(value, context);
  else simplifyAggregate(value, context);
}

function joinChains(chain: Value, context: Context): void {
  const [base] = chain.args;
  if (chain.args.length === 1 && chain.type === base.type) return context.replace("empty-chain", chain, base);
  if (base.op !== Op.Access) return;
  const joined = context.builder.emit(Op.Access, chain.type, [...base.args, ...chain.args.slice(1)]);
  if (base.code === chain.code) joined.code = chain.code;
  joined.flags |= base.flags & Flag.NonUniform;
  context.replace("join-chains", chain, joined);
}

function fixLane(value: Value, context: Context): void {
  const { builder } = context;
  const [vector, part] = value.args;
  const lane = constantIndex(value.args[value.args.length - 1]);
  if (lane < 0 || lane >= vector.type.lanes) return;
  const isExtract = value.op === Op.ExtractDynamic;
  context.replace(
    "constant-lane",
    value,
    isExtract ? builder.extract(vector, pathTo(lane)) : builder.insertPart(vector, pathTo(lane), part),
  );
}

function extractLane(extract: Value, context: Context): void {
  const { builder, module } = context;
  const [vector] = extract.args;
  if (vector.op < Op.Construct || vector.op > Op.Shuffle) return;
  if (vector.op === Op.Extract) return simplifyPartOfAggregate(extract, context);
  const lane = traceLane(vector, extract.literals[0]);
  if (lane?.source === vector) return;
  const scalar =
    lane === null
      ? module.constants.undef(extract.type)
      : builder.extract(lane.source, lane.index === WHOLE ? [] : pathTo(lane.index));
  context.replace("see-through", extract, scalar);
}

/** An operand that only moves lanes, and that the new form does without. */
function bypasses(args: readonly Value[], old: Value): boolean {
  return old.args.some((arg) => arg.op >= Op.Construct && arg.op <= Op.Shuffle && !args.includes(arg));
}

function reassemble(vector: Value, context: Context): void {
  if (vector.type.bits === 0) return;
  const assembly = assemble(vector.type, traceLanes(vector), context.module.constants);
  if (assembly === null || (assembly.op !== Op.Copy && !bypasses(assembly.args, vector))) return;
  if (assembly.op !== Op.Copy && !context.target.supports(assembly.op, vector.type)) return;
  context.replace(
    assembly.op === Op.Shuffle ? "one-shuffle" : "reassemble",
    vector,
    build(assembly, vector.type, context.builder),
  );
}

/** Some operations take a scalar in place of a vector that is filled with it. */
function dropSplat(value: Value, context: Context): void {
  const { op, type, args } = value;
  if (type.kind !== Kind.Vector || !context.target.supports(op === Op.FMul ? Op.Scale : op, type)) return;
  if (op === Op.Select && !context.target.selectsVectorsByScalar) return;
  for (let i = op === Op.FMul ? 1 : 0; i >= 0; i--) {
    const lane = args[i].type.kind === Kind.Vector ? splatLane(args[i]) : null;
    if (lane?.index !== WHOLE || !sameType(lane.source.type, args[i].type.scalar)) continue;
    const operands = op === Op.FMul ? [args[1 - i], lane.source] : args.with(0, lane.source);
    const scalarForm = context.builder.emit(op === Op.FMul ? Op.Scale : op, type, operands);
    scalarForm.flags |= value.flags & Flag.Precise;
    return context.replace("drop-splat", value, scalarForm);
  }
}
