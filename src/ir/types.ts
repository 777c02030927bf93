import { emptyList, listOf } from "./lists.js";
import type { Value } from "./value.js";

export const enum Kind {
  Void,
  Bool,
  Int,
  Float,
  Vector,
  Matrix,
  Array,
  Struct,
  Pointer,
  Function,
  /** Images, cooperative matrices, unusual number formats: passes move them and never look inside. */
  Opaque,
}

/** Who can see and change the memory behind a pointer. */
export const enum Space {
  /** One call of one function. */
  Local,
  /** One invocation, across its functions. */
  Private,
  /** A workgroup. */
  Shared,
  /** Never changes while the shader runs: inputs, push constants, resource handles. */
  Constant,
  Output,
  /** Bound or addressed device memory. Two pointers into it may overlap whatever their origins. */
  Buffer,
  /** May be any of the others, and change under any operation with effects. */
  Unknown,
}

const NO_TYPES: readonly Type[] = emptyList();

export class Type {
  /** The width of each lane of a boolean (1), integer or float type. 0 for every other type. */
  bits = 0;
  /** 1 for a scalar, the size of a vector, 0 for every other type. */
  lanes = 0;
  /** The number of parts of a composite; 0 when the module does not fix it. */
  count = 0;
  /** A vector's lane type; otherwise the type itself. */
  scalar: Type = this;
  /** The part of a vector, matrix or array, a pointer's pointee, or a function's result. */
  element: Type | null = null;
  /** A struct's members or a function's parameters. */
  members: readonly Type[] = NO_TYPES;
  /** A tag for the writer alone. Passes compare types by `signless`. */
  signed = false;
  signless: Type = this;
  space = Space.Unknown;
  /** The format's own name for a pointer's address space. */
  storage = 0;
  /** Some part is declared volatile or coherent, so accesses that may reach it stay as they are. */
  volatile = false;
  /** How many composites lie between this type and its deepest scalar. */
  depth = 0;
  /** The format's declaration, which carries the names and decorations. Null until a writer needs one. */
  declaration: Value | null = null;

  constructor(
    readonly id: number,
    readonly kind: Kind,
  ) {}

  /** Of a scalar or a vector. */
  get isInt(): boolean {
    return this.scalar.kind === Kind.Int;
  }

  get isFloat(): boolean {
    return this.scalar.kind === Kind.Float;
  }

  get isBool(): boolean {
    return this.scalar.kind === Kind.Bool;
  }

  get isComposite(): boolean {
    return this.kind >= Kind.Vector && this.kind <= Kind.Struct;
  }

  /** The type of a composite's part. */
  part(index: number): Type {
    return this.kind === Kind.Struct ? this.members[index] : this.element!;
  }

  /** The type that `path` leads to; null if it leaves the composites or their known bounds. */
  partAt(path: readonly number[]): Type | null {
    return path.reduce(step, this);
  }
}

// One DXIL array of 2 ** 32 - 1 descriptors would have V8 box every type's count, and recompile all code that reads
// types. A field that has held something other than a number takes numbers of any size as they come.
Object.assign(new Type(0, Kind.Void), { count: null });

function step(type: Type | null, index: number): Type | null {
  if (type === null || !type.isComposite) return null;
  const unbounded = type.kind === Kind.Array && type.count === 0;
  return index < type.count || unbounded ? type.part(index) : null;
}

export function sameType(a: Type, b: Type): boolean {
  return a.signless === b.signless;
}

/** A module's types. Scalars, vectors and plain pointers are interned; the rest are distinct for each declaration. */
export class Types {
  readonly all: Type[] = [];
  private readonly interned = new Map<number, Type>();
  private readonly pointers = new Map<Type, Type[]>();
  private readonly pairs = new Map<Type, Type>();

  readonly void = this.create(Kind.Void);
  readonly bool = this.scalar(Kind.Bool, 1, false);

  create(kind: Kind): Type {
    const type = new Type(this.all.length, kind);
    this.all.push(type);
    return type;
  }

  int(bits: number, signed = false): Type {
    return this.scalar(Kind.Int, bits, signed);
  }

  float(bits: number): Type {
    return this.scalar(Kind.Float, bits, false);
  }

  /** `lanes` of `scalar`; one lane is the scalar itself. */
  vector(scalar: Type, lanes: number): Type {
    if (lanes === 1) return scalar;
    const key = scalar.id * 1024 + 1024 + lanes;
    let type = this.interned.get(key);
    if (type === undefined) {
      type = this.sequence(Kind.Vector, scalar, lanes);
      type.bits = scalar.bits;
      type.lanes = lanes;
      type.scalar = scalar;
      type.signed = scalar.signed;
      if (scalar.signed) type.signless = this.vector(scalar.signless, lanes);
      this.interned.set(key, type);
    }
    return type;
  }

  /** An integer scalar or vector with the given tag. */
  withSign(type: Type, signed: boolean): Type {
    return signed ? this.vector(this.int(type.bits, true), type.lanes) : type.signless;
  }

  sequence(kind: Kind.Vector | Kind.Matrix | Kind.Array, element: Type, count: number): Type {
    const type = this.create(kind);
    type.element = element;
    type.count = count;
    type.volatile = element.volatile;
    type.depth = element.depth + 1;
    return type;
  }

  struct(members: readonly Type[]): Type {
    const type = this.create(Kind.Struct);
    type.members = listOf(members);
    type.count = members.length;
    for (const member of members) {
      type.volatile ||= member.volatile;
      type.depth = Math.max(type.depth, member.depth + 1);
    }
    return type;
  }

  /** The result of a two-output operation. */
  pair(half: Type): Type {
    let type = this.pairs.get(half);
    if (type === undefined) this.pairs.set(half, (type = this.struct([half, half])));
    return type;
  }

  pointer(pointee: Type, space: Space, storage: number): Type {
    const known = this.pointers.get(pointee)?.find((type) => type.space === space && type.storage === storage);
    if (known) return known;
    const type = this.create(Kind.Pointer);
    type.element = pointee;
    type.space = space;
    type.storage = storage;
    this.internPointer(type);
    return type;
  }

  /** A pointer to `pointee` in the same memory as `pointer`. */
  pointerLike(pointer: Type, pointee: Type): Type {
    return this.pointer(pointee, pointer.space, pointer.storage);
  }

  /** Offers a declared pointer type for `pointer` to find. */
  internPointer(type: Type): void {
    const known = this.pointers.get(type.element!);
    if (known) known.push(type);
    else this.pointers.set(type.element!, [type]);
  }

  private scalar(kind: Kind, bits: number, signed: boolean): Type {
    const key = bits * 8 + kind * 2 + Number(signed);
    let type = this.interned.get(key);
    if (type === undefined) {
      type = this.create(kind);
      type.bits = bits;
      type.lanes = 1;
      type.signed = signed;
      if (signed) type.signless = this.scalar(kind, bits, false);
      this.interned.set(key, type);
    }
    return type;
  }
}
