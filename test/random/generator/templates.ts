// Fills in the templates of `idioms.ts`, which explains their notation.
import { code, type Code, type Part } from "../code.js";
import type { Random } from "../random.js";
import { integerLiteral, literal, shiftAmount } from "./literals.js";
import type { Scope } from "./scope.js";
import { basicTypes, bool, int, isInteger, withKind, type Basic } from "./types.js";

const placeholder = /([$#][a-z]|@\w+(?::\w+)?)/;
const sizedType = /(8|16|64)(?=_t|vec)|(?<=pack)(8|16|64)/g;

/** Picks a template that needs no width that the program goes without, so that capabilities vary. */
export function pickTemplate({ random, shader }: Scope, templates: readonly string[] = []) {
  const usable = templates.filter((text) =>
    (text.match(sizedType) ?? []).every((bits) => shader.widths.includes(+bits)),
  );
  return usable.length > 0 ? random.pick(usable) : undefined;
}

/** Now and then changes one operator, so that a pattern just fails to hold. Any of these is defined for all integers. */
export function nearMiss(random: Random, template: string) {
  const operators = [...template.matchAll(/ [-+^|&] /g)];
  if (operators.length === 0 || random.chance(0.8)) return template;
  const { index } = random.pick(operators);
  return template.slice(0, index + 1) + random.pick([..."-+^|&"]) + template.slice(index + 2);
}

/** A placeholder that occurs twice is nearly always the same thing twice. */
export function fill(random: Random, template: string, type: Basic, operand: (type: Basic) => Code): Code {
  const named = { T: type, S: withKind(type, "int"), U: withKind(type, "uint"), B: withKind(type, "bool") };
  const pieces = template.replace(/\b[TSUB]\b/g, (letter) => named[letter as "T"].name).split(placeholder);
  const known = new Map<string, Part>();
  const parts = pieces.map((piece, i) => {
    if (i % 2 === 0) return piece;
    const mayDiffer = isInteger(type) && random.chance(0.04);
    if (!known.has(piece) || mayDiffer) known.set(piece, valueFor(random, piece, type, operand));
    return known.get(piece)!;
  });
  return { parts };
}

function valueFor(random: Random, name: string, type: Basic, operand: (type: Basic) => Code): Part {
  const constant = (choose: () => bigint | number) => integerLiteral(random, type, choose);
  const magnitudeBits = type.bits - Number(type.kind === "int");
  const largest = () => constant(() => (1n << BigInt(magnitudeBits)) - 1n);
  switch (name) {
    case "$x":
    case "$y":
    case "$z":
      return operand(type);
    case "$c":
      return operand(bool);
    case "$p":
      return type.kind === "uint" ? operand(type) : code`(${operand(type)} & ${largest()})`;
    case "$n":
      return code`(${operand(type)} & ${constant(() => type.bits - 1)})`;
    case "$d":
      return code`((${operand(type)} & ${random.pick([largest(), constant(() => 62)])}) | ${constant(() => 1)})`;
    case "$f":
      return code`${operand(int)} & 15, (${operand(int)} & 15) + ${random.below(3)}`;
    case "#a":
    case "#b":
      return literal(random, type);
    case "#p":
      return constant(() => 1n << BigInt(Math.min(shiftAmount(random, type.bits), magnitudeBits - 1)));
    case "#k":
    case "#l":
      return constant(
        () => ((1n << BigInt(shiftAmount(random, type.bits) || 8)) - 1n) << BigInt(shiftAmount(random, type.bits)),
      );
    case "#n":
    case "#m":
      return constant(() => shiftAmount(random, type.bits));
    case "#d":
    case "#e":
      return constant(() => random.pick([1, 2, 3, 4, 6, 7, 8, 12, 16, 100, 127]));
    case "#f": {
      const offset = shiftAmount(random, 32);
      return `${offset}, ${Math.min(random.pick([8, 16, 32, random.below(33)]), 32 - offset)}`;
    }
    default:
      return operand(basicTypes.get(name.slice(1).split(":")[0])!);
  }
}
