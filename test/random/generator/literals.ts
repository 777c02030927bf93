import { times, type Random } from "../random.js";
import { isBasic, withLanes, type Basic, type Type } from "./types.js";

/** A constant of an integer type. Most vectors have one value in all lanes, as most rules need. */
export function integerLiteral(random: Random, type: Basic, choose: () => bigint | number): string {
  if (type.lanes > 1) {
    const lanes = times(random.chance(0.6) ? 1 : type.lanes, () => integerLiteral(random, withLanes(type, 1), choose));
    return `${type.name}(${lanes.join(", ")})`;
  }
  const value = BigInt.asUintN(type.bits, BigInt(choose()));
  const digits = value < 100n ? String(value) : `0x${value.toString(16)}`;
  if (type.name === "uint") return `${digits}u`;
  return type.name === "int" && value < 100n ? digits : `${type.name}(${digits}${type.bits === 64 ? "ul" : "u"})`;
}

export function shiftAmount(random: Random, bits: number) {
  return random.pick([random.below(bits), random.below(4), 8 * random.below(bits / 8), bits / 2, bits - 1]);
}

export function edgeValue(random: Random, bits: number) {
  const power = () => 1n << BigInt(shiftAmount(random, bits));
  return random.oneOf<bigint>(
    [3, () => BigInt(random.between(-1, 2))],
    [3, () => BigInt(random.between(-4, 12))],
    [2, power],
    [2, () => power() - 1n],
    [1, () => -power()],
    [1, () => 0xffn * power()],
    [3, () => (BigInt(random.word()) << 32n) | BigInt(random.word())],
  );
}

export function literal(random: Random, type: Type): string {
  if (!isBasic(type)) return `${type.name}(${type.members.map((member) => literal(random, member)).join(", ")})`;
  if (type.kind === "int" || type.kind === "uint")
    return integerLiteral(random, type, () => edgeValue(random, type.bits));
  const lane = () => (type.kind === "bool" ? random.chance(0.5) : random.pick([0, 1, -1, 2, random.between(-99, 99)]));
  return `${type.name}(${times(type.lanes, lane).join(", ")})`;
}
