// A pointer is a root and a path of indices. The root is a variable, or else a pointer whose origin is unknown.
import { constantIndex } from "../ir/constants.js";
import { Flag } from "../ir/flags.js";
import { Op } from "../ir/op.js";
import { Kind, Space, type Type } from "../ir/types.js";
import { sameValue, type Value } from "../ir/value.js";

export function rootOf(pointer: Value): Value {
  while (pointer.op === Op.Access) pointer = pointer.args[0];
  return pointer;
}

export function indicesOf(pointer: Value): Value[] {
  const steps: Value[][] = [];
  for (; pointer.op === Op.Access; pointer = pointer.args[0]) steps.push(pointer.args.slice(1));
  return steps.length === 1 ? steps[0] : steps.reverse().flat();
}

export function isVariable(root: Value): boolean {
  return root.op === Op.Variable || root.op === Op.Global;
}

/** Must this load, store or copy be left exactly as it is? */
export function isVolatile(access: Value): boolean {
  if (access.has(Flag.Volatile) || mayBeVolatile(access.args[0], access)) return true;
  return access.op === Op.CopyMemory && mayBeVolatile(access.args[1], access);
}

function mayBeVolatile(pointer: Value, access: Value): boolean {
  const root = rootOf(pointer);
  if (root.has(Flag.Volatile)) return true;
  // A local copy of a struct with coherent members is ordinary memory.
  if (root.type.space === Space.Local) return false;
  return root.type.element!.volatile || (!isVariable(root) && access.block!.func.module.hasVolatile);
}

/** Are the only uses of this pointer, and of those derived from it, to load and store through it? */
export function isOnlyAccessed(pointer: Value, counts: (user: Value) => boolean = () => true): boolean {
  const pending = [pointer];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    for (const user of next.users) {
      if (user.has(Flag.Debug) || user.op === Op.EntryPoint || !counts(user)) continue;
      if (user.op === Op.Access) pending.push(user);
      else if (user.op === Op.Store ? user.args[1] === next : user.op !== Op.Load && user.op !== Op.CopyMemory)
        return false;
    }
  }
  return true;
}

/** Every user of the pointer and of those derived from it. An access chain comes before its own users. */
export function usersThrough(pointer: Value): Value[] {
  const users = [...pointer.users];
  for (let i = 0; i < users.length; i++)
    if (users[i].op === Op.Access) for (const user of users[i].users) users.push(user);
  return users;
}

/** The indices as numbers, if all are constant and within their composites. */
export function constantPath(pointee: Type, indices: readonly Value[]): number[] | null {
  const path: number[] = [];
  let type = pointee;
  for (const index of indices) {
    const position = constantIndex(index);
    if (!type.isComposite || position < 0 || position >= type.count) return null;
    path.push(position);
    type = type.part(position);
  }
  return path;
}

/** Its address is certain to be valid, so it may be read even where the program would not have. */
export function isAlwaysReadable(pointer: Value): boolean {
  const root = rootOf(pointer);
  const { space, element } = root.type;
  if (root.op !== Op.Global || space !== Space.Constant || root.has(Flag.Volatile) || element!.volatile) return false;
  return pointer.type.element!.kind <= Kind.Matrix && constantPath(element!, indicesOf(pointer)) !== null;
}

export const enum Overlap {
  None,
  Maybe,
  Same,
  /** The first pointer's memory includes all of the second's. */
  Contains,
}

function rootsMayOverlap(a: Value, b: Value): boolean {
  const [first, second] = [a.type.space, b.type.space];
  if (isVariable(a) && isVariable(b)) {
    if (first !== second) return false;
    if (first === Space.Buffer) return !a.has(Flag.Restrict) && !b.has(Flag.Restrict);
    return first !== Space.Local && a.has(Flag.Aliased) && b.has(Flag.Aliased);
  }
  return first === second || first === Space.Unknown || second === Space.Unknown;
}

/** Do the two indices differ, as constants or as one value plus two constants? */
function alwaysDiffer(a: Value, b: Value): boolean {
  if (a.type.bits !== b.type.bits) return false;
  if (a.op === Op.Const && b.op === Op.Const) return a.bits !== b.bits;
  const [stepA, stepB] = [constantStep(a), constantStep(b)];
  const baseA = stepA < 0 ? a : a.args[1 - stepA];
  const baseB = stepB < 0 ? b : b.args[1 - stepB];
  return baseA === baseB && Number(stepA < 0 ? 0 : a.args[stepA].bits) !== Number(stepB < 0 ? 0 : b.args[stepB].bits);
}

/** Which operand of an addition is constant; -1 if it is no such addition. */
function constantStep({ op, args }: Value): number {
  return op !== Op.Add ? -1 : args[1].op === Op.Const ? 1 : args[0].op === Op.Const ? 0 : -1;
}

export function overlap(a: Value, b: Value): Overlap {
  if (a === b) return Overlap.Same;
  const root = rootOf(a);
  if (root !== rootOf(b)) return rootsMayOverlap(root, rootOf(b)) ? Overlap.Maybe : Overlap.None;
  // Chains are folded into one step before anything asks, so a longer one is not worth following.
  if ((a !== root && a.args[0] !== root) || (b !== root && b.args[0] !== root)) return Overlap.Maybe;

  const depthA = a === root ? 1 : a.args.length;
  const depthB = b === root ? 1 : b.args.length;
  let same = true;
  for (let i = 1; i < depthA && i < depthB; i++) {
    if (sameValue(a.args[i], b.args[i])) continue;
    // Two elements of an array of descriptors may be bound to one buffer.
    if (i === 1 && root.type.space === Space.Buffer && root.op === Op.Global && root.type.element!.kind === Kind.Array)
      return Overlap.Maybe;
    if (alwaysDiffer(a.args[i], b.args[i])) return Overlap.None;
    same = false;
  }
  return !same || depthA > depthB ? Overlap.Maybe : depthA === depthB ? Overlap.Same : Overlap.Contains;
}
