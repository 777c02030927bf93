// Pointers, loads and stores.
import { regroup, signed, wrap, type Bits } from "../ir/bits.js";
import { Role, type MatrixLayout } from "../ir/execution.js";
import { Kind, type Type } from "../ir/types.js";
import { hasKnownBits, lanesOf, partsOf, Pointer, stop, Trait, type Datum, type Scalar } from "./datum.js";
import { mixWide } from "./hash.js";
import { scalarSize, type Memory } from "./memory.js";
import { ADDRESS_BITS, type Compute, type Run } from "./run.js";

/** Buffers are as large as they can be. An index that is negative, if it is signed, is out of bounds. */
const MAX_INDEX = 2 ** 31;
/** No descriptor reaches further. */
const MAX_BOUND_BYTES = 2 ** 32;

function read(memory: Memory, offset: number, type: Type, matrix: MatrixLayout | undefined, run: Run): Datum {
  if (!type.isComposite) {
    const scalar = memory.read(offset, type);
    if (scalar === undefined) return run.undefined(type);
    return type.kind === Kind.Pointer ? run.pointerAt(scalar) : scalar;
  }
  const parts: Datum[] = [];
  const stride = type.kind === Kind.Struct ? 0 : run.layout.stride(type, matrix);
  for (let i = 0, count = run.walk(type); i < count; i++) {
    const member = type.kind === Kind.Struct ? run.layout.member(type, i) : undefined;
    parts.push(
      read(memory, offset + (member?.offset ?? i * stride), type.part(i), member ? member.matrix : matrix, run),
    );
  }
  return parts;
}

function write(
  memory: Memory,
  offset: number,
  type: Type,
  matrix: MatrixLayout | undefined,
  datum: Datum,
  run: Run,
): void {
  if (!type.isComposite) {
    const scalar = datum instanceof Pointer ? run.addressOf(datum) : (datum as Scalar);
    const { source } = memory;
    memory.write(offset, scalarSize(type), scalar);
    if (source === null) return;
    const hasNoAddress = datum instanceof Pointer && scalar !== BigInt(datum.offset);
    run.trace.push({ source, offset, type, scalar: hasNoAddress ? undefined : scalar });
    return;
  }
  const stride = type.kind === Kind.Struct ? 0 : run.layout.stride(type, matrix);
  for (let i = 0, count = run.walk(type); i < count; i++) {
    const member = type.kind === Kind.Struct ? run.layout.member(type, i) : undefined;
    write(
      memory,
      offset + (member?.offset ?? i * stride),
      type.part(i),
      member ? member.matrix : matrix,
      partsOf(datum)[i],
      run,
    );
  }
}

export function isValid(pointer: Datum): pointer is Pointer {
  return pointer !== undefined && ((pointer as Pointer).traits & Trait.OutOfBounds) === 0;
}

/** Where a pointer to outside memory points, as a number that is the same in both modules. */
export function placeOf({ memory, offset }: Pointer): number {
  return mixWide(memory.source?.key ?? 0, offset);
}

function begin(kind: string, pointer: Pointer, alignment: number, run: Run): void {
  if (alignment > 1 && pointer.memory.source !== null && pointer.offset % alignment !== 0)
    stop("undefined", "accesses memory at less than the alignment that it states");
  if (pointer.traits & Trait.Volatile) run.trace.push({ name: kind, operands: [placeOf(pointer)], publishes: false });
}

export function load(pointer: Datum, type: Type, alignment: number, run: Run): Datum {
  if (!isValid(pointer)) return run.undefined(type);
  begin("a volatile load", pointer, alignment, run);
  return read(pointer.memory, pointer.offset, type, pointer.matrix, run);
}

export function store(pointer: Datum, type: Type, alignment: number, datum: Datum, run: Run): undefined {
  if (!isValid(pointer)) stop("undefined", "stores out of bounds, or at an undefined address");
  begin("a volatile store", pointer, alignment, run);
  write(pointer.memory, pointer.offset, type, pointer.matrix, datum, run);
}

/** An access chain. With `steps`, the first index passes over whole pointees. */
export function chain(base: Type, indexTypes: readonly Type[], steps: boolean): Compute {
  return (operands, run) => {
    const pointer = operands[0] as Pointer | undefined;
    if (pointer === undefined) return undefined;
    let { memory, offset, traits, matrix } = pointer;
    let type = base.element!;
    for (let i = 0; i < indexTypes.length; i++) {
      const bits = operands[i + 1] as Scalar;
      if (bits === undefined) return undefined;
      if (steps && i === 0) {
        offset = advance(offset, signed(bits, indexTypes[0].bits), run.layout.stride(base, matrix));
        continue;
      }
      const index = Number(bits);
      if (type.kind === Kind.Struct) {
        const member = run.layout.member(type, index);
        offset += member.offset;
        matrix = member.matrix;
      } else if (type.isComposite) {
        if (index >= (run.lengthOf(type) ?? MAX_INDEX) || signed(bits, indexTypes[i].bits) < 0)
          return new Pointer(memory, 0, Trait.OutOfBounds);
        if (traits & Trait.Descriptors)
          memory = run.outsideMemory(`${memory.name} element ${index}`, memory.source!.role, false);
        else offset += index * run.layout.stride(type, matrix);
        traits &= ~Trait.Descriptors;
      } else {
        // The parts of an opaque value all lie over its hash.
        break;
      }
      type = type.part(index);
    }
    if (offset >= MAX_BOUND_BYTES && memory.source?.role === Role.Data && memory !== run.device)
      traits |= Trait.OutOfBounds;
    return new Pointer(memory, offset, traits, matrix);
  };
}

function advance(offset: number, count: Bits, stride: number): number {
  const near = offset + Number(count) * stride;
  if (near >= 0 && near < 2 ** ADDRESS_BITS) return near;
  return Number(BigInt.asUintN(ADDRESS_BITS, BigInt(offset) + BigInt(count) * BigInt(stride)));
}

export const offsetBy: Compute = ([base, bytes]) => {
  if (base === undefined || bytes === undefined) return undefined;
  const { memory, offset, traits } = base as Pointer;
  return new Pointer(memory, offset + Number(bytes), Number(bytes) < MAX_INDEX ? traits : Trait.OutOfBounds);
};

/** Between pointers, or between a pointer and the integers that hold its address. */
export function castPointer(from: Type, type: Type): Compute {
  return ([operand], run) => {
    if (from.kind !== Kind.Pointer) {
      const lanes = lanesOf(operand);
      return lanes.every(hasKnownBits)
        ? run.pointerAt(regroup(lanes, from.bits, from.bits * from.lanes)[0])
        : undefined;
    }
    if (type.kind === Kind.Pointer) return operand;
    if (!isValid(operand)) return run.undefined(type);
    if (operand.memory !== run.device) stop("unsupported", "computes with the address of a variable");
    const address = wrap(BigInt(operand.offset), type.bits * type.lanes);
    return type.lanes === 1 ? address : regroup([address], type.bits * type.lanes, type.bits);
  };
}
