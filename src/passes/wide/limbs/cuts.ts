import type { Lane } from "../../../analysis/lanes.js";
import { Op } from "../../../ir/op.js";
import { Kind } from "../../../ir/types.js";
import { hasTwoOutputs, isWideMultiply, WORD } from "../two-outputs.js";
import { factorsOf, fieldOf, keyOf, laneOf, numberAt, operandOf } from "./fields.js";

/** A signed high word takes about 40 instructions at its longest. */
export const MAX_NODES = 96;

export const PRODUCTS_IN_WHOLE = 4;

/** By the key of each word that is multiplied in pieces: the bit positions at which those begin and end. */
export type Cuts = ReadonlyMap<number, ReadonlySet<number>>;

/** Null where the sum of `roots` has too few partial products to be a whole one. */
export function findCuts(roots: readonly Lane[]): Cuts | null {
  const cuts = new Map<number, Set<number>>();
  const nodes = new Map(roots.map((root) => [keyOf(root), root]));
  let products = 0;
  let needsSigns = false;
  for (const [key, node] of nodes) {
    if (cuts.has(key) || nodes.size > MAX_NODES) continue;
    needsSigns ||= readsSign(node);
    const multiply = multiplyOf(node);
    const factors = multiply === null ? [] : factorsOf(multiply);
    if (factors.length === 0) for (const operand of operandsOf(node)) nodes.set(keyOf(operand), operand);
    else products += multiply === node ? 1 : PRODUCTS_IN_WHOLE;
    for (const factor of factors) {
      const { word, from, to } = fieldOf(factor);
      cuts.set(keyOf(word), (cuts.get(keyOf(word)) ?? new Set<number>()).add(from).add(to));
      needsSigns ||= readsSign(factor);
    }
  }
  if (products < PRODUCTS_IN_WHOLE - 1 && ![...cuts.values()].some(({ size }) => size > 2)) return null;
  if (needsSigns) for (const positions of cuts.values()) positions.add(WORD - 1);
  return cuts;
}

function multiplyOf(node: Lane): Lane | null {
  const { op, type, args, literals } = node.source;
  if (type.bits !== WORD) return null;
  if (op === Op.Extract && isWideMultiply(args[0].op)) return { source: args[0], index: literals[1] ?? node.index };
  return op === Op.Mul ? node : null;
}

export function readsSign(node: Lane): boolean {
  const { op } = node.source;
  if (op === Op.LShr) return numberAt(operandOf(node, 1)) === WORD - 1;
  return op === Op.AShr || op === Op.SBitExtract || op === Op.SExt || (op >= Op.SLt && op <= Op.SGe);
}

/** The operations through which a partial product can reach the whole one. */
export function carriesProducts(op: Op): boolean {
  if (op >= Op.Add && op <= Op.SGe)
    return op <= Op.Mul || op === Op.Neg || (op >= Op.Not && op <= Op.AShr) || op >= Op.UBitExtract;
  return (
    (op >= Op.ZExt && op <= Op.Trunc) ||
    op === Op.Bitcast ||
    (op >= Op.Construct && op <= Op.Shuffle) ||
    op === Op.Select
  );
}

function operandsOf(node: Lane): Lane[] {
  const { op, type, args, literals } = node.source;
  if (op === Op.Extract && hasTwoOutputs(args[0]))
    return args[0].args.map((arg) => laneOf(arg, literals[1] ?? node.index));
  if (!carriesProducts(op) || type.bits === 0 || (op >= Op.Construct && op <= Op.Shuffle)) return [];
  if (op !== Op.Bitcast) return args.map((_, i) => operandOf(node, i)).filter(({ source }) => !source.isConstant);
  const [whole] = args;
  return Array.from({ length: whole.type.kind === Kind.Vector ? whole.type.lanes : 1 }, (_, i) => laneOf(whole, i));
}
