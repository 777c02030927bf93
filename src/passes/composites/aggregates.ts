// Structs, arrays and matrices that are taken apart and put together again.
import { pathTo } from "../../ir/builder.js";
import { Op } from "../../ir/op.js";
import { Kind, sameType } from "../../ir/types.js";
import { haveSameParts } from "../../ir/typing.js";
import { sameLiterals, type Value } from "../../ir/value.js";
import type { Context } from "../context.js";

/** How far back a chain of inserts is searched. */
const MAX_STEPS = 64;

function sharedLength(a: readonly number[], b: readonly number[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Takes the part from where it was put in. */
export function simplifyPartOfAggregate(extract: Value, context: Context): void {
  let [whole] = extract.args;
  let path = extract.literals;
  for (let steps = 0; steps < MAX_STEPS && path.length > 0; steps++) {
    const { op, args, literals } = whole;
    if (op === Op.Extract) {
      path = [...literals, ...path];
      [whole] = args;
    } else if (whole.type.kind === Kind.Vector) {
      break;
    } else if (op === Op.Construct) {
      whole = args[path[0]];
      path = path.slice(1);
    } else if (op === Op.Relayout && sameType(args[0].type.partAt(path)!, extract.type)) {
      [whole] = args;
    } else if (op === Op.Insert) {
      const shared = sharedLength(path, literals);
      if (shared === path.length && shared < literals.length) break;
      whole = args[shared === literals.length ? 0 : 1];
      if (shared === literals.length) path = path.slice(shared);
    } else {
      break;
    }
  }
  if (whole !== extract.args[0]) context.replace("see-through", extract, context.builder.extract(whole, path));
}

export function simplifyAggregate(value: Value, context: Context): void {
  if (value.op === Op.Construct) simplifyConstruct(value, context);
  else if (value.op === Op.Insert) simplifyInsert(value, context);
  else simplifyRelayout(value, context);
}

function simplifyRelayout(relayout: Value, context: Context): void {
  const [operand] = relayout.args;
  const source = operand.op === Op.Relayout ? operand.args[0] : operand;
  if (sameType(source.type, relayout.type)) context.replace("same-layout", relayout, source);
  else if (source !== operand)
    context.replace("one-relayout", relayout, context.builder.emit(Op.Relayout, relayout.type, [source]));
}

function isPartOf(part: Value, whole: Value, prefix: readonly number[], index: number): boolean {
  const { op, args, literals } = part;
  if (op !== Op.Extract || args[0] !== whole || literals.length !== prefix.length + 1) return false;
  return sharedLength(prefix, literals) === prefix.length && literals[prefix.length] === index;
}

/** A construct whose parts mostly come from one like it is that one, with the other parts inserted. */
function simplifyConstruct(construct: Value, context: Context): void {
  const { builder, target } = context;
  const { args, type } = construct;
  const sample = args.find(({ op, literals }, i) => op === Op.Extract && literals[literals.length - 1] === i);
  if (sample === undefined) return;
  const [whole] = sample.args;
  const prefix = sample.literals.slice(0, -1);
  const sourceType = whole.type.partAt(prefix)!;
  const changed = args.flatMap((part, i) => (isPartOf(part, whole, prefix, i) ? [] : i));
  const freed = args.filter((part, i) => part.uses === 1 && isPartOf(part, whole, prefix, i)).length + 1;

  const needsRelayout = !sameType(sourceType, type);
  if (needsRelayout && (changed.length > 0 || !haveSameParts(sourceType, type) || !target.supports(Op.Relayout, type)))
    return;
  if (Number(prefix.length > 0) + Number(needsRelayout) + changed.length >= freed) return;
  const source = builder.extract(whole, prefix);
  const base = needsRelayout ? builder.emit(Op.Relayout, type, [source]) : source;
  context.replace(
    "same-parts",
    construct,
    changed.reduce((result, i) => builder.insertPart(result, pathTo(i), args[i]), base),
  );
}

function simplifyInsert(insert: Value, context: Context): void {
  const { builder } = context;
  const { type, literals: path } = insert;
  const [part, whole] = insert.args;
  if (part.op === Op.Undef || (part.op === Op.Extract && part.args[0] === whole && sameLiterals(part.literals, path))) {
    return context.replace("same-part", insert, whole);
  }
  if (whole.op === Op.Insert && sharedLength(path, whole.literals) === path.length) {
    return context.replace("overwritten-part", insert, builder.insertPart(whole.args[1], path, part));
  }
  // Filling a new aggregate part by part then collapses, one insert at a time, into one construct.
  const isFresh = whole.op === Op.Construct ? whole.uses === 1 : whole.isConstant;
  if (!isFresh || path.length > 1 || type.count === 0 || type.count > MAX_STEPS) return;
  const parts = whole.isConstant
    ? Array.from({ length: type.count }, (_, i) => builder.constants.part(whole, i))
    : whole.args;
  context.replace("fill", insert, builder.emit(Op.Construct, type, parts.with(path[0], part)));
}
