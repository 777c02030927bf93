import { Flag } from "../ir/flags.js";
import type { Module } from "../ir/module.js";
import { Op } from "../ir/op.js";
import { structExtent, type Extent } from "../ir/packed-layout.js";
import type { MemoryLayout } from "../ir/target.js";
import { Kind, Space, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { AddressingModel, Capability, Decoration, Spv, StorageClass } from "./grammar/generated/enums.js";
import { findDecoration, ungroupedAnnotationsOf } from "./payload.js";
import type { SpirvTarget } from "./target.js";
import { isViewable, Views } from "./views.js";

const LARGEST_ALIGNMENT = 16;

/** Shaders state their layout in decorations. Kernels have OpenCL C's. */
export class SpirvLayout implements MemoryLayout {
  readonly views: Views;
  private readonly extents = new Map<Type, Extent>();

  constructor(
    private readonly module: Module,
    private readonly target: SpirvTarget,
  ) {
    this.views = new Views(module);
  }

  stride(type: Type): number | undefined {
    if (type.kind === Kind.Vector) return type.bits >= 8 ? type.bits / 8 : undefined;
    if (type.kind !== Kind.Array && type.kind !== Kind.Pointer) return undefined;
    const stated =
      type.declaration === null ? undefined : findDecoration(type.declaration, Decoration.ArrayStride)?.literals[1];
    return stated ?? (this.target.structured ? undefined : this.extent(type.element!).size || undefined);
  }

  memberOffset(struct: Type, member: number): number | undefined {
    const offset = this.extent(struct).offsets[member];
    return Number.isNaN(offset) ? undefined : offset;
  }

  isDescriptorArray(pointer: Value): boolean {
    return pointer.op === Op.Global && this.needsView(pointer) && pointer.type.element!.kind === Kind.Array;
  }

  integerAddress({ op, code, args }: Value): Value | null {
    const isCast = op === Op.Opaque && (code === Spv.OpConvertUToPtr || code === Spv.OpBitcast);
    return isCast &&
      args[0].type.kind === Kind.Int &&
      args[0].type.bits === 64 &&
      this.target.addressing !== AddressingModel.Physical32
      ? args[0]
      : null;
  }

  rootAlignment(root: Value): number {
    // A binding must suit whatever block a shader declares for it.
    if (root.op === Op.Global && this.needsView(root)) return LARGEST_ALIGNMENT;
    const stated = findDecoration(root, Decoration.Alignment)?.literals[1] ?? 1;
    return Math.min(stated, LARGEST_ALIGNMENT);
  }

  /** Drivers join whole words by themselves. */
  isFragment({ type }: Value): boolean {
    if (type.element!.bits >= 32) return false;
    if (type.space === Space.Buffer) return true;
    return !this.target.structured && (type.space === Space.Shared || type.space === Space.Constant);
  }

  needsView({ type }: Value): boolean {
    return type.storage === StorageClass.StorageBuffer || type.storage === StorageClass.Uniform;
  }

  hasShortRange(pointer: Value): boolean {
    return this.needsView(pointer) && !this.target.declares(Capability.Shader64BitIndexingEXT);
  }

  mayStraddleBounds(pointer: Value): boolean {
    return this.target.isBoundsChecked(pointer);
  }

  wideType(pointer: Value, bytes: number, alignment: number): Type | null {
    const { types } = this.module;
    if (this.needsView(pointer) && !this.mayHaveView(pointer)) return null;
    if (this.missingCapability(pointer, bytes) !== undefined) return null;
    if (bytes === 2) return alignment >= 2 ? types.int(16) : null;
    // Only a buffer address may be less aligned than the vector that it points to.
    const needed = pointer.type.storage === StorageClass.PhysicalStorageBuffer ? 4 : bytes === 12 ? Infinity : bytes;
    return bytes % 4 === 0 && alignment >= needed ? types.vector(types.int(32), bytes / 4) : null;
  }

  missingCapability(pointer: Value, bytes: number): string | undefined {
    const { target } = this;
    const holdsShorts =
      !target.structured ||
      target.declares(Capability.StorageBuffer16BitAccess) ||
      target.declares(Capability.UniformAndStorageBuffer16BitAccess);
    if (bytes === 2 && !holdsShorts) return "StorageBuffer16BitAccess";
    // To cast a pointer is to compute with what it points to.
    if (this.needsView(pointer)) return undefined;
    return (
      target.missingCapability(pointer.type.element!) ??
      (bytes === 2 ? target.missingCapability(this.module.types.int(16)) : undefined)
    );
  }

  view(variable: Value, element: Type): Value {
    return this.views.of(variable, element);
  }

  /** An array of words would break a uniform block's layout rules, and a 32-bit index into it might not reach far enough. */
  private mayHaveView(pointer: Value): boolean {
    while (pointer.op === Op.Access) pointer = pointer.args[0];
    return pointer.op === Op.Global && isViewable(pointer) && this.hasShortRange(pointer);
  }

  private extent(type: Type): Extent {
    let extent = this.extents.get(type);
    if (extent === undefined)
      this.extents.set(type, (extent = this.target.structured ? statedExtent(type) : this.naturalExtent(type)));
    return extent;
  }

  /** Sizes that are not known are NaN. */
  private naturalExtent(type: Type): Extent {
    if (type.bits >= 8) {
      const size = (type.bits / 8) * (type.lanes === 3 ? 4 : type.lanes);
      return { size, alignment: size, offsets: [] };
    }
    if (type.kind === Kind.Array)
      return { ...this.extent(type.element!), size: (this.stride(type) ?? NaN) * type.count };
    if (type.kind !== Kind.Struct || type.declaration?.has(Flag.Decorated))
      return { size: NaN, alignment: NaN, offsets: [] };
    return structExtent(type.members.map((member) => this.extent(member)));
  }
}

function statedExtent({ declaration }: Type): Extent {
  const offsets: number[] = [];
  for (const { code, literals } of declaration === null ? [] : ungroupedAnnotationsOf(declaration)) {
    if (code === Spv.OpMemberDecorate && literals[1] === Decoration.Offset) offsets[literals[0]] = literals[2];
  }
  return { size: NaN, alignment: NaN, offsets };
}
