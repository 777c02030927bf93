import { Op } from "../../ir/op.js";
import { arrayOf, type Binding, type BindingKind } from "../../ir/reflection.js";
import { Kind, type Type } from "../../ir/types.js";
import type { Value } from "../../ir/value.js";
import type { Metadata } from "../metadata.js";
import { Dx, FIRST_OPERAND, opcodeOf } from "../operations.js";
import type { Program } from "../program.js";
import { Shape } from "../resources.js";
import type { Layouts } from "./layouts.js";
import { textOf } from "./locations.js";
import { componentText, numberIn, taggedNumber } from "./tags.js";

/** The lists of `dx.resources`, in order. */
// prettier-ignore
const enum ResourceClass { View, WritableView, ConstantBuffer, Sampler }
const REGISTERS = "tubs";

/** The fields of a resource's metadata. The last that they share is the shape, the size or the kind of sampler. */
// prettier-ignore
const enum ResourceField { Id, Symbol, Name, Space, First, Count, Detail, Ordered = 9 }
// prettier-ignore
const enum Tag { Component, Stride }

// prettier-ignore
const SHAPES = [
  "unknown", "Texture1D", "Texture2D", "Texture2DMS", "Texture3D", "TextureCube", "Texture1DArray", "Texture2DArray",
  "Texture2DMSArray", "TextureCubeArray", "Buffer", "ByteAddressBuffer", "StructuredBuffer", "cbuffer", "SamplerState",
  "tbuffer", "RaytracingAccelerationStructure", "FeedbackTexture2D", "FeedbackTexture2DArray",
];
const [TBUFFER, ACCELERATION_STRUCTURE] = [15, 16];
const CREATE_HANDLE_FROM_BINDING: number = 217;
/** As a count, or as the first register of a library's resource that has none yet. */
export const UNSET = 0xffffffff;

function resourcesOf(program: Program, list: ResourceClass): Metadata[] {
  return program.named("dx.resources")?.child(list)?.children ?? [];
}

/** `named` is the copy of the program that keeps names and annotations, and `layouts` are its. */
export function reflectBindings(program: Program, named: Program, layouts: Layouts): Binding[] {
  const mentioned = mentionedResources(program);
  return [ResourceClass.ConstantBuffer, ResourceClass.Sampler, ResourceClass.View, ResourceClass.WritableView].flatMap(
    (list) => {
      const namesakes = new Map(resourcesOf(named, list).map((node) => [node.integer(ResourceField.Id), node]));
      return resourcesOf(program, list).map((node): Binding => {
        const [id, set, first, count] = [
          ResourceField.Id,
          ResourceField.Space,
          ResourceField.First,
          ResourceField.Count,
        ].map((field) => numberIn(node, field));
        const namesake = namesakes.get(id) ?? node;
        const { type, struct, ...details } = describe(
          list,
          node,
          innermost(namesake.child(ResourceField.Symbol)?.value?.type),
          layouts,
        );
        const length = count === UNSET ? undefined : count;
        const symbol = node.child(ResourceField.Symbol)?.value;
        return {
          name: textOf(namesake.child(ResourceField.Name)),
          ...arrayOf({ type, struct }, count === 1 ? [] : [{ length }]),
          ...details,
          ...(first !== undefined &&
            first !== UNSET && { set, binding: first, register: `${REGISTERS[list]}${first}` }),
          count: length,
          access: list === ResourceClass.WritableView ? "read-write" : "read",
          used: [`${list} ${id}`, `${list} ${set} ${first}`, symbol ? variableOf(symbol) : undefined].some((key) =>
            mentioned.has(key),
          ),
        };
      });
    },
  );
}

type Description = Pick<Binding, "kind" | "type" | "struct" | "size" | "stride">;

function describe(list: ResourceClass, node: Metadata, symbol: Type | undefined, layouts: Layouts): Description {
  const detail = numberIn(node, ResourceField.Detail) ?? 0;
  if (list === ResourceClass.Sampler)
    return { kind: "sampler", type: detail === 1 ? "SamplerComparisonState" : "SamplerState" };
  const block = (): Pick<Binding, "type" | "struct"> | undefined => symbol && layouts.block(symbol);
  if (list === ResourceClass.ConstantBuffer)
    return { kind: "uniform-buffer", type: "cbuffer", ...block(), size: detail };

  const isWritable = list === ResourceClass.WritableView;
  const prefix =
    !isWritable || detail > Shape.StructuredBuffer
      ? ""
      : node.integer(ResourceField.Ordered)
        ? "RasterizerOrdered"
        : "RW";
  const name = prefix + (SHAPES.at(detail) ?? "unknown");
  const tags = node.child(node.operands.length - 1);
  const kind = kindOf(detail, isWritable);
  if (detail === TBUFFER) return { kind, type: name, ...block() };
  if (detail === Shape.StructuredBuffer) {
    const element = symbol && layouts.element(symbol);
    return {
      kind,
      type: element ? `${name}<${element.type}>` : name,
      struct: element?.struct,
      stride: taggedNumber(tags, Tag.Stride),
    };
  }
  return {
    kind,
    type: detail <= Shape.TypedBuffer ? `${name}<${componentText(taggedNumber(tags, Tag.Component))}>` : name,
  };
}

function kindOf(shape: number, isWritable: boolean): BindingKind {
  if (shape === Shape.RawBuffer || shape === Shape.StructuredBuffer) return "storage-buffer";
  if (shape === Shape.TypedBuffer || shape === TBUFFER)
    return isWritable ? "storage-texel-buffer" : "uniform-texel-buffer";
  return shape === ACCELERATION_STRUCTURE ? "acceleration-structure" : isWritable ? "storage-image" : "sampled-image";
}

/** A symbol points to a struct, or to arrays of one. */
function innermost(type: Type | undefined): Type | undefined {
  while (type?.kind === Kind.Pointer || type?.kind === Kind.Array) type = type.element!;
  return type;
}

/** Looks through constant casts and addresses of elements. */
function variableOf(value: Value): Value | undefined {
  while (value.block === null && (value.op === Op.Access || value.op === Op.Opaque) && value.args.length > 0)
    [value] = value.args;
  return value.op === Op.Global ? value : undefined;
}

/** Code names a resource by its list and id, by its list, space and first register, or in a library by its variable. */
function mentionedResources({ module }: Program): Set<string | Value | undefined> {
  const mentioned = new Set<string | Value | undefined>();
  for (const func of module.functions) {
    for (const value of func.instructions) {
      const opcode = opcodeOf(value);
      const [first, second] = value.args.slice(FIRST_OPERAND);
      if (opcode === Dx.CreateHandle && second?.op === Op.Const && first.op === Op.Const)
        mentioned.add(`${first.bits} ${second.bits}`);
      if (opcode === CREATE_HANDLE_FROM_BINDING && first?.isConstant && first.type.members.length === 4) {
        const part = (index: number): number => Number(module.constants.part(first, index).bits);
        mentioned.add(`${part(3)} ${part(2)} ${part(0)}`);
      }
      for (const arg of value.args) mentioned.add(variableOf(arg));
    }
  }
  mentioned.delete(undefined);
  return mentioned;
}
