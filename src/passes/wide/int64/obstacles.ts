// What keeps 64-bit integers in a module once its arithmetic is done on words.
import { Flag } from "../../../ir/flags.js";
import type { Func } from "../../../ir/function.js";
import { Op } from "../../../ir/op.js";
import { WordForm } from "../../../ir/target.js";
import { Kind, sameType } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import type { Context } from "../../context.js";
import { isWide, twoWords } from "./halves.js";
import type { Substitutes } from "./substitutes.js";

export interface Obstacle {
  readonly func: Func | null;
  readonly value: Value;
  readonly reason: string;
  readonly hint: string;
}

/** Without casts to vectors, these take values apart and put them together for whatever is in the way. */
const JOINING = [Op.ZExt, Op.Trunc, Op.Shl, Op.LShr, Op.Or];

const AS_VECTORS = "Declare each as a vector of two 32-bit integers.";
const AS_FIXED = "Fix the specialization constants with spec=ID:VALUE, or keep them to 32 bits.";

/** Each is a cause, rather than one of the accesses that follow from it. */
export function findObstacles(substitutes: Substitutes, context: Context): Obstacle[] {
  const { module, target } = context;
  const obstacles: Obstacle[] = [];
  const isAffected = ({ type }: Value): boolean => substitutes.affects(type);
  const isStuck = ({ type }: Value): boolean => substitutes.of(type) === null;
  const name = (value: Value): string => target.nameOf(value) || `%${value.id}`;
  let func: Func | null = null;
  const note = (value: Value, reason: string, hint = AS_VECTORS): void =>
    void obstacles.push({ func, value, reason, hint });

  for (const value of module.globals) {
    const hasWideConstant = value.args.some((arg) => arg.isConstant && isAffected(arg));
    if (value.op === Op.TypeDeclaration) {
      if (hasWideConstant && !isAffected(value))
        note(value, `the type ${name(value)} has a 64-bit length`, "Give it a 32-bit length.");
    } else if (value.has(Flag.Debug)) {
      if (hasWideConstant) note(value, "the debug information holds a 64-bit constant", "Pass strip=debug.");
    } else if (isAffected(value) && value.has(Flag.Pinned)) {
      note(
        value,
        `the interface has 64-bit integers in ${name(value)}`,
        value.op === Op.Global ? AS_VECTORS : AS_FIXED,
      );
    } else if (value.op === Op.Opaque && (isAffected(value) || hasWideConstant)) {
      if (value.uses > 0) note(value, `${name(value)} is a 64-bit expression of specialization constants`, AS_FIXED);
    } else if (isStuck(value) && value.uses > 0) {
      note(value, `${name(value)} holds 64-bit integers in a type that cannot change`);
    }
  }

  for (func of module.functions) {
    const { value } = func;
    const isOnlyCalled = value.users.every((user) => user.op === Op.Call || user.has(Flag.Debug));
    if (isAffected(value) && (value.has(Flag.Pinned) || !isOnlyCalled || isStuck(value)))
      note(value, `the interface has 64-bit integers in the signature of ${name(value)}`);
    for (const block of func.blocks) {
      for (let value = block.first; value !== null; value = value.next) {
        if (value.has(Flag.Debug) || !(isAffected(value) || value.args.some(isAffected))) continue;
        if (twoWords(context) === null && JOINING.includes(value.op)) continue;
        if (value.op === Op.Opaque && target.wordForm(value) === WordForm.Needless) continue;
        if (!onlyHolds(value, context)) {
          const [why, hint] = whyItStays(value, context);
          note(value, `${target.describe(value)} ${why}`, hint);
        } else if (isStuck(value) && !value.args.some(isStuck)) {
          note(value, `${name(value)} holds 64-bit integers in a type that cannot change`);
        }
      }
    }
  }
  return obstacles;
}

/** The end of a sentence about an instruction that could not be lowered, and a hint. */
function whyItStays(value: Value, { target }: Context): [string, string] {
  const { op, type, args } = value;
  if (op === Op.Opaque && target.wordForm(value) === WordForm.Atomic)
    return ["must act on all 64 bits at once", "Use 32-bit atomics."];
  if (value.has(Flag.Decorated))
    return ["has a decoration that may not hold of its two words", "Compile the shader without that decoration."];
  if (op === Op.Access || op === Op.Step) return ["has an index that may need over 32 bits", "Use a 32-bit index."];
  if (op === Op.SToF)
    return ["may round its two signs differently, as the module does not fix how", "Convert from 32 bits."];
  if ([type, ...args.map((arg) => arg.type)].some(({ kind }) => kind === Kind.Pointer))
    return ["takes or gives a pointer that this module may not cast to two words", AS_VECTORS];
  if (value.has(Flag.Convergent) && !value.has(Flag.Effect))
    return ["combines lanes in a way that cannot be done word by word", "Reduce or scan 32-bit values."];
  return ["has no form on 32-bit pairs", "Use a 32-bit form of this operation."];
}

/** Does the instruction stay what it is when its types are substituted? */
function onlyHolds(value: Value, context: Context): boolean {
  const { op, type, args } = value;
  switch (op) {
    case Op.Access:
    case Op.Step:
      return !args.some((arg) => isWide(arg.type));
    case Op.Bitcast: {
      const both = twoWords(context);
      return both !== null && (sameType(type, both) || sameType(args[0].type, both));
    }
    case Op.Select:
      return type.kind !== Kind.Vector;
    case Op.Undef:
    case Op.Construct:
    case Op.Extract:
    case Op.Insert:
    case Op.Relayout:
    case Op.Copy:
    case Op.Phi:
    case Op.Variable:
    case Op.Load:
    case Op.Store:
    case Op.CopyMemory:
    case Op.Call:
    case Op.Return:
      return true;
    default:
      return false;
  }
}
