// Sampling, subgroup operations, atomics and the like. What they compute does not matter, so long as both modules
// get the same from the same operands, and ask for their effects in the same order.
import { wrap } from "../ir/bits.js";
import { Role, type Meaning } from "../ir/execution.js";
import { Flag } from "../ir/flags.js";
import { Op } from "../ir/op.js";
import { Kind, Space, type Type } from "../ir/types.js";
import type { Value } from "../ir/value.js";
import { isValid, load, placeOf, store } from "./accesses.js";
import { partsOf, Pointer, type Datum, type Scalar } from "./datum.js";
import { decodeFloat, encodeFloat } from "./floats.js";
import { hashText, mix, mixWide } from "./hash.js";
import type { Compute, Run } from "./run.js";

/** Appends the scalars of a value, in a form that is the same in both modules. `reads` follows pointers to own memory. */
export function flatten(datum: Datum, type: Type, reads: boolean, run: Run, scalars: Scalar[]): Scalar[] {
  if (type.isComposite) {
    run.walk(type);
    partsOf(datum).forEach((part, i) => flatten(part, type.part(i), reads, run, scalars));
  } else if (datum instanceof Pointer) {
    const pointee = type.element!;
    if (!isValid(datum)) scalars.push(run.isStrict ? undefined : 0);
    else if (reads && datum.memory.source === null)
      scalars.push(digest(0, flatten(load(datum, pointee, 0, run), pointee, false, run, [])));
    else scalars.push(placeOf(datum));
  } else {
    const scalar = datum as Scalar;
    const isNan = type.isFloat && scalar !== undefined && Number.isNaN(decodeFloat(scalar, type.bits));
    scalars.push(isNan ? encodeFloat(NaN, type.bits) : scalar);
  }
  return scalars;
}

/** Undefined if any of the scalars is. */
function digest(key: number, scalars: readonly Scalar[]): number | undefined {
  for (const scalar of scalars) {
    if (scalar === undefined) return undefined;
    key = mixWide(key, scalar);
  }
  return key;
}

function flattenAll(operands: readonly Datum[], args: readonly Value[], reads: boolean, run: Run): Scalar[] {
  const scalars: Scalar[] = [];
  for (let i = 0; i < args.length; i++)
    if (args[i].op !== Op.TypeDeclaration) flatten(operands[i], args[i].type, reads, run, scalars);
  return scalars;
}

export function uninterpreted({ type, flags }: Value, meaning: Meaning & { kind: "uninterpreted" }): Compute {
  const { name, args, role, isBarrier } = meaning;
  const key = hashText(name);
  const reads = (flags & Flag.Reads) !== 0;
  if ((flags & Flag.Effect) === 0) {
    return (operands, run) => {
      const hash = digest(reads ? mix(key, run.epoch) : key, flattenAll(operands, args, reads, run));
      if (hash === undefined) return run.undefined(type);
      const result = type.kind === Kind.Void ? hash : run.arbitrary(hash, type, role);
      if (role === Role.Position && typeof result === "number")
        run.inputs.named.set(`${name} (${(operands as Scalar[]).join()})`, result);
      return result;
    };
  }

  const publishes = (flags & Flag.Writes) !== 0;
  return (operands, run) => {
    const scalars = flattenAll(operands, args, reads, run);
    run.trace.push({ name, operands: scalars, publishes });
    // The trace holds the operands to account, so the result can do without them, and be defined when they are not.
    const hash = mix(key, ++run.effects);
    if (publishes) {
      run.epoch++;
      args.forEach(({ type: { kind, space, element } }, i) => {
        if (kind !== Kind.Pointer || space === Space.Constant || element!.kind === Kind.Function) return;
        store(operands[i], element!, 0, run.arbitrary(mix(hash, i), element!, role), run);
      });
    }
    if (isBarrier) run.passBarrier();
    return type.kind === Kind.Void ? undefined : run.arbitrary(hash, type, role);
  };
}

export function formula(type: Type, compute: (...words: number[]) => number | number[]): Compute {
  return (operands, run) => {
    if (operands.includes(undefined)) return run.undefined(type);
    const result = compute(...(operands as number[]));
    return Array.isArray(result) ? result.map((word) => wrap(word, 32)) : wrap(result, 32);
  };
}

export function buffer({ name, args, mayAlias }: Meaning & { kind: "buffer" }): Compute {
  return (operands, run) => {
    const hash = digest(0, flattenAll(operands, args, false, run));
    return hash === undefined
      ? undefined
      : new Pointer(run.outsideMemory(`${name} ${hash.toString(16)}`, Role.Data, mayAlias), 0);
  };
}
