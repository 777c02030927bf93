import { times } from "../random.js";

/** A scalar or a vector. */
export interface Basic {
  kind: "bool" | "int" | "uint" | "float";
  name: string;
  bits: number;
  lanes: number;
}

export interface Aggregate {
  kind: "array" | "struct";
  name: string;
  members: Type[];
}

export type Type = Basic | Aggregate;

export function basic(kind: Basic["kind"], bits = 32, lanes = 1): Basic {
  if (kind === "bool") return { kind, bits: 32, lanes, name: lanes > 1 ? `bvec${lanes}` : "bool" };
  const scalar = bits === 32 ? kind : `${kind}${bits}_t`;
  const prefix = bits === 32 ? kind[0].replace("f", "") : `${kind[0]}${bits}`;
  return { kind, bits, lanes, name: lanes > 1 ? `${prefix}vec${lanes}` : scalar };
}

export const bool = basic("bool");
export const int = basic("int");
export const uint = basic("uint");

export const basicTypes = new Map(
  (["bool", "int", "uint", "float"] as const)
    .flatMap((kind) => [8, 16, 32, 64].flatMap((bits) => times(4, (i) => basic(kind, bits, i + 1))))
    .map((type) => [type.name, type]),
);

export const withLanes = (type: Basic, lanes: number) => basic(type.kind, type.bits, lanes);
export const withKind = (type: Basic, kind: Basic["kind"]) => basic(kind, type.bits, type.lanes);
export const isBasic = (type: Type): type is Basic => "lanes" in type;
export const isInteger = (type: Type): type is Basic => type.kind === "int" || type.kind === "uint";

export function arrayOf(element: Type, length: number): Aggregate {
  return { kind: "array", name: element.name.replace(/\[|$/, `[${length}]$&`), members: times(length, () => element) };
}

/** The text that picks member `index` of an aggregate. */
export const memberAccess = (type: Aggregate, index: number) => (type.kind === "array" ? `[${index}]` : `.m${index}`);

/** The scalars and vectors in a value, each with the text that leads to it. */
export function leavesOf(type: Type, path = ""): { type: Basic; path: string }[] {
  if (isBasic(type)) return [{ type, path }];
  return type.members.flatMap((member, i) => leavesOf(member, path + memberAccess(type, i)));
}

/** Could a value of this type be, or be taken from, one of type `whole`? */
export function isPartOf(part: Type, whole: Type): boolean {
  if (part.name === whole.name) return true;
  if (!isBasic(whole)) return whole.members.some((member) => isPartOf(part, member));
  return isBasic(part) && part.kind === whole.kind && part.bits === whole.bits && part.lanes < whole.lanes;
}

export function onesOf(type: Type): string {
  return `${type.name}(${isBasic(type) ? 1 : type.members.map(onesOf).join(", ")})`;
}
