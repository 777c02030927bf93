// Ways to read DXIL's metadata that more than one kind of node shares.
import { wholeNumber } from "../../ir/reflection.js";
import type { Metadata } from "../metadata.js";

export function numberIn(node: Metadata | undefined, index: number): number | undefined {
  return wholeNumber(node?.integer(index));
}

/** In a list of tags and values: the position of the tag's value, or one past the end. */
function positionOf(list: Metadata, tag: number): number {
  let at = 0;
  while (at < list.operands.length && list.integer(at) !== tag) at += 2;
  return at + 1;
}

export function taggedNode(list: Metadata | undefined, tag: number): Metadata | undefined {
  return list?.child(positionOf(list, tag));
}

export function taggedNumber(list: Metadata | undefined, tag: number): number | undefined {
  return list && numberIn(list, positionOf(list, tag));
}

/** By `ComponentType`. */
// prettier-ignore
const COMPONENTS = [
  "unknown", "bool", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float16", "float32", "float64",
  "snorm-float16", "unorm-float16", "snorm-float32", "unorm-float32", "snorm-float64", "unorm-float64",
  "packed-int8x4", "packed-uint8x4",
];

export function componentText(type = 0): string {
  return COMPONENTS.at(type) ?? "unknown";
}
