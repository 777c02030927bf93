// What the SPIR-V reader hangs on the IR for the writer.
import type { Type } from "../ir/types.js";
import type { Annotation, Location, Value } from "../ir/value.js";
import { Decoration, Spv } from "./grammar/generated/enums.js";

/**
 * An opaque instruction's `literals` are its operand words, with a hole in place of each id. The holes take its `args`
 * in order, and each remembers the type that it held, since the instruction may depend on that type's signedness.
 */
export function holeFor(type: Type): number {
  return ~type.id;
}

export function isHole(word: number): boolean {
  return word < 0;
}

export function typeIdOfHole(hole: number): number {
  return ~hole;
}

/** A name or decoration. `literals` and `args` are as on an opaque instruction, less the target. */
export interface SpirvAnnotation extends Annotation {
  readonly code: Spv;
  readonly literals: readonly number[];
  /** Annotations are written in the order in which they came. */
  readonly origin: number;
  readonly next: SpirvAnnotation | null;
}

export function annotationsOf(owner: { annotations: Annotation | null }): SpirvAnnotation[] {
  const all: SpirvAnnotation[] = [];
  for (let each = owner.annotations as SpirvAnnotation | null; each !== null; each = each.next) all.push(each);
  return all;
}

export function isGroupLink({ code }: SpirvAnnotation): boolean {
  return code === Spv.OpGroupDecorate || code === Spv.OpGroupMemberDecorate;
}

export function isInGroup({ annotations }: Value): boolean {
  for (let each = annotations as SpirvAnnotation | null; each !== null; each = each.next)
    if (isGroupLink(each)) return true;
  return false;
}

/** Its annotations, with each link to a decoration group replaced by what the group stands for. */
export function ungroupedAnnotationsOf(value: Value): SpirvAnnotation[] {
  const all = annotationsOf(value);
  return isInGroup(value) ? all.flatMap((each) => (isGroupLink(each) ? expand(each) : each)) : all;
}

function expand({ code, literals: member, args: [group] }: SpirvAnnotation): SpirvAnnotation[] {
  const decorations = annotationsOf(group).filter((each) => each.code !== Spv.OpName);
  if (code === Spv.OpGroupDecorate) return decorations;
  return decorations
    .filter((each) => each.code === Spv.OpDecorate)
    .map((each) => ({ ...each, code: Spv.OpMemberDecorate, literals: [...member, ...each.literals] }));
}

export function findDecoration(value: Value, decoration: Decoration): SpirvAnnotation | undefined {
  if (value.annotations === null) return undefined;
  return ungroupedAnnotationsOf(value).find(
    ({ code, literals }) => code === Spv.OpDecorate && literals[0] === decoration,
  );
}

export function annotate(
  value: Value,
  code: Spv,
  literals: readonly number[],
  args: readonly Value[],
  origin: number,
): void {
  const annotation: SpirvAnnotation = {
    code,
    literals,
    args,
    origin,
    next: value.annotations as SpirvAnnotation | null,
  };
  value.annotations = annotation;
}

/** Builds a new list, since the old one may be shared. Returns how many it dropped. */
export function keepAnnotations(
  owner: { annotations: Annotation | null },
  keeps: (annotation: SpirvAnnotation) => boolean,
  all = annotationsOf(owner),
): number {
  const kept = all.filter(keeps);
  owner.annotations = kept.reduceRight<SpirvAnnotation | null>((next, annotation) => ({ ...annotation, next }), null);
  return all.length - kept.length;
}

/** The three instructions that say where what follows them came from, and so the slots of `Location.markers`. */
export const enum Marker {
  /** `OpLine` */
  Line,
  DebugLine,
  DebugScope,
}

export interface SpirvLocation extends Location {
  /** The instruction that led here from `previous`, so that an untouched module keeps even its redundant ones. */
  readonly step: Value | null;
  readonly previous: SpirvLocation | null;
}

export function withMarker(
  previous: Location | null,
  slot: Marker,
  marker: Value | null,
  step: Value | null,
): SpirvLocation {
  const markers = previous === null ? [null, null, null] : [...previous.markers];
  markers[slot] = marker;
  return { markers, step, previous: previous as SpirvLocation | null };
}
