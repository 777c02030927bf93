import { regroup } from "../../../ir/bits.js";
import { Flag } from "../../../ir/flags.js";
import { Op } from "../../../ir/op.js";
import { Kind, Space, type Type } from "../../../ir/types.js";
import type { Value } from "../../../ir/value.js";
import type { Context } from "../../context.js";
import { WORD } from "../two-outputs.js";
import { isWide, twoWords } from "./halves.js";

const UNSEEN_BY_HOST = [Space.Local, Space.Private, Space.Shared];

function partsOf(type: Type): Type[] {
  if (type.kind === Kind.Opaque) return type.declaration?.args.map((arg) => arg.type) ?? [];
  return type.element === null ? [...type.members] : [type.element, ...type.members];
}

/** The types that are, hold or point to a 64-bit integer. Pointers may form cycles. */
function typesNeedingInt64(all: readonly Type[]): Set<Type> {
  const wholes = all.map((): Type[] => []);
  for (const type of all) for (const part of partsOf(type)) wholes[part.id].push(type);
  const found = new Set(all.filter(isWide));
  for (const type of found) for (const whole of wholes[type.id]) found.add(whole);
  return found;
}

function signature({ element, members }: Pick<Type, "element" | "members">): string {
  return [element!, ...members].map(({ id }) => id).join();
}

/**
 * Types and constants without 64-bit integers, for the memory and the calls that only the shader sees. Such an integer
 * becomes a vector of two words and a vector of them an array, so every path into a composite stays as it is.
 */
export class Substitutes {
  private readonly affected: Set<Type>;
  private readonly substitutes = new Map<Type, Type>();
  /** A format may refuse two declarations of one function type. */
  private readonly signatures = new Map<string, Type>();

  constructor(private readonly context: Context) {
    const all = [...context.module.types.all];
    this.affected = typesNeedingInt64(all);
    for (const type of all) if (type.kind === Kind.Function) this.signatures.set(signature(type), type);
    // Parts are made before their wholes, but for the pointers that close a cycle, and those get no substitute.
    for (const type of all) {
      const substitute = this.affects(type) ? this.make(type) : null;
      if (substitute !== null) this.substitutes.set(type, substitute);
    }
  }

  affects(type: Type): boolean {
    return this.affected.has(type);
  }

  /** Null if the type needs 64-bit integers and must stay. */
  of(type: Type): Type | null {
    return this.affects(type) ? (this.substitutes.get(type) ?? null) : type;
  }

  ofConstant(constant: Value): Value {
    const { constants } = this.context.module;
    const type = this.of(constant.type)!;
    if (type === constant.type) return constant;
    if (constant.op === Op.Const) return constants.fromLanes(type, regroup([constant.bits], 2 * WORD, WORD));
    if (constant.op !== Op.Aggregate) return constant.op === Op.Zero ? constants.zero(type) : constants.undef(type);
    const parts = constant.args.map((part) => this.ofConstant(part));
    return constants.aggregate(type, parts);
  }

  private make(type: Type): Type | null {
    const { types } = this.context.module;
    if (type.kind === Kind.Int) return twoWords(this.context);
    const parts = partsOf(type).map((part) => this.of(part));
    if (!parts.every((part) => part !== null) || type.declaration?.has(Flag.Volatile)) return null;
    switch (type.kind) {
      case Kind.Vector: {
        // Both tags share one substitute, since a cast between them is not kept.
        const array = this.substitutes.get(type.signless) ?? types.sequence(Kind.Array, parts[0], type.lanes);
        this.substitutes.set(type.signless, array);
        return array;
      }
      case Kind.Array:
        return type.count > 0 ? types.sequence(Kind.Array, parts[0], type.count) : null;
      case Kind.Struct:
        return types.struct(parts);
      case Kind.Pointer:
        return UNSEEN_BY_HOST.includes(type.space) ? types.pointerLike(type, parts[0]) : null;
      case Kind.Function:
        return this.functionType(parts[0], parts.slice(1));
      default:
        return null;
    }
  }

  private functionType(element: Type, members: Type[]): Type {
    const key = signature({ element, members });
    if (!this.signatures.has(key))
      this.signatures.set(key, Object.assign(this.context.module.types.create(Kind.Function), { element, members }));
    return this.signatures.get(key)!;
  }
}
