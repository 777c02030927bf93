import { activeBits } from "../../../analysis/known-bits.js";
import { WHOLE, type Lane } from "../../../analysis/lanes.js";
import { pathTo, type Builder } from "../../../ir/builder.js";
import { Op } from "../../../ir/op.js";
import type { Type } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import { assemble, build } from "../../composites/vectors.js";
import { emitSecondOutput, WORD } from "../two-outputs.js";
import type { Factor, Piece, Product } from "./proof.js";

/** One multiply for the products in all lanes of `type`, or one each if they differ in more than words and constants. */
export function buildProduct(builder: Builder, type: Type, lanes: readonly Product[]): Value {
  const op = lanes[0].ops.find((op) => lanes.every(({ ops }) => ops.includes(op)));
  const columns = [0, 1].map((side) => lanes.map(({ factors }) => factors[side]));
  if (op === undefined || !columns.every((column) => column.every((each) => shapeOf(each) === shapeOf(column[0])))) {
    const scalars = lanes.map((lane) => buildProduct(builder, type.scalar, [lane]));
    return builder.emit(Op.Construct, type, scalars);
  }
  const [a, b] = columns.map((column) => buildFactor(builder, type, column));
  return op === Op.Mul ? builder.emit(op, type, [a, b]) : emitSecondOutput(builder, op, a, b);
}

function shapeOf({ pieces }: Factor): string {
  return pieces.map(({ from, to, isSigned, weight }) => [from, to, isSigned, weight].join()).join(" ");
}

function buildFactor(builder: Builder, type: Type, lanes: readonly Factor[]): Value {
  const addends = lanes[0].pieces.map((piece, i) => {
    const words = lanes.map(({ pieces }) => pieces[i].word);
    return buildPiece(builder, gather(builder, type, words), piece);
  });
  const constants = lanes.map(({ constant }) => constant);
  if (addends.length === 0 || constants.some((constant) => constant !== 0n))
    addends.push(builder.constants.fromLanes(type, constants));
  return addends.reduce((sum, addend) => builder.emit(Op.Add, type, [sum, addend]));
}

function gather(builder: Builder, type: Type, words: readonly Lane[]): Value {
  const assembly = type.lanes > 1 ? assemble(type, words, builder.constants) : null;
  if (assembly !== null) return build(assembly, type, builder);
  const scalars = words.map(({ source, index }) => builder.extract(source, index === WHOLE ? [] : pathTo(index)));
  return type.lanes > 1 ? builder.emit(Op.Construct, type, scalars) : scalars[0];
}

function buildPiece(builder: Builder, word: Value, { from, to, isSigned, weight }: Piece): Value {
  const apply = (op: Op, value: Value, number: bigint | number, identity: number): Value =>
    Number(number) === identity
      ? value
      : builder.emit(op, word.type, [value, builder.constants.splat(word.type, number)]);
  const bits = to - from;
  const shifted = isSigned
    ? apply(Op.AShr, apply(Op.Shl, word, WORD - to, 0), WORD - bits, 0)
    : apply(Op.LShr, word, from, 0);
  const field = isSigned || to >= activeBits(word) ? shifted : apply(Op.And, shifted, 2 ** bits - 1, -1);
  return apply(Op.Mul, field, weight, 1);
}
