import {
  arrayOf,
  emptyReflection,
  vectorText,
  type EntryPoint,
  type Reflection,
  type StageVariable,
} from "../../ir/reflection.js";
import type { Metadata } from "../metadata.js";
import type { Program } from "../program.js";
import { reflectBindings, UNSET } from "./bindings.js";
import { Layouts } from "./layouts.js";
import { textOf } from "./locations.js";
import { componentText, numberIn, taggedNode, taggedNumber } from "./tags.js";

// prettier-ignore
const enum EntryField { Function, Name, Signatures, Properties = 4 }
// prettier-ignore
const enum EntryTag { Threads = 4, Kind = 8, Mesh = 9, Amplification = 10 }
// prettier-ignore
const enum ElementField { Name = 1, Component, SystemValue, Indices, Rows = 6, Columns, FirstRow, FirstColumn }

/** By `ShaderKind`: the stage, in the words that SPIR-V's have, and its profile. */
// prettier-ignore
export const STAGES: readonly (readonly [stage: string, profile?: string])[] = [
  ["fragment", "ps"], ["vertex", "vs"], ["geometry", "gs"], ["tessellation-control", "hs"],
  ["tessellation-evaluation", "ds"], ["compute", "cs"], ["library", "lib"], ["ray-generation"], ["intersection"],
  ["any-hit"], ["closest-hit"], ["miss"], ["callable"], ["mesh", "ms"], ["task", "as"], ["node"],
];

/** By `SemanticKind`, from 1. */
const SYSTEM_VALUES = `VertexID InstanceID Position RenderTargetArrayIndex ViewportArrayIndex ClipDistance CullDistance
  OutputControlPointID DomainLocation PrimitiveID GSInstanceID SampleIndex IsFrontFace Coverage InnerCoverage Target
  Depth DepthLessEqual DepthGreaterEqual StencilRef DispatchThreadID GroupID GroupIndex GroupThreadID TessFactor
  InsideTessFactor ViewID Barycentrics ShadingRate CullPrimitive StartVertexLocation StartInstanceLocation`.split(
  /\s+/,
);

/** `named` is the copy of the program that keeps names and annotations. */
export function reflect(program: Program, named: Program): Reflection {
  const result = emptyReflection();
  // Libraries may share one signature between entry points.
  const seen = { inputs: new Map<Metadata, StageVariable>(), outputs: new Map<Metadata, StageVariable>() };
  for (const node of new Set(program.namedMetadata.get("dx.entryPoints"))) {
    // A library's first entry only holds its resources and flags.
    if (node.child(EntryField.Function) === undefined) continue;
    const entry = entryPointOf(node, program);
    const index = result.entryPoints.push(entry) - 1;
    const sides = ["inputs", "outputs", entry.stage === "tessellation-evaluation" ? "inputs" : "outputs"] as const;
    sides.forEach((side, i) => {
      for (const element of node.child(EntryField.Signatures)?.child(i)?.children ?? []) {
        if (!seen[side].has(element)) seen[side].set(element, variableOf(element, i === 2));
        seen[side].get(element)!.entryPoints.push(index);
      }
    });
  }
  const layouts = new Layouts(named);
  const bindings = reflectBindings(program, named, layouts);
  return {
    ...result,
    bindings,
    inputs: [...seen.inputs.values()],
    outputs: [...seen.outputs.values()],
    structs: layouts.structs(),
  };
}

function entryPointOf(node: Metadata, program: Program): EntryPoint {
  const properties = node.child(EntryField.Properties);
  const kind = taggedNumber(properties, EntryTag.Kind) ?? STAGES.findIndex(([, profile]) => profile === program.stage);
  const state = taggedNode(properties, EntryTag.Mesh) ?? taggedNode(properties, EntryTag.Amplification);
  const threads = taggedNode(properties, EntryTag.Threads) ?? state?.child(0);
  const name = textOf(node.child(EntryField.Name)).replace(/^\x01\?([^@]+)@.*/s, "$1");
  return {
    name,
    stage: STAGES[kind]?.[0] ?? "unknown",
    workgroupSize: threads && [0, 1, 2].map((i) => numberIn(threads, i) ?? 0),
  };
}

function variableOf(element: Metadata, isPatch: boolean): StageVariable {
  const field = (index: ElementField): number => numberIn(element, index) ?? 0;
  const name = textOf(element.child(ElementField.Name));
  const type = vectorText(componentText(field(ElementField.Component)), field(ElementField.Columns));
  const rows = field(ElementField.Rows);
  const systemValue = SYSTEM_VALUES[field(ElementField.SystemValue) - 1] as string | undefined;
  return {
    name,
    ...arrayOf({ type }, rows === 1 ? [] : [{ length: rows }]),
    entryPoints: [],
    ...(field(ElementField.FirstRow) !== UNSET && {
      location: field(ElementField.FirstRow),
      component: field(ElementField.FirstColumn),
    }),
    builtIn: systemValue && `SV_${systemValue}`,
    semantic: `${name}${numberIn(element.child(ElementField.Indices), 0) ?? 0}`,
    patch: isPatch || undefined,
  };
}
