// What kind of resource a handle stands for.
import { Op } from "../ir/op.js";
import { Kind, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { Inst } from "./codes.js";
import { instructionOf } from "./instructions.js";
import type { Metadata } from "./metadata.js";
import { Dx, FIRST_OPERAND, opcodeOf } from "./operations.js";
import type { Program } from "./program.js";

// prettier-ignore
export const enum Shape { Texture2DMS = 3, Texture2DMSArray = 8, TypedBuffer = 10, RawBuffer = 11, StructuredBuffer = 12 }

export interface Resource {
  readonly shape: Shape;
  readonly isWritable: boolean;
  /** Globally coherent or rasterizer-ordered: other threads' writes must be seen as they happen. */
  readonly isShared: boolean;
  /** Of a typed resource's element. */
  readonly components: number;
}

/** The fields of a resource's metadata. */
// prettier-ignore
const enum Field { Symbol = 1, Shape = 6, Coherent = 7, Ordered = 9 }

/** The bits of the first word that `annotateHandle` is given, above the shape. */
// prettier-ignore
const enum Property { Writable = 1 << 12, Ordered = 1 << 13, Coherent = 1 << 14, ReorderCoherent = 1 << 16 }

export class Resources {
  /** The views for reading, then those for writing. */
  private readonly classes: Resource[][];
  private readonly bySymbol = new Map<Value | null | undefined, Resource>();

  constructor(private readonly program: Program) {
    const lists = program.named("dx.resources");
    this.classes = [0, 1].map(
      (index) => lists?.child(index)?.children.map((node) => this.declare(node, index === 1)) ?? [],
    );
  }

  /** Undefined if it is no view, or if its origin is not plain to see. */
  of(handle: Value | undefined): Resource | undefined {
    if (handle === undefined) return undefined;
    const first = handle.args.at(FIRST_OPERAND);
    const second = handle.args.at(FIRST_OPERAND + 1);
    switch (opcodeOf(handle)) {
      case Dx.CreateHandle:
        if (first?.op !== Op.Const || second?.op !== Op.Const) return undefined;
        return this.classes.at(Number(first.bits))?.at(Number(second.bits));
      case Dx.CreateHandleForLib:
        return first && instructionOf(first) === Inst.Load ? this.bySymbol.get(first.args[0]) : undefined;
      case Dx.AnnotateHandle:
        return second?.isConstant && second.type.count === 2 ? this.annotated(second) : undefined;
      default:
        return undefined;
    }
  }

  private annotated(properties: Value): Resource {
    const { constants } = this.program.module;
    const word = Number(constants.part(properties, 0).bits);
    return {
      shape: word & 0xff,
      isWritable: (word & Property.Writable) !== 0,
      isShared: (word & (Property.Ordered | Property.Coherent | Property.ReorderCoherent)) !== 0,
      components: (Number(constants.part(properties, 1).bits) >> 8) & 0xff,
    };
  }

  private declare(node: Metadata, isWritable: boolean): Resource {
    const symbol = node.child(Field.Symbol)?.value;
    const resource = {
      shape: node.integer(Field.Shape) ?? 0,
      isWritable,
      isShared: isWritable && (node.integer(Field.Coherent) !== 0 || node.integer(Field.Ordered) !== 0),
      components: symbol ? componentsOf(symbol.type) : 0,
    };
    this.bySymbol.set(symbol, resource);
    return resource;
  }
}

/** A symbol points to a struct, or to arrays of one, whose first member is the element. Exact only up to one. */
function componentsOf(symbol: Type): number {
  let type = symbol;
  while (type.kind === Kind.Pointer || type.kind === Kind.Array) type = type.element!;
  if (type.members.length > 0) [type] = type.members;
  while (type.count === 1) type = type.part(0);
  return Math.max(type.count, 1);
}
